#include "topo/detect/detect.hpp"

#include "arguments.hpp"
#include "topo/trim/trim.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

struct DetectArguments {
  MachineArguments machine;
  std::optional<std::string> from;
  std::optional<std::string> name;
  std::vector<std::string> probes;
  std::optional<std::string> simulatedSoc;
  SelectionArguments selection;
  ViewArguments view;
};

ExitStatus runDetect(const DetectArguments& arguments) {
  DetectOptions options{.release = chosenRelease(arguments.view.release),
                        .name = arguments.name,
                        .selection = arguments.selection.selection(),
                        .simulatedSoc = arguments.simulatedSoc};
  for (const auto& name : itemsOf(arguments.probes)) options.probes.push_back(&probeNamed(name));
  Remarks remarks;
  auto document = arguments.from ? readTopology(*arguments.from, remarks) : Document();
  const auto release = detectInto(document, arguments.machine.open(), options, remarks);
  if (arguments.selection.asTemplate) trimToTemplate(document);
  arguments.view.show(document, release, remarks);
  return ExitStatus::Clean;
}

}  // namespace

Command detectCommand() {
  const auto arguments = std::make_shared<DetectArguments>();
  return {"detect",
          "Write this machine as a topology file",
          joined({arguments->machine.options(),
                  {{"--from", "FILE", "Complete this partial file; what it says stays", &arguments->from},
                   {"--name", "NAME", "Name the system, in place of the host's name", &arguments->name},
                   {"--probe", "LIST", "Ask only these sources: kfd, rocm-smi, hip, nvml, dcmi, acl",
                    &arguments->probes},
                   {"--simulate-soc", "NAME",
                    "Take the NPUs' core counts from this Ascend SoC, not from the runtime",
                    &arguments->simulatedSoc}},
                  arguments->selection.options(),
                  arguments->view.options()}),
          {{"topo detect > node.xml", "Describe this node."},
           {"topo detect --format tree", "Look at it."},
           {"topo detect --template --nics mlx5 -o cluster.xml", "Write a file that equal hosts can share."}},
          [arguments] { return runDetect(*arguments); }};
}

}  // namespace topo
