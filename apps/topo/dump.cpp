#include "arguments.hpp"

namespace topo {
namespace {

struct DumpArguments {
  std::optional<std::string> file;
  ViewArguments view;
};

ExitStatus runDump(const DumpArguments& arguments, Remarks& remarks) {
  const auto node = OpenedNode::open(arguments.file.value_or(std::string(OpenedNode::kLive)), remarks);
  arguments.view.write(remarks, [&](const ViewOptions& view) { return showNode(node, view, remarks); });
  return ExitStatus::Clean;
}

}  // namespace

Command dumpCommand() {
  const auto arguments = std::make_shared<DumpArguments>();
  return {"Show a node as a canonical topology file, or as a view",
          joined({{{"NODE", "", kNodeFormsOrLive, &arguments->file}, arguments->view.pinnedOption()},
                  arguments->view.options()}),
          {{"topo dump node.xml --format tree", "Show what the file holds."},
           {"topo dump node.xml --format matrix", "Show which GPU is near which NIC."},
           {"topo dump node.xml -o node.xml", "Respell it so that the libraries' parser takes it."},
           {"topo dump node.xml --for rccl", "Convert it to RCCL's dialect."}},
          [arguments](Remarks& remarks) { return runDump(*arguments, remarks); },
          arguments->view.replacementRule()};
}

}  // namespace topo
