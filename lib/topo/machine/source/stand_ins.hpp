#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "topo/base/ip_address.hpp"

namespace topo {

/// Hands out what stands in for names and ids, always the same for the same. Stand-ins are numbered in order
/// of appearance, so they say nothing of what they replace.
class StandIns {
 public:
  std::uint64_t forId(std::uint64_t real);
  /// For a GUID as the libraries print it, with its bytes reversed.
  std::uint64_t forGuid(std::uint64_t real) { return __builtin_bswap64(forId(__builtin_bswap64(real))); }
  /// Addresses that start alike get stand-ins that do, so subnets stay. So does whether one is link-local or
  /// of IPv4.
  IpAddress forAddress(const IpAddress& real);
  /// `anon1`, `anon2` and so on.
  std::string forWord(std::string_view real);
  /// Text of the kernel's with its UUIDs, GUIDs, GIDs, unique ids and MAC addresses replaced.
  std::string inKernelText(std::string_view text);
  /// A path with the real names in place of the stand-ins that have been handed out.
  std::string restore(std::string_view path) const;

 private:
  std::size_t replaceShape(std::string_view text, std::string_view shape, std::string& out);
  std::size_t replaceIdAt(std::string_view text, std::string& out);

  std::map<std::uint64_t, std::uint64_t> ids_;
  std::map<std::pair<int, IpAddress>, bool> firstBits_;  ///< that was seen after each prefix
  std::map<std::string, std::string, std::less<>> words_;
  std::map<std::string, std::string, std::less<>> realOfStandIn_;
};

/// Whether an id is such a stand-in. Two snapshots use the same ones for different devices.
bool isStandInId(std::string_view id);

}  // namespace topo
