#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/inventory/names.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// Values have been given one spelling, and one that either side does not know is no difference.
bool differ(const Element& was, const Element& is, Key key) {
  return !was.text(key).empty() && !is.text(key).empty() && was.text(key) != is.text(key);
}

template <class T>
bool differ(const std::optional<T>& was, const std::optional<T>& is) {
  return was && is && was != is;
}

class DeviceComparer {
 public:
  explicit DeviceComparer(Ledger& ledger)
      : ledger_(ledger),
        pairing_(ledger.pairing),
        bothDescribe_(!isTemplate(pairing_.before()) && !isTemplate(pairing_.after())) {}

  void run() {
    for (const auto* was : pairing_.before().all(Tag::Pci)) {
      const auto* is = pairing_.afterOf(*was);
      if (is == nullptr) continue;
      if (!isLaterPartition(*was)) compareLinks(*was, *is);
      compareModels(*was, *is);
      if (bothDescribe_) compareContents(*was, *is);
    }
    if (bothDescribe_) compareLooseNets();
    reportRenames();
    if (isTemplate(pairing_.after()) && !isTemplate(pairing_.before())) {
      ledger_
          .add(DifferenceKind::Driver, *pairing_.before().root(),
               "no GPU or net is described: it is a template, or no driver answered")
          .isNote = true;
    }
  }

 private:
  /// A GPU's partitions all repeat its one link.
  static bool isLaterPartition(const Element& pci) {
    const auto id = busIdOf(pci);
    if (!id || id->function == 0 || kindOf(pci) != DeviceKind::Gpu) return false;
    const auto siblings = pci.parent->descendants();
    return std::any_of(siblings.begin(), siblings.end(), [&](const auto& each) {
      return each.is(Tag::Pci) && busIdOf(each) == id->firstFunction();
    });
  }

  void compareLinks(const Element& was, const Element& is) {
    const auto most = std::pair(linkOf(was), linkOf(is));
    const auto now = std::pair(currentLinkOf(was), currentLinkOf(is));
    const auto report = [&](DifferenceKind kind, std::string_view verb, const auto& links) -> Difference& {
      return ledger_.add(kind, was, "{} {} {} instead of {}", describe(was), verb,
                         linkWithBandwidth(links.second), linkWithBandwidth(links.first));
    };
    // Each finding varies its own figure only, so that an idle GPU's speed cannot split a group.
    const auto withSpeeds = [&](const auto& links) {
      return std::pair(PcieLink{links.first.generation, most.first.lanes},
                       PcieLink{links.second.generation, most.first.lanes});
    };
    const auto withWidths = [&](const auto& links) {
      return std::pair(PcieLink{most.first.generation, links.first.lanes},
                       PcieLink{most.first.generation, links.second.lanes});
    };
    if (differ(most.first.generation, most.second.generation)) {
      auto& difference = report(DifferenceKind::LinkSpeed, "is at", withSpeeds(most));
      if (leadsToOneGpu(was))
        difference.consequences.emplace_back(
            "an idle GPU can also report a low speed, so check it under load");
    } else if (differ(now.first.generation, now.second.generation)) {
      auto& difference = report(DifferenceKind::CurrentSpeed, "now runs at", withSpeeds(now));
      difference.isNote = leadsToOneGpu(was);
      if (difference.isNote) difference.consequences.emplace_back("an idle GPU lowers its link's speed");
    }
    if (differ(most.first.lanes, most.second.lanes)) {
      report(DifferenceKind::LinkWidth, "is at", withWidths(most));
    } else if (differ(now.first.lanes, now.second.lanes)) {
      report(DifferenceKind::CurrentWidth, "now runs at", withWidths(now));
    }
  }

  void compareModels(const Element& was, const Element& is) {
    if (kindOf(was) == DeviceKind::Switch) return;
    std::vector<std::string> changes;
    const auto compare = [&](const Element& a, const Element& b, Key key) {
      if (differ(a, b, key))
        changes.push_back(fmt::format("{} {} instead of {}", nameOf(key), b.text(key), a.text(key)));
    };
    for (const auto key : {Key::Vendor, Key::Device}) compare(was, is, key);
    if (const auto* a = acceleratorOf(was), *b = acceleratorOf(is); a != nullptr && b != nullptr) {
      for (const auto key : {Key::Gcn, Key::Sm, Key::Soc, Key::AiCores, Key::VectorCores})
        compare(*a, *b, key);
    }
    if (changes.empty()) return;
    ledger_.add(kindOf(was) == DeviceKind::Nic ? DifferenceKind::NicModel : DifferenceKind::GpuModel, was,
                "{} is another model: {}", describe(was), listed(changes));
  }

