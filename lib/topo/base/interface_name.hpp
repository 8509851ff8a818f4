#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <array>
#include "topo/base/text.hpp"

namespace topo {

inline constexpr std::array<std::string_view, 5> kAddressPrefixes{"enx", "wlx", "wwx", "ibx", "rocex"};

/// udev names an interface after its MAC address or GUID if nothing else is unique: `enx0c42a1b2c3d4`. This
/// gives the length of the prefix, or 0 for any other name.
inline std::size_t prefixBeforeAddress(std::string_view name) {
  for (const auto prefix : kAddressPrefixes) {
    const auto rest = name.substr(std::min(prefix.size(), name.size()));
    const bool isAddress = (rest.size() == 12 || rest.size() == 16) &&
                           std::ranges::all_of(rest, [](char c) { return hexDigit(c) >= 0; });
    if (name.starts_with(prefix) && (isAddress || rest == "...")) return prefix.size();
  }
  return 0;
}

inline bool isMadeFromAddress(std::string_view name) {
  return prefixBeforeAddress(name) > 0;
}

/// `enx...` for such a name, and any other as it is.
inline std::string withoutAddress(std::string_view name) {
  return isMadeFromAddress(name) ? std::string(name.substr(0, prefixBeforeAddress(name))) + "..."
                                 : std::string(name);
}

}  // namespace topo
