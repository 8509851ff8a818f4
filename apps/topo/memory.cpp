#include "arguments.hpp"
#include "console.hpp"
#include "topo/machine/snapshot.hpp"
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

ExitStatus runMemory(const MemoryArguments& arguments) {
  if (arguments.at && !arguments.trace) throw Error("--at names an instant of a trace, so it needs --trace");
  if (arguments.trace && arguments.machine.sysroot)
    throw Error("--trace reads a dump and --sysroot a machine; give one");
  const auto& view = chosenFormat(arguments.format, allMemoryViews());
  Output out(arguments.output);
  if (arguments.trace) {
    const auto instant = Instant::parse(arguments.at.value_or("peak"));
    const auto result = decompose(readTrace(*arguments.trace), instant);
    if (instant.kind == Instant::Kind::Time &&
        (instant.time < result.firstTime || instant.time > result.lastTime)) {
      printRemarks({fmt::format("--at {} lies outside the trace, which runs from {} to {}", instant.time,
                                result.firstTime, result.lastTime)});
    }
    out.finish(view.trace(result, out.style()));
    return ExitStatus::Clean;
  }
  Remarks remarks;
  const auto node = arguments.machine.open(remarks);
  const auto& machine = node.requireMachine("memory");
  if (dynamic_cast<const Snapshot*>(machine.source().get()) != nullptr) {
    throw Error("{}: a snapshot records no processes or memory; use a directory that holds sys/ and proc/",
                *arguments.machine.sysroot);
  }
  const auto devices = findHolders(machine, remarks);
  printRemarks(remarks);
  out.finish(view.holders(devices, out.style()));
  return ExitStatus::Clean;
}

}  // namespace

Command memoryCommand() {
  const auto arguments = std::make_shared<MemoryArguments>();
  return {"memory",
          "Show who holds each device's memory",
          joined({arguments->machine.options(),
                  {{"--trace", "FILE", "Decompose a MemScope CSV dump by owner", &arguments->trace},
                   {"--at", "INSTANT", "peak (default), end, or a timestamp of the trace", &arguments->at},
                   formatOptionFor(arguments->format, allMemoryViews()),
                   outputOption(arguments->output)}}),
          {{"topo memory", "Show this node's devices by job or pod, and by process."},
           {"topo memory --trace trace.csv --at end", "Show what a run left allocated, and whose it is."}},
          [arguments] { return runMemory(*arguments); }};
}

}  // namespace topo
