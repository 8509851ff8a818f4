#include "inputs.hpp"
#include <algorithm>
#include <filesystem>
#include "topo/base/error.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/detect/opener.hpp"
#include "topo/validate/input.hpp"

namespace topo {
namespace {

namespace fs = std::filesystem;

/// Whether a search of `directory` for hosts, logs or files to validate would come upon `file`.
bool isFoundIn(const std::string& directory, const std::string& file) {
  return !OpenedNode::namesMachine(directory) &&
         (wouldFind(directory, {}, file) || wouldFind(directory, searchForXml(), file));
}

}  // namespace

bool namesInput(const Option& option) {
  constexpr std::array kPlaceholders{"FILE", "NODE", "INPUT", "GRAPH", "PATH"};
  return option.flags != kOutputFlags && std::ranges::count(kPlaceholders, option.placeholder()) > 0;
}

void refuseToReplace(const Command& command, const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (output == "-" || input == OpenedNode::kLive || !fs::is_regular_file(output, ignored) ||
      namesOpenDescriptor(output))
    return;
  const bool isRead =
      fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored) || isFoundIn(input, output);
  if (isRead && !(command.mayReplace && command.mayReplace(input, output)))
    throw Error(
        "{}: -o would replace this file, which `topo {}` reads, with another kind of file; write elsewhere",
        output, command.name);
}

}  // namespace topo
