#include "topo/machine/source/library_version.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// `NCCL version 2.28.9+cuda13.0` or `RCCL version : 2.27.7`. NCCL has other such words, without the plus.
std::optional<std::string> releaseStatedAt(std::string_view text) {
  constexpr std::string_view kNcclWords = "NCCL version ";
  constexpr std::string_view kRcclWords = "RCCL version : ";
  const bool isRccl = text.starts_with(kRcclWords);
  if (!isRccl && !text.starts_with(kNcclWords)) return std::nullopt;
  text.remove_prefix((isRccl ? kRcclWords : kNcclWords).size());
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  const auto suffix = text.substr(number.size(), text.find_first_of({" \0", 2}) - number.size());
  if (split(number, ".").size() != 3 || !(isRccl || contains(suffix, "+"))) return std::nullopt;
  return fmt::format("{}-{}", isRccl ? "rccl" : "nccl", number);
}

}  // namespace

std::optional<std::string> readLibraryRelease(int descriptor) {
  constexpr std::string_view kWords = "CCL version ";
  constexpr std::size_t kLongestStatement = 64;
  constexpr std::size_t kStep = kMebibyte / 4;
  std::string buffer(kStep + kLongestStatement, '\0');
  for (off_t offset = 0;; offset += kStep) {
    const auto got = pread(descriptor, buffer.data(), buffer.size(), offset);
    if (got <= 0) return std::nullopt;
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(got));
    for (auto at = findIn(bytes, kWords, 1); at <= kStep; at = findIn(bytes, kWords, at + 1)) {
      if (auto release = releaseStatedAt(bytes.substr(at - 1, kLongestStatement))) return release;
    }
  }
}

}  // namespace topo
