#include "arguments.hpp"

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

ExitStatus runDetect(const DetectArguments& arguments, Remarks& remarks) {
  const auto node = arguments.machine.open(remarks);
  DetectRequest request{{.name = arguments.name,
                         .selection = arguments.selection.selectionOn(node),
                         .simulatedSoc = arguments.simulatedSoc},
                        arguments.from,
                        arguments.selection.asTemplate};
  for (const auto& name : itemsOf(arguments.probes)) request.options.probes.push_back(&probeNamed(name));
  arguments.view.write(remarks,
                       [&](const ViewOptions& view) { return showDetected(node, request, view, remarks); });
  return ExitStatus::Clean;
}

}  // namespace

Command detectCommand() {
  const auto arguments = std::make_shared<DetectArguments>();
  return {"Write this machine as a topology file",
          joined({arguments->machine.options(),
                  {{"--from", "FILE", "Complete this partial file; what it says stays", &arguments->from},
                   {"--name", "NAME", "Name the system, in place of the host's name", &arguments->name},
                   {"--probe", "LIST", "Ask only these sources: kfd, rocm-smi, amd-smi, hip, nvml, dcmi, acl",
                    &arguments->probes},
                   {"--simulate-soc", "NAME",
                    "Take the NPUs' core counts from this Ascend SoC, not from the runtime",
                    &arguments->simulatedSoc}},
                  arguments->selection.options(),
                  {arguments->view.pinnedOption()},
                  arguments->view.options()}),
          {{"topo detect > node.xml", "Describe this node, in a form that any job may be given."},
           {"topo detect --format tree", "Look at it."},
           {"topo detect -f inventory | jq '.gpus[] | {busid, numa, nearest_nics}'", "Use it in a script."},
           {"topo detect --template --nics mlx5 -o cluster.xml", "Write a file that equal hosts can share."}},
          [arguments](Remarks& remarks) { return runDetect(*arguments, remarks); },
          arguments->view.replacementRule()};
}

}  // namespace topo
