#pragma once

#include <string_view>
#include <vector>

namespace topo {

// Finds values in a text without parsing it, so that texts which differ only in them can share one result.
// A value is plain if it ends at a double quote and holds nothing that a parser gives a meaning. Any other is
// returned empty. All point into the text.

/// The value that `rest` starts with.
std::string_view plainValueAtStart(std::string_view rest);

/// The value after each `marker`, such as ` guid="`.
std::vector<std::string_view> plainValuesAfter(std::string_view text, std::string_view marker);

/// The `name` of the first `<system>` tag.
std::string_view plainSystemName(std::string_view text);

}  // namespace topo
