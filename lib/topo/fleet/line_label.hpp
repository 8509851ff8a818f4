// What the engines that run a command on many hosts put before each line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// How an inventory that is on one line starts.
inline constexpr std::string_view kStoredNodeStart = R"({"format":"topo-)";

struct LabelledLine {
  std::string_view label;
  std::string_view text;
};

/// Takes a line apart as clush, pdsh, srun, mpirun, GNU parallel and `kubectl logs --prefix` label it. A time
/// stamp before or after the label is dropped.
std::optional<LabelledLine> splitLabel(std::string_view line);

/// Whether a label is a host's name, and not that of a task, a rank or a pod.
bool isHostName(std::string_view label);
/// Whether it stands for several hosts whose output was the same, as under `clush -b`.
bool isHostRange(std::string_view label);
/// `gpu[1-3]` for clush's `gpu[1-3] (3)`.
std::string_view withoutCount(std::string_view hosts);
/// Whether it is one of srun's, which breaks long lines into pieces.
bool isSlurmTask(std::string_view label);
/// Whether it is what a shell, ssh or a daemon puts before its own messages.
bool isProgramName(std::string_view label);

/// Whether the text starts with a tag of a topology, a comment or a declaration.
bool startsWithTopologyTag(std::string_view text);

std::string withoutColour(std::string_view line);

}  // namespace topo
