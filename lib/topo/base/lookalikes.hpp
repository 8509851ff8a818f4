#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topo {

// Word processors and web pages replace quotes, spaces and hyphens with characters that only look like them.

inline constexpr std::string_view kNoBreakSpace = "\u00a0";

/// Names the first such character: "a no-break space in place of a plain one".
std::optional<std::string_view> lookalikeIn(std::string_view text);
/// `text` with the plain characters in their place.
std::string withoutLookalikes(std::string_view text);
/// The length of the one that `text` starts with, or 0.
std::size_t lookalikeLength(std::string_view text);

/// `text` without the curly or double quotes at its ends.
std::string_view withoutOuterQuotes(std::string_view text);

}  // namespace topo
