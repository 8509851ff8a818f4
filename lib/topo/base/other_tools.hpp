#pragma once

#include <string>
#include <string_view>

namespace topo {

/// Throws an Error that names `name` if the text is the output of a tool that people often send in place of a
/// node, and says what to send.
void refuseOtherToolsOutput(const std::string& name, std::string_view text);

}  // namespace topo
