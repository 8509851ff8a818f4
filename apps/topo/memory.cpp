#include "topo/api/memory.hpp"
#include "arguments.hpp"
#include "console.hpp"
#include "topo/render/memory_views.hpp"

namespace topo {
namespace {

struct MemoryArguments {
  MachineArguments machine;
  std::optional<std::string> trace;
  std::optional<std::string> at;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runMemory(const MemoryArguments& arguments, Remarks& remarks) {
  if (arguments.at && !arguments.trace) throw Error("--at names an instant of a trace, so it needs --trace");
  if (arguments.trace && (arguments.machine.sysroot || arguments.machine.operand))
    throw Error("--trace reads a dump and NODE or --sysroot a machine; give one");
  const auto& view = chosenFormat(arguments.format, allMemoryViews());
  Output out(arguments.output);
  std::string text;
  auto status = ExitStatus::Clean;
  if (arguments.trace) {
    text =
        view.trace(decomposeTrace(*arguments.trace, Instant::parse(arguments.at.value_or("peak")), remarks),
                   out.style());
  } else {
    const auto report = findHoldersOn(arguments.machine.open(remarks), remarks);
    text = view.holders(report, out.style());
    status = report.assessment().exitStatus(false);
  }
  flushRemarks(remarks);
  out.finish(text);
  return status;
}

}  // namespace

Command memoryCommand() {
  const auto arguments = std::make_shared<MemoryArguments>();
  return {"Show who holds each device's memory",
          joined({arguments->machine.options("live (default), or a directory that holds sys/ and proc/"),
                  {{"--trace", "FILE", "Decompose a MemScope CSV dump by owner", &arguments->trace},
                   {"--at", "INSTANT", "peak (default), end, or a timestamp of the trace", &arguments->at},
                   formatOptionFor(arguments->format, allMemoryViews()),
                   outputOption(arguments->output)}}),
          {{"topo memory", "Show this node's devices by job or pod, and by process."},
           {"topo memory --trace trace.csv --at end", "Show what a run left allocated, and whose it is."}},
          [arguments](Remarks& remarks) { return runMemory(*arguments, remarks); }};
}

}  // namespace topo
