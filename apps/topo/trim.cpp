#include "topo/trim/trim.hpp"

#include "arguments.hpp"
#include "console.hpp"
#include "topo/guest/template.hpp"
#include "topo/render/findings.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

struct TrimArguments {
  std::string file;
  SelectionArguments selection;
  std::optional<std::string> guest;
  std::optional<std::string> map;
  ViewArguments view;
};

ExitStatus showGuestTemplate(const TrimArguments& arguments, const Document& host, Remarks& remarks) {
  const auto guest = KnownMachine::named(*arguments.guest, remarks);
  const auto map = arguments.map ? readDeviceMap(*arguments.map) : DeviceMap();
  const auto release = chosenRelease(arguments.view.release).value_or(releaseOf(host));
  const auto result = makeGuestTemplate(host, guest, map, release, remarks);
  arguments.view.show(result.document, release, remarks);
  if (countOf(result.check.diagnostics, Severity::Error) == 0) return ExitStatus::Clean;
  printToStderr(renderReportText(result.check, {}));
  return ExitStatus::Findings;
}

ExitStatus runTrim(const TrimArguments& arguments) {
  if (arguments.map && !arguments.guest)
    throw Error("--map pairs a host's devices with a guest's, so it needs --guest");
  const auto selection = arguments.selection.selection();
  Remarks remarks;
  auto document = readTopology(arguments.file, remarks);
  if (arguments.guest) {
    if (!selection.empty()) trimToSelection(document, selection, remarks);
    return showGuestTemplate(arguments, document, remarks);
  }
  trimAsAsked(document, selection, arguments.selection.asTemplate, remarks);
  arguments.view.showFile(document, remarks);
  return ExitStatus::Clean;
}

}  // namespace

Command trimCommand() {
  const auto arguments = std::make_shared<TrimArguments>();
  return {
      "trim",
      "Cut a topology file down: to its keep=\"1\" marks, a selection or a template",
      joined(
          {{{"FILE", "", "A topology file, or - for standard input", &arguments->file}},
           arguments->selection.options(),
           {{"--guest", "MACHINE",
             "Write the template for this virtual machine: live, a tree, a snapshot or a file from detect",
             &arguments->guest},
            {"--map", "FILE", "Pair devices as this file says: a host's bus id and the guest's on each line",
             &arguments->map}},
           arguments->view.options()}),
      {{"topo trim node.xml --gpus 0-3 --nics =mlx5_0,mlx5_1", "Keep four GPUs and two NICs."},
       {"topo trim node.xml --template", "Keep only what equal hosts share."},
       {"topo trim host.xml --guest guest.xml", "Give a virtual machine its host's layout."}},
      [arguments] { return runTrim(*arguments); }};
}

}  // namespace topo
