#include "topo/plan/failures.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <mutex>

#include "topo/base/error.hpp"
#include "topo/base/parallel.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/plan/bottlenecks.hpp"
#include "topo/plan/what_if.hpp"

namespace topo {
namespace {

struct Failure {
  FailureClass::Kind kind;
  NodeId device;
  NodeId other = 0;
};

std::vector<Failure> failuresOf(const Fabric& fabric) {
  using enum FailureClass::Kind;
  std::vector<Failure> failures;
  const auto addHalfWidth = [&](FailureClass::Kind degraded, FailureClass::Kind slot, NodeId id) {
    const auto* uplink = fabric.uplinkOf(id);
    if (uplink == nullptr) return;
    failures.push_back({degraded, id, uplink->to});
    failures.push_back({slot, id, uplink->to});
  };
  for (const auto nic : fabric.all(NodeKind::Nic)) {
    if (std::ranges::count(fabric.nodes[nic].links, LinkKind::Net, &Link::kind) == 0) continue;
    failures.push_back({Nic, nic});
    addHalfWidth(NicDegraded, NicSlot, nic);
  }
  for (const auto gpu : fabric.all(NodeKind::Gpu)) {
    for (const auto& link : fabric.nodes[gpu].links) {
      const auto far = fabric.nodes[link.to].kind;
      if (link.kind == LinkKind::GpuLink &&
          (far == NodeKind::GpuSwitch || (far == NodeKind::Gpu && link.to > gpu)))
        failures.push_back({far == NodeKind::Gpu ? GpuLink : SwitchLink, gpu, link.to});
    }
    addHalfWidth(GpuDegraded, GpuSlot, gpu);
  }
  for (const auto each : fabric.all(NodeKind::Switch)) addHalfWidth(SwitchDegraded, SwitchSlot, each);
  return failures;
}

PlanSubject after(const Failure& failure, PlanSubject subject) {
  using enum FailureClass::Kind;
  auto& fabric = subject.fabric;
  const auto halfOfUplink = [&] { return fabric.uplinkOf(failure.device)->bandwidth / 2; };
  switch (failure.kind) {
    case Nic: removeNode(fabric, failure.device); break;
    case GpuLink:
    case SwitchLink: cutGpuLink(subject, failure.device, failure.other); break;
    case GpuDegraded:
    case NicDegraded:
    case SwitchDegraded: {
      // A link that runs lower already does not gain by it.
      auto& trained = subject.trainedUplinks.try_emplace(failure.device, halfOfUplink()).first->second;
      trained = std::min(trained, halfOfUplink());
      break;
    }
    case GpuSlot:
    case NicSlot:
    case SwitchSlot:
      setBandwidth(fabric, failure.device, failure.other, LinkKind::Pci, halfOfUplink());
      break;
  }
  return subject;
}

std::string nameOf(const Failure& failure, const Fabric& fabric) {
  using enum FailureClass::Kind;
  if (fabric.nodes[failure.device].kind == NodeKind::Switch) return fabric.nodes[failure.device].name;
  auto label = endLabelOf(fabric, failure.device);
  if (failure.kind == GpuLink) return fmt::format("{}:{}", label, fabric.labelOf(failure.other));
  return failure.kind == SwitchLink ? label + ":nvswitch" : label;
}

double allReduceAfter(const Failure& failure, const PlanSubject& failed, const Plan& before) {
  using enum FailureClass::Kind;
  if (failure.kind == GpuDegraded || failure.kind == NicDegraded || failure.kind == SwitchDegraded)
    return allReduceAsTrained(failed, before);
  const bool lacksNics = before.hosts > before.hostsInDomain && failed.fabric.all(NodeKind::Net).empty();
  return lacksNics ? 0 : planJob(failed, before.hosts, PlanDepth::Bandwidth).allReduce;
}

}  // namespace

std::vector<FailureClass> rankFailures(const PlanSubject& subject, const std::vector<const Plan*>& plans,
                                       const FailureProgress& progress) {
  // The links, and the time for each plan, grow with the square of the GPUs.
  constexpr std::size_t kMostGpus = 16;
  if (const auto gpus = subject.fabric.all(NodeKind::Gpu).size(); gpus > kMostGpus)
    throw Error("--each-failure takes at most {} GPUs, and there are {}; choose some with --gpus", kMostGpus,
                gpus);
  const auto failures = failuresOf(subject.fabric);
  std::vector<std::vector<double>> figures(failures.size());
  std::mutex mutex;
  std::size_t done = 0;
  parallelFor(failures.size(), [&](std::size_t index) {
    const auto failed = after(failures[index], subject);
    for (const auto* plan : plans) figures[index].push_back(allReduceAfter(failures[index], failed, *plan));
    const std::lock_guard lock(mutex);
    if (progress) progress(++done);
  });

  std::vector<FailureClass> classes;
  for (std::size_t index = 0; index < failures.size(); ++index) {
    const auto alike = std::ranges::find_if(classes, [&](const FailureClass& each) {
      return each.kind == failures[index].kind && each.allReduce == figures[index];
    });
    (alike != classes.end() ? *alike
                            : classes.emplace_back(FailureClass{failures[index].kind, figures[index]}))
        .devices.push_back(nameOf(failures[index], subject.fabric));
  }
  std::ranges::stable_sort(classes, {}, &FailureClass::allReduce);
  return classes;
}

}  // namespace topo
