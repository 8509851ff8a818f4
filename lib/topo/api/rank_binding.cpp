#include "topo/api/rank_binding.hpp"

#include <fmt/format.h>

#include "topo/loader/own_release.hpp"
#include "topo/machine/own_process.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

BindOptions withinThisProcess(BindOptions options) {
  options.limits.allowed = readOwnCpus();
  options.environment = [machine = Machine::live()](const std::string& variable) {
    return machine.ask(Topic::Environment, variable);
  };
  return options;
}

/// What detection remarks on matters to a topology file, and not to a binding.
Inventory inventoryToBind(const OpenedNode& node) {
  Remarks unused;
  return node.inventory(unused, Listing::WithoutNameplates);
}

/// An idle node's GPUs sleep, and no binding depends on their links.
Caveats caveatsForBinding(const Inventory& node, const BindOptions& options) {
  auto caveats = findCaveats(node, options.selection);
  std::erase_if(caveats.gaps, [](const Gap& gap) { return gap.kind == Gap::Kind::Asleep; });
  return caveats;
}

}  // namespace

std::string showBinding(const OpenedNode& node, BindOptions options, const BindingView& view,
                        const Style& style, Remarks& remarks) {
  const auto inventory = inventoryToBind(node);
  const bool isHere = node.name() == OpenedNode::kLive && !view.isOfWholeNode;
  if (view.isOfWholeNode && !options.limits.reserved.empty())
    remarks.push_back(
        fmt::format("--format {} describes the whole node, so --reserve does not apply", view.name));
  remarkIfPastKnown(options.release.over(releaseOf(inventory)), remarks);
  const auto caveats = caveatsForBinding(inventory, options);
  remarkOnCaveats(caveats, remarks);
  try {
    return view.render(Binder(inventory, isHere ? withinThisProcess(std::move(options)) : std::move(options)),
                       caveats, style, remarks);
  } catch (const Error& error) {
    throw Error("{}: {}", node.name(), error.what());
  }
}

std::vector<Assignment> bindThisProcess(const OpenedNode& node, BindOptions options, Remarks& remarks) {
  options = withinThisProcess(std::move(options));
  const auto rank = findLocalRank(options.environment);
  const auto inventory = inventoryToBind(node);
  // One rank's remarks will do for all.
  if (rank.number == 0) remarkOnCaveats(caveatsForBinding(inventory, options), remarks);
  const bool choosesGpus = options.selection.gpus.has_value();
  const Binder binder(inventory, std::move(options));
  if (rank.isBoundAlready) {
    if (rank.number == 0)
      remarks.emplace_back(
          "the launcher has bound each rank already, and that is kept; use srun --cpu-bind=none or mpirun "
          "--bind-to none");
    // Its CPUs were chosen for the GPUs in the order that they have.
    return choosesGpus ? binder.deviceOrder() : std::vector<Assignment>();
  }
  const auto share = binder.ownRank(rank, remarks).share;
  setOwnCpus(share.cpus);
  if (share.numaNode && preferMemoryOf(static_cast<unsigned>(*share.numaNode)) == MemoryChoice::Refused &&
      rank.number == 0)
    remarks.emplace_back(
        "the kernel refuses a memory policy, so memory follows the CPUs that first touch it");
  return binder.deviceOrder();
}

}  // namespace topo
