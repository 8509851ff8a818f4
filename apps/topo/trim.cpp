#include "topo/trim/trim.hpp"

#include "arguments.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

struct TrimArguments {
  std::string file;
  SelectionArguments selection;
  ViewArguments view;
};

ExitStatus runTrim(const TrimArguments& arguments) {
  const auto selection = arguments.selection.selection();
  Remarks remarks;
  auto document = readTopology(arguments.file, remarks);
  if (!selection.empty()) trimToSelection(document, selection, remarks);
  if (arguments.selection.asTemplate) {
    trimToTemplate(document);
  } else if (selection.empty()) {
    trimToMarks(document);
  }
  arguments.view.showFile(document, remarks);
  return ExitStatus::Clean;
}

}  // namespace

Command trimCommand() {
  const auto arguments = std::make_shared<TrimArguments>();
  return {"trim",
          "Cut a topology file down: to its keep=\"1\" marks, a selection or a template",
          joined({{{"FILE", "", "A topology file, or - for standard input", &arguments->file}},
                  arguments->selection.options(),
                  arguments->view.options()}),
          {{"topo trim node.xml --gpus 0-3 --nics =mlx5_0,mlx5_1", "Keep four GPUs and two NICs."},
           {"topo trim node.xml --template", "Keep only what equal hosts share."}},
          [arguments] { return runTrim(*arguments); }};
}

}  // namespace topo
