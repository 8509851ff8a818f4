#include "topo/machine/sysfs/acs.hpp"

namespace topo {

std::optional<std::uint16_t> findAcsControl(std::string_view config) {
  constexpr std::size_t kFirstExtended = 0x100;
  constexpr std::uint16_t kAcsCapability = 0x000d;
  constexpr int kMostCapabilities = 960;  // as many as fit; more means that the list loops
  const auto word = [&](std::size_t at) {
    return static_cast<std::uint16_t>(static_cast<unsigned char>(config[at]) |
                                      static_cast<unsigned char>(config[at + 1]) << 8U);
  };
  auto at = kFirstExtended;
  for (int seen = 0; seen < kMostCapabilities && at >= kFirstExtended; ++seen) {
    // All ones is what a function that does not answer reads as.
    if (at + 8 > config.size() || word(at) == 0xffff) return std::nullopt;
    if (word(at) == kAcsCapability) return word(at + 6);
    at = word(at + 2) >> 4U & 0xffcU;
  }
  return 0;
}

}  // namespace topo