  void compareContents(const Element& was, const Element& is) {
    const auto* wasGpu = acceleratorOf(was);
    const auto* isGpu = acceleratorOf(is);
    auto wasNets = netsOf(was);
    auto isNets = netsOf(is);
    const bool wasDriven = wasGpu != nullptr || !wasNets.empty();
    if (wasDriven != (isGpu != nullptr || !isNets.empty())) {
      ledger_.add(DifferenceKind::Driver, was, "{} {}", describe(was),
                  wasDriven ? "is on the bus, but no driver describes it"
                            : "has a driver, which it lacks on the reference");
      if (kindOf(was) == DeviceKind::Nic) ledger_.causeOfRenames = &ledger_.entries.back().difference;
      return;
    }
    if (wasGpu != nullptr && isGpu != nullptr) compareGdr(was, *wasGpu, *isGpu);
    pairNets(wasNets, isNets, [](const Element& a, const Element& b) {
      return a.text(Key::Name) == b.text(Key::Name) && !differ(a, b, Key::Port);
    });
    pairNets(wasNets, isNets, [](const Element& a, const Element& b) { return !differ(a, b, Key::Port); });
    reportUnpairedNets(wasNets, isNets);
  }

  void compareLooseNets() {
    const auto looseNets = [](const Outline& outline) {
      auto nets = outline.all(Tag::Net);
      std::erase_if(nets, [](const auto* net) { return net->enclosing(Tag::Pci) != nullptr; });
      return nets;
    };
    auto was = looseNets(pairing_.before());
    auto is = looseNets(pairing_.after());
    pairNets(was, is, [](const Element& a, const Element& b) {
      return a.text(Key::Name) == b.text(Key::Name) && !differ(a, b, Key::Port);
    });
    reportUnpairedNets(was, is);
  }

  /// Compares the nets that `areSame` pairs, and removes them from both lists.
  void pairNets(std::vector<const Element*>& was, std::vector<const Element*>& is,
                bool (*areSame)(const Element&, const Element&)) {
    std::erase_if(was, [&](const Element* net) {
      const auto partner =
          std::find_if(is.begin(), is.end(), [&](const auto* other) { return areSame(*net, *other); });
      if (partner == is.end()) return false;
      compareNets(*net, **partner);
      is.erase(partner);
      return true;
    });
  }

  void reportUnpairedNets(const std::vector<const Element*>& was, const std::vector<const Element*>& is) {
    for (const auto* net : was)
      ledger_.add(DifferenceKind::Missing, *net, "net {} is missing", netName(*net));
    for (const auto* net : is)
      ledger_.add(DifferenceKind::Added, nullptr, *net, "net {} is added", netName(*net));
  }

  void compareNets(const Element& was, const Element& is) {
    if (differ(was, is, Key::Name)) renames_.emplace_back(&was, &is);
    if (isDown(was) != isDown(is)) {
      ledger_.add(DifferenceKind::NicState, was, "net {} is {}", netName(was),
                  isDown(is) ? "down" : "up, where the reference's is down");
    } else if (const auto before = numberOf(was, Key::Speed), after = numberOf(is, Key::Speed);
               before > 0 && after > 0 && before != after) {
      ledger_.add(DifferenceKind::NicSpeed, was, "net {} runs at {} instead of {}", netName(was),
                  netSpeedText(*after), netSpeedText(*before));
    }
    compareGdr(was, was, is);
  }

  void compareGdr(const Element& subject, const Element& was, const Element& is) {
    if (!differ(was, is, Key::Gdr)) return;
    ledger_.add(DifferenceKind::Gdr, subject, "GPUDirect RDMA is {} for {}",
                is.text(Key::Gdr) == "0" ? "off" : "on", describe(subject));
  }

  /// The kernel numbers adapters as it finds them, so a missing or added one renames those after it.
  void reportRenames() {
    std::set<std::string_view> wasNames;
    std::set<std::string_view> isNames;
    for (const auto* net : pairing_.before().all(Tag::Net)) wasNames.insert(net->text(Key::Name));
    for (const auto* net : pairing_.after().all(Tag::Net)) isNames.insert(net->text(Key::Name));
    const bool shifted = ledger_.causeOfRenames != nullptr &&
                         std::all_of(renames_.begin(), renames_.end(), [&](const auto& rename) {
                           return wasNames.size() > isNames.size()
                                      ? wasNames.contains(rename.second->text(Key::Name))
                                      : isNames.contains(rename.first->text(Key::Name));
                         });
    for (const auto& [was, is] : renames_) {
      if (shifted) {
        ledger_.causeOfRenames->consequences.push_back(
            fmt::format("{} is now called {}", was->text(Key::Name), is->text(Key::Name)));
      } else {
        ledger_.add(DifferenceKind::NicName, *was, "{} is named {} instead of {}",
                    describe(*was->parent->parent), is->text(Key::Name), was->text(Key::Name));
      }
    }
  }

  Ledger& ledger_;
  const Pairing& pairing_;
  bool bothDescribe_;
  std::vector<std::pair<const Element*, const Element*>> renames_;
};

}  // namespace

void compareDevices(Ledger& ledger) {
  DeviceComparer(ledger).run();
}

}  // namespace topo
