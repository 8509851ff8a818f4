#include <fmt/format.h>
#include <algorithm>
#include <set>

#include <map>
#include "topo/base/interface_name.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/inventory/slow_links.hpp"

namespace topo {
namespace {

using Ports = std::vector<const Port*>;

bool haveOneName(const Port& a, const Port& b) {
  return a.name == b.name || (a.name && b.name && withoutAddress(*a.name) == withoutAddress(*b.name));
}

/// A management controller's USB interface comes and goes, and no job misses it.
bool isIncidental(const Port& port) {
  return !port.device && port.name && isMadeFromAddress(*port.name) && !carriesJobs(port.role);
}

class DeviceComparer {
 public:
  explicit DeviceComparer(Ledger& ledger)
      : ledger_(ledger),
        pairing_(ledger.pairing),
        bothDescribe_(!pairing_.before().isTemplate() && !pairing_.after().isTemplate()) {}

  void run() {
    for (const auto& was : pairing_.before().devices) {
      const auto* is = pairing_.afterOf(was);
      if (is == nullptr) continue;
      // A GPU's partitions all repeat its one link.
      if (was.isPhysical() || !was.isPartition()) compareLinks(was, *is);
      compareModels(was, *is);
      if (bothDescribe_) compareContents(was, *is);
    }
    if (bothDescribe_) compareLoosePorts();
    reportRenames();
    if (pairing_.after().isTemplate() && !pairing_.before().isTemplate())
      ledger_.add({{DifferenceKind::Driver, {}, std::nullopt, true, false}}).isNote = true;
  }

 private:
  void compareLinks(const Device& was, const Device& is) {
    const auto& most = was.maximumLink;
    const bool knowsOnlyRates = pairing_.before().guessesLinks || pairing_.after().guessesLinks;
    if (knowsOnlyRates && !differ(was.currentLink().bandwidth(), is.currentLink().bandwidth())) return;
    const auto addSpeeds = [&](DifferenceKind kind, const PcieLink& before,
                               const PcieLink& after) -> Difference& {
      auto& difference = differ(before.lanes, after.lanes)
                             ? ledger_.add(kind, was, before, after)
                             : ledger_.add(kind, was, PcieLink{before.generation, most.lanes},
                                           PcieLink{after.generation, most.lanes});
      if (mayBeIdle(pairing_.after(), is)) difference.consequences.emplace_back(GpuMayBeIdle{});
      return difference;
    };
    const auto addWidths = [&](DifferenceKind kind, const PcieLink& before, const PcieLink& after) {
      // An idle GPU's speed must not split a group, so a width comes with the speed that the link has under
      // load. Where
      // that differs too, the other difference tells it.
      const bool isOtherSpeed =
          differ(before.generation, after.generation) && !mayBeIdle(pairing_.after(), is);
      const auto generation = isOtherSpeed ? std::nullopt : most.generation;
      ledger_.add(kind, was, PcieLink{generation, before.lanes}, PcieLink{generation, after.lanes});
    };
    if (differ(most.generation, is.maximumLink.generation)) {
      addSpeeds(DifferenceKind::LinkSpeed, most, is.maximumLink);
    } else if (differ(was.currentLink().generation, is.currentLink().generation)) {
      addSpeeds(DifferenceKind::CurrentSpeed, was.currentLink(), is.currentLink()).isNote =
          mayBeIdle(pairing_.before(), was) && mayBeIdle(pairing_.after(), is);
    }
    if (differ(was.bestLink().lanes, is.bestLink().lanes)) {
      addWidths(DifferenceKind::LinkWidth, was.bestLink(), is.bestLink());
    } else if (differ(was.currentLink().lanes, is.currentLink().lanes)) {
      addWidths(DifferenceKind::CurrentWidth, was.currentLink(), is.currentLink());
    }
  }

