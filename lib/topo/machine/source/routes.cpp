#include "topo/machine/source/routes.hpp"

#include <bit>
#include <cstring>

#include "topo/base/text.hpp"

namespace topo {

std::optional<int> findPrefixLength(const IpAddress& address, std::string_view table) {
  auto digits = address.inFull();
  std::erase(digits, ':');
  // The table of routes prints each address as the number that its bytes make in memory.
  std::uint32_t own = 0;
  std::memcpy(&own, &address.bytes[IpAddress::kBitsBeforeIpv4 / 8], sizeof own);
  std::optional<int> longest;
  for (const auto line : split(table, "\n")) {
    const auto columns = split(line, kWhitespace);
    if (!address.isIpv4() && columns.size() > 2 && columns[0] == digits) return parseInteger(columns[2], 16);
    if (!address.isIpv4() || columns.size() < 8) continue;
    const auto number = [&](std::size_t column) { return parseInteger<std::uint32_t>(columns[column], 16); };
    const auto mask = number(7).value_or(0);
    const bool hasGateway = number(2) != 0U;
    if (mask != 0 && !hasGateway && number(1) == (own & mask))
      longest = std::max(longest.value_or(0), std::popcount(mask));
  }
  return longest;
}

}  // namespace topo
