#include "topo/base/packing.hpp"

#include <array>
#include "topo/base/error.hpp"

namespace topo {

std::optional<Packing> packingOf(std::string_view start) {
  using namespace std::string_view_literals;
  static constexpr auto kPackings = std::to_array<Packing>({
      {"\x1f\x8b"sv, "compressed with gzip", "zcat"},
      {"\x28\xb5\x2f\xfd"sv, "compressed with zstd", "zstdcat"},
      {"\xfd\x37zXZ"sv, "compressed with xz", "xzcat"},
      {"BZh9"sv, "compressed with bzip2", "bzcat"},
      {"\x04\x22\x4d\x18"sv, "compressed with lz4", "lz4cat"},
      {"PK\x03\x04"sv, "a compressed zip archive", "unzip -p"},
      {"ustar\0"sv, "a tar archive", "tar -xOf", 257},
      {"ustar  \0"sv, "a tar archive", "tar -xOf", 257},
  });
  for (const auto& packing : kPackings) {
    if (start.size() > packing.offset && start.substr(packing.offset).starts_with(packing.mark))
      return packing;
  }
  return std::nullopt;
}

void refusePacked(const std::string& name, std::string_view start) {
  if (const auto packing = packingOf(start))
    throw Error("{}: it is {}; unpack the archive, and give the file or directory that it holds", name,
                packing->name);
}

}  // namespace topo
