#include "topo/loader/path_type.hpp"
#include "topo/loader/release.hpp"

#include <array>

namespace topo {
namespace {

struct PathTypeInfo {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kPathTypes = std::to_array<PathTypeInfo>({
    {"LOC", "the same device"},
    {"NVL", "a direct GPU link, or one through a GPU switch"},
    {"NVB", "two GPU links, relayed by a GPU"},
    {"C2C", "chip-to-chip links, through the CPU"},
    {"PIX", "through one PCIe switch"},
    {"PXB", "through several PCIe switches"},
    {"P2C", "a chip-to-chip link to the CPU, then PCIe"},
    {"PXN", "through a peer GPU that is near the NIC"},
    {"PHB", "through a CPU"},
    {"SYS", "across the link between CPUs"},
    {"NET", "over the network, which is faster than the path within the host"},
    {"DIS", "not connected"},
});

}  // namespace

std::string_view nameOf(PathType type) {
  return kPathTypes.at(static_cast<std::size_t>(type)).name;
}

std::string_view nameOf(PathType type, const Release& release) {
  return type == PathType::Nvl ? release.gpuPathName : nameOf(type);
}

std::string_view meaningOf(PathType type) {
  return kPathTypes.at(static_cast<std::size_t>(type)).meaning;
}

std::vector<PathType> pathTypesOf(const Release& release) {
  using enum PathType;
  std::vector types{Loc, Nvl, Nvb, C2c, Pix, Pxb, P2c, Pxn, Phb, Sys};
  if (!release.hasC2cPath) std::erase(types, C2c);
  if (!release.hasP2cPath) std::erase(types, P2c);
  return types;
}

}  // namespace topo
