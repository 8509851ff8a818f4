#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// The program's own output, out of a line of JSON or CSV in which Docker or a log service has stored it. It
/// may be several lines. Nothing if the line is not wrapped.
std::optional<std::string> unwrapLine(std::string_view line);

}  // namespace topo
