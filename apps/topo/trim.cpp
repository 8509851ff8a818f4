#include "arguments.hpp"
#include "console.hpp"
#include "topo/render/findings.hpp"

namespace topo {
namespace {

struct TrimArguments {
  std::string file;
  SelectionArguments selection;
  std::optional<std::string> guest;
  std::optional<std::string> map;
  ViewArguments view;
};

ExitStatus writeGuestTemplate(const TrimArguments& arguments, const OpenedNode& host, Remarks& remarks) {
  const auto map = arguments.map ? readDeviceMap(*arguments.map) : DeviceMap();
  ShownGuestTemplate result;
  arguments.view.write(remarks, [&](const ViewOptions& view) {
    result =
        showGuestTemplate(host, arguments.selection.selectionOn(host), *arguments.guest, map, view, remarks);
    return result.text;
  });
  const auto status = result.check.assessment().exitStatus(false);
  if (status != ExitStatus::Clean) printToStderr(renderReportText(result.check, {}));
  return status;
}

ExitStatus runTrim(const TrimArguments& arguments, Remarks& remarks) {
  if (arguments.map && !arguments.guest)
    throw Error("--map pairs a host's devices with a guest's, so it needs --guest");
  const auto node = OpenedNode::open(arguments.file, remarks);
  if (arguments.guest) return writeGuestTemplate(arguments, node, remarks);
  arguments.view.write(remarks, [&](const ViewOptions& view) {
    return showTrimmed(node, arguments.selection.selectionOn(node), arguments.selection.asTemplate, view,
                       remarks);
  });
  return ExitStatus::Clean;
}

}  // namespace

Command trimCommand() {
  const auto arguments = std::make_shared<TrimArguments>();
  return {"Cut a topology file down: to its keep=\"1\" marks, a selection or a template",
          joined({{{"NODE", "", kNodeForms, &arguments->file}},
                  arguments->selection.options(),
                  {{"--guest", "NODE", "Write the template for this virtual machine, in any of those forms",
                    &arguments->guest},
                   {"--map", "FILE",
                    "Pair devices as this file says: a host's bus id and the guest's on each line",
                    &arguments->map}},
                  arguments->view.options()}),
          {{"topo trim node.xml --gpus 0-3 --nics =mlx5_0,mlx5_1", "Keep four GPUs and two NICs."},
           {"topo trim node.xml --template", "Keep only what equal hosts share."},
           {"topo trim host.xml --guest guest.xml", "Give a virtual machine its host's layout."}},
          [arguments](Remarks& remarks) { return runTrim(*arguments, remarks); },
          arguments->view.replacementRule()};
}

}  // namespace topo