  void compareModels(const Device& was, const Device& is) {
    if (was.kind == DeviceKind::Switch) return;
    ModelTraits before;
    ModelTraits after;
    const auto compare = [&](const char* trait, const auto& a, const auto& b,
                             std::string_view format = "{}") {
      if (!differ(a, b)) return;
      before[trait] = fmt::format(fmt::runtime(format), *a);
      after[trait] = fmt::format(fmt::runtime(format), *b);
    };
    compare("vendor", was.ids.vendor, is.ids.vendor, "{:#06x}");
    compare("device", was.ids.device, is.ids.device, "{:#06x}");
    if (const auto& a = was.accelerator, &b = is.accelerator; a && b) {
      compare("architecture", a->architecture, b->architecture);
      compare("capability", a->capability, b->capability);
      compare("compute_units", a->computeUnits, b->computeUnits);
      compare("ai_cores", a->aiCores, b->aiCores);
      compare("vector_cores", a->vectorCores, b->vectorCores);
    }
    if (!before.empty())
      ledger_.add(was.kind == DeviceKind::Nic ? DifferenceKind::NicModel : DifferenceKind::GpuModel, was,
                  before, after);
  }

  void compareContents(const Device& was, const Device& is) {
    const auto eitherIs = [&](Availability availability) {
      return was.availability == availability || is.availability == availability;
    };
    if (was.isDescribed() != is.isDescribed() && eitherIs(Availability::Bonded)) {
      ledger_.add(DifferenceKind::Bond, was, !was.isDescribed(), !is.isDescribed());
      return;
    }
    if (was.isDescribed() != is.isDescribed() &&
        (eitherIs(Availability::Hidden) || eitherIs(Availability::Unknown))) {
      ledger_.add(DifferenceKind::Visibility, was, was.isDescribed(), is.isDescribed());
      return;
    }
    if (!was.isDescribed() && !is.isDescribed() && differ(was.hasDriver, is.hasDriver))
      ledger_.add(DifferenceKind::Driver, was, *was.hasDriver, *is.hasDriver);
    if (was.isDescribed() != is.isDescribed()) {
      auto& difference = ledger_.add(DifferenceKind::Driver, was, was.isDescribed(), is.isDescribed());
      if (was.kind == DeviceKind::Nic) ledger_.causeOfRenames = &difference;
      return;
    }
    if (was.accelerator && is.accelerator && differ(was.accelerator->gpuDirect, is.accelerator->gpuDirect))
      ledger_.add(DifferenceKind::Gdr, was, *was.accelerator->gpuDirect, *is.accelerator->gpuDirect);
    auto wasPorts = pairing_.before().portsOf(was);
    auto isPorts = pairing_.after().portsOf(is);
    pairPorts(wasPorts, isPorts,
              [](const Port& a, const Port& b) { return a.name == b.name && !differ(a.number, b.number); });
    pairPorts(wasPorts, isPorts, [](const Port& a, const Port& b) { return !differ(a.number, b.number); });
    reportUnpairedPorts(wasPorts, isPorts);
  }

  void compareLoosePorts() {
    std::map<std::pair<std::size_t, std::string>, std::pair<Ports, Ports>> byHostAndName;
    const auto namesakesOf = [&](const Inventory& node, const Port& port) -> auto& {
      return byHostAndName[{node.nodeOf(port).host, withoutAddress(port.name.value_or(""))}];
    };
    for (const auto& port : pairing_.before().ports) {
      if (!port.device) namesakesOf(pairing_.before(), port).first.push_back(&port);
    }
    for (const auto& port : pairing_.after().ports) {
      if (!port.device) namesakesOf(pairing_.after(), port).second.push_back(&port);
    }
    for (auto& [key, namesakes] : byHostAndName) {
      pairPorts(namesakes.first, namesakes.second, [](const Port& a, const Port& b) {
        return haveOneName(a, b) && !differ(a.number, b.number);
      });
      reportUnpairedPorts(namesakes.first, namesakes.second);
    }
  }

