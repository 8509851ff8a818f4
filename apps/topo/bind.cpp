#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/rank_binding.hpp"
#include "topo/base/file.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

struct BindArguments {
  MachineArguments machine;
  ScopeArguments scope;
  ReleaseArguments release;
  std::optional<std::string> reserved;
  std::optional<std::string> ranks;
  std::string format;
  std::optional<std::string> output;
  std::optional<std::vector<std::string>> program;
};

BindOptions optionsOf(const BindArguments& arguments, const OpenedNode& node) {
  constexpr std::size_t kMostRanks = 4096;
  const auto reserved = CpuSet::fromList(arguments.reserved.value_or(""));
  if (!reserved) throw Error("--reserve: \"{}\" is not a list of CPUs such as 0-1,56", *arguments.reserved);
  const auto ranks = arguments.ranks ? parseInteger<std::size_t>(*arguments.ranks) : std::nullopt;
  if (arguments.ranks && !(ranks > 0U && ranks <= kMostRanks))
    throw Error("--ranks: \"{}\" is not a number from 1 to {}", *arguments.ranks, kMostRanks);
  Remarks saidOnceItIsUsed;
  return {.selection = arguments.scope.selectionOn(&node),
          .limits = {.reserved = *reserved},
          .ranks = ranks,
          .release = arguments.release.choice(saidOnceItIsUsed)};
}

[[noreturn]] void become(std::vector<std::string> program, const std::vector<Assignment>& assignments) {
  for (const auto& [variable, value] : assignments) setenv(variable.c_str(), value.c_str(), 0);
  std::vector<char*> words;
  words.reserve(program.size() + 1);
  for (auto& word : program) words.push_back(word.data());
  words.push_back(nullptr);
  // topo ignores this signal, and the program would inherit that.
  std::signal(SIGXFSZ, SIG_DFL);
  execvp(words.front(), words.data());
  throw Error("{}: cannot run: {}", program.front(), lastSystemError());
}

ExitStatus runBind(const BindArguments& arguments, Remarks& remarks) {
  const auto& view = chosenFormat(arguments.format, allBindingViews());
  if (arguments.program && arguments.program->empty()) throw Error("a command must follow --");
  if (arguments.program && (arguments.output || &view != allBindingViews().data()))
    throw Error("with a command nothing is shown, so --format and -o do not apply");
  if (arguments.program && arguments.scope.nics)
    throw Error("with a command the library chooses the NICs, so --nics does not apply; set NCCL_IB_HCA");
  const auto node = arguments.machine.open(remarks);
  const auto options = optionsOf(arguments, node);
  // Those of opening concern PCIe rates and GPU links.
  remarks.clear();
  if (arguments.program) {
    const auto assignments = bindThisProcess(node, options, remarks);
    flushRemarks(remarks);
    become(*arguments.program, assignments);
  }
  Output out(arguments.output);
  const auto text = showBinding(node, options, view, out.style(), remarks);
  flushRemarks(remarks);
  out.finish(text);
  return ExitStatus::Clean;
}

}  // namespace

Command bindCommand() {
  const auto arguments = std::make_shared<BindArguments>();
  return {.summary = "Give each rank cores near its GPU; after --, run a command on those of its rank",
          .options = joined(
              {arguments->machine.options("live (default), or a node in any form that shows its cores"),
               {{"--reserve", "CPUS", "Keep back the cores of these CPUs: 0-1,56", &arguments->reserved},
                {"--ranks", "N", "Bind this many ranks (default: the launcher's count, or one for each GPU)",
                 &arguments->ranks}},
               arguments->scope.options(),
               arguments->release.options(),
               {formatOptionFor(arguments->format, allBindingViews()), outputOption(arguments->output)}}),
          .examples = {{"topo bind", "Show each rank's GPU, cores and NICs."},
                       {"srun --ntasks-per-node 8 --cpu-bind=none topo bind -- python train.py",
                        "Run each task on its own cores."},
                       {"topo bind --format gres", "Write this node's lines for gres.conf."}},
          .run = [arguments](Remarks& remarks) { return runBind(*arguments, remarks); },
          .program = &arguments->program};
}

}  // namespace topo
