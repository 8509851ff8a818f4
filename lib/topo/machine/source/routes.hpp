#pragma once

#include <optional>
#include <string_view>

#include "topo/base/ip_address.hpp"

namespace topo {

/// The length of the longest prefix that holds one of this host's addresses, by the text of /proc/net/route
/// for IPv4, or else that of /proc/net/if_inet6.
std::optional<int> findPrefixLength(const IpAddress& address, std::string_view table);

}  // namespace topo
