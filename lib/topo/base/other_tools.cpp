#include "topo/base/other_tools.hpp"

#include <array>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

bool isOfLspci(std::string_view text) {
  constexpr std::array kClasses{" Host bridge",
                                " PCI bridge",
                                " 3D controller",
                                " VGA compatible controller",
                                " Ethernet controller",
                                " Infiniband controller",
                                " Processing accelerators",
                                " Display controller"};
  const auto followsAddress = [&](const char* name) {
    const auto at = text.find(name);
    return at != std::string_view::npos && at >= 7 && text[at - 2] == '.' && text[at - 5] == ':';
  };
  return contains(text, "-[0000:00]-") || std::ranges::any_of(kClasses, followsAddress);
}

/// Empty if it is none of them.
std::string_view toolOf(std::string_view text) {
  if (contains(text, "GPU0") && (contains(text, "CPU Affinity") || contains(text, "X    = Self")))
    return "nvidia-smi topo -m";
  if (contains(text, "between two GPUs")) return "rocm-smi --showtopo";
  return isOfLspci(text) ? "lspci" : "";
}

}  // namespace

void refuseOtherToolsOutput(const std::string& name, std::string_view text) {
  constexpr std::size_t kHead = 8192;
  const auto start = trimmed(text.substr(0, kHead));
  // Any of topo's own inputs may quote such output in a comment.
  if (start.starts_with('<') || start.starts_with('{') || contains(start, "<system") ||
      contains(start, "\"topo-"))
    return;
  if (const auto tool = toolOf(start); !tool.empty())
    throw Error(
        "{}: this is the output of `{}`, which lacks the speeds of ports and links; on that node, run `topo "
        "snapshot -o node.json`, "
        "or `lstopo node.xml` if topo cannot be put there, and send that",
        name, tool);
}

}  // namespace topo