  /// Compares the ports that `areSame` pairs, and removes them from both lists.
  template <class AreSame>
  void pairPorts(Ports& was, Ports& is, const AreSame& areSame) {
    std::erase_if(was, [&](const Port* port) {
      const auto partner =
          std::find_if(is.begin(), is.end(), [&](const auto* other) { return areSame(*port, *other); });
      if (partner == is.end()) return false;
      comparePorts(*port, **partner);
      is.erase(partner);
      return true;
    });
  }

  void reportUnpairedPorts(const Ports& was, const Ports& is) {
    for (const auto* port : was)
      ledger_.add(DifferenceKind::Missing, *port, nullptr, Parts{partOf(pairing_.before(), *port)}, {})
          .isNote = isIncidental(*port);
    for (const auto* port : is) {
      const auto part = partOf(pairing_.after(), *port);
      ledger_.add({{DifferenceKind::Added, part, pairing_.after().busIdOf(*port), {}, Parts{part}}}).isNote =
          isIncidental(*port);
    }
  }

  void comparePorts(const Port& was, const Port& is) {
    if (differ(was.name, is.name) && !haveOneName(was, is)) renames_.emplace_back(&was, &is);
    if (was.isDown() != is.isDown()) {
      ledger_.add(DifferenceKind::NicState, was, &is, !was.isDown(), !is.isDown());
    } else if (differ(was.megabits, is.megabits)) {
      ledger_.add(DifferenceKind::NicSpeed, was, &is, *was.megabits, *is.megabits);
    }
    if (differ(was.gpuDirect, is.gpuDirect))
      ledger_.add(DifferenceKind::Gdr, was, &is, *was.gpuDirect, *is.gpuDirect);
    if (differ(was.linkLayer, is.linkLayer))
      ledger_.add(DifferenceKind::LinkLayer, was, &is, *was.linkLayer, *is.linkLayer);
    if (differ(was.canBeOpened, is.canBeOpened))
      ledger_.add(DifferenceKind::PortAccess, was, &is, *was.canBeOpened, *is.canBeOpened);
    compareMeasuredFields(ledger_, was, is);
    const bool bothCount = pairing_.before().source == pairing_.after().source;
    if (bothCount && was.counts.saturated.empty() != is.counts.saturated.empty())
      ledger_.add(DifferenceKind::PortErrors, was, &is, !was.counts.saturated.empty(),
                  !is.counts.saturated.empty());
    const auto membersUp = [](const Port& port) {
      return std::ssize(port.members) - std::ranges::count(port.members, false, &Interface::isUp);
    };
    if (!was.members.empty() && !is.members.empty() && membersUp(was) != membersUp(is))
      ledger_.add(DifferenceKind::Bond, was, &is, std::int64_t{membersUp(was)}, std::int64_t{membersUp(is)});
  }

  /// The kernel numbers adapters as it finds them, so a missing or added one renames those after it.
  bool areRenamesShifts() const {
    if (ledger_.causeOfRenames == nullptr) return false;
    const auto namesIn = [](const Inventory& node) {
      std::set<std::optional<std::string>> names;
      for (const auto& port : node.ports) names.insert(port.name);
      return names;
    };
    const auto wasNames = namesIn(pairing_.before());
    const auto isNames = namesIn(pairing_.after());
    return std::ranges::all_of(renames_, [&](const auto& rename) {
      return wasNames.size() > isNames.size() ? wasNames.contains(rename.second->name)
                                              : isNames.contains(rename.first->name);
    });
  }

  void reportRenames() {
    const bool shifted = areRenamesShifts();
    for (const auto& [was, is] : renames_) {
      if (shifted) {
        ledger_.causeOfRenames->consequences.emplace_back(PortRenamed{*was->name, *is->name});
      } else {
        ledger_.add(DifferenceKind::NicName, *was, nullptr, *was->name, *is->name).device =
            pairing_.after().busIdOf(*is);
      }
    }
  }

  Ledger& ledger_;
  const Pairing& pairing_;
  bool bothDescribe_;
  std::vector<std::pair<const Port*, const Port*>> renames_;
};

}  // namespace

void compareDevices(Ledger& ledger) {
  DeviceComparer(ledger).run();
}

}  // namespace topo
