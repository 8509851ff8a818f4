#include <algorithm>
#include <array>
#include <map>

#include "topo/base/text.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// One host's view of a pairing, so that missing and added are the same code.
struct Side {
  const Pairing& pairing;
  bool isBefore;

  const Outline& outline() const { return isBefore ? pairing.before() : pairing.after(); }
  const Element* partnerOf(const Element& pci) const {
    return isBefore ? pairing.afterOf(pci) : pairing.beforeOf(pci);
  }

  bool holdsPaired(const Element& top) const {
    const auto inside = top.descendants();
    return std::any_of(inside.begin(), inside.end(),
                       [&](const auto& each) { return each.is(Tag::Pci) && partnerOf(each) != nullptr; });
  }
  /// The nearest switch above that the other host has too, or else the cpu.
  const Element& anchorOf(const Element& pci) const {
    const auto* above = pci.parent;
    while (above->tag == Tag::Pci && partnerOf(*above) == nullptr) above = above->parent;
    return *above;
  }
};

std::string deviceWithNets(const Element& pci) {
  std::vector<std::string> names;
  for (const auto* net : netsOf(pci)) names.push_back(netName(*net));
  return names.empty() ? describe(pci) : fmt::format("{} ({})", describe(pci), listed(names));
}

std::vector<const Element*> devicesAt(const Element& top) {
  std::vector<const Element*> devices;
  for (const auto& element : std::span(&top, top.descendantCount + 1)) {
    if (element.is(Tag::Pci) && kindOf(element) != DeviceKind::Switch) devices.push_back(&element);
  }
  return devices;
}

std::vector<std::string> namesOf(const std::vector<const Element*>& elements) {
  std::vector<std::string> names;
  names.reserve(elements.size());
  for (const auto* element : elements) names.push_back(deviceWithNets(*element));
  return names;
}

/// The partitions of a GPU and the ports of an adapter come and go together.
bool areOneDevice(const Element& a, const Element& b) {
  const auto x = busIdOf(a);
  const auto y = busIdOf(b);
  return x && y && x->firstFunction() == y->firstFunction() && kindOf(a) == kindOf(b) &&
         kindOf(a) != DeviceKind::Switch;
}

void reportUnpaired(Ledger& ledger, const Side& side) {
  const auto kind = side.isBefore ? DifferenceKind::Missing : DifferenceKind::Added;
  const std::string_view state = side.isBefore ? "missing" : "added";
  std::vector<std::vector<const Element*>> branches;
  std::vector<const Element*> levels;
  for (const auto* pci : side.outline().all(Tag::Pci)) {
    const auto isGone = [&](const Element& each) {
      return each.tag == Tag::Pci && side.partnerOf(each) == nullptr && !side.holdsPaired(each);
    };
    if (side.partnerOf(*pci) != nullptr || isGone(*pci->parent)) continue;
    if (!isGone(*pci)) {
      levels.push_back(pci);
    } else if (!branches.empty() && areOneDevice(*branches.back().back(), *pci)) {
      branches.back().push_back(pci);
    } else {
      branches.push_back({pci});
    }
  }
  for (const auto& branch : branches) {
    const auto& top = *branch.front();
    const auto devices = branch.size() > 1 ? branch : devicesAt(top);
    const auto* before = side.isBefore ? &top : nullptr;
    // A switch above a single device is that device's own bridge.
    if (!devices.empty() && (devices.size() == 1 || areOneDevice(*devices.front(), *devices.back()))) {
      ledger.add(kind, before, *devices.front(), "{} {} {}", listed(namesOf(devices), 2),
                 devices.size() > 1 ? "are" : "is", state);
    } else {
      ledger.add(kind, before, top, "{} is {}{}{}", describe(top), state, devices.empty() ? "" : ", with ",
                 listed(namesOf(devices), 8));
    }
    const auto isNic = [](const Element* device) { return kindOf(*device) == DeviceKind::Nic; };
    if (std::any_of(devices.begin(), devices.end(), isNic))
      ledger.causeOfRenames = &ledger.entries.back().difference;
  }
  if (levels.empty()) return;
  ledger.add(kind, side.isBefore ? side.outline().root() : nullptr, *levels.front(),
             "{} {} {}, while the devices below {} on both hosts", listed(namesOf(levels)),
             levels.size() > 1 ? "are" : "is", state, levels.size() > 1 ? "them are" : "it are");
}

std::map<std::int64_t, const Element*> numaNodesOf(const Side& side) {
  std::map<std::int64_t, const Element*> nodes;
  for (const auto* cpu : side.outline().all(Tag::Cpu)) {
    if (const auto id = numaNodeOf(*cpu); id >= 0) nodes.emplace(*id, cpu);
  }
  return nodes;
}

void compareMasks(Ledger& ledger, const Element& was, const Element& is) {
  const auto before = cpusOf(was);
  const auto after = cpusOf(is);
  if (!before || !after || before == after) return;
  ledger.add(DifferenceKind::Affinity, was, "{} has CPUs {} instead of {}", describe(was), after->list(),
             before->list());
}

/// Returns whether they differ.
bool compareCpuModels(Ledger& ledger, const Element& was, const Element& is) {
  constexpr std::array kIdentity{Key::Arch, Key::Vendor, Key::FamilyId, Key::ModelId};
  const auto differs = [&](Key key) { return was.has(key) && is.has(key) && was.text(key) != is.text(key); };
  if (std::none_of(kIdentity.begin(), kIdentity.end(), differs)) return false;
  ledger.add(DifferenceKind::CpuModel, was, "the CPU is {} instead of {}", cpuModelOf(is), cpuModelOf(was));
  return true;
}

/// Returns whether the hosts have different NUMA nodes, which then explains every device's and every mask.
bool compareNumaNodes(Ledger& ledger, const Side& before, const Side& after) {
  const auto was = numaNodesOf(before);
  const auto is = numaNodesOf(after);
  // The libraries' dumps drop a node along with its last device.
  const auto lacksNodeOf = [](const auto& nodes, const Side& side, const auto& others) {
    return std::any_of(nodes.begin(), nodes.end(), [&](const auto& node) {
      return !others.contains(node.first) &&
             (side.holdsPaired(*node.second) || node.second->child(Tag::Pci) == nullptr);
    });
  };
  const bool changed = lacksNodeOf(was, before, is) || lacksNodeOf(is, after, was);
  if (changed) {
    const auto ids = [](const auto& nodes) {
      std::vector<std::string> names;
      names.reserve(nodes.size());
      for (const auto& node : nodes) names.push_back(std::to_string(node.first));
      return names.empty() ? "none" : listed(names, 8);
    };
    ledger.add(DifferenceKind::Numa, *before.outline().root(), "{} became {}: {} instead of {}",
               counted(was.size(), "NUMA node"), is.size(), ids(is), ids(was));
  }
  bool modelReported = false;
  for (const auto& [id, cpu] : was) {
    const auto other = is.find(id);
    if (other == is.end()) continue;
    if (!changed) compareMasks(ledger, *cpu, *other->second);
    modelReported = modelReported || compareCpuModels(ledger, *cpu, *other->second);
  }
  return changed;
}

void comparePlace(Ledger& ledger, const Side& before, const Side& after, const Element& was,
                  bool nodesChanged) {
  const auto& is = *before.partnerOf(was);
  const auto& wasUnder = before.anchorOf(was);
  const auto& isUnder = after.anchorOf(is);
  const bool underCpus = wasUnder.tag == Tag::Cpu && isUnder.tag == Tag::Cpu;
  const bool sameSwitch = underCpus || (wasUnder.tag == Tag::Pci && before.partnerOf(wasUnder) == &isUnder);
  const bool readdressed = ledger.pairing.method() == Pairing::Method::BusId &&
                           kindOf(was) != DeviceKind::Switch && busIdOf(was) != busIdOf(is);
  const auto wasNode = numaNodeOf(was);
  const auto isNode = numaNodeOf(is);
  const bool otherNode = wasNode && isNode && wasNode != isNode && !nodesChanged;
  const auto nodeChange = otherNode ? fmt::format("on NUMA node {} instead of {}", *isNode, *wasNode) : "";
  if (readdressed || !sameSwitch) {
    ledger.add(DifferenceKind::Moved, was, "{} moved{}{}{}{}", deviceWithNets(was),
               readdressed ? fmt::format(" to {}", is.text(Key::BusId)) : "",
               sameSwitch
                   ? ""
                   : fmt::format(": it is under {} instead of {}", describe(isUnder), describe(wasUnder)),
               otherNode ? ", " : "", nodeChange);
  } else if (underCpus && otherNode) {
    const auto devices =
        kindOf(was) == DeviceKind::Switch ? namesOf(devicesAt(was)) : std::vector<std::string>();
    ledger.add(DifferenceKind::Numa, was, "{} is {}{}{}", deviceWithNets(was), nodeChange,
               devices.empty() ? "" : ", with ", listed(devices));
  }
}

/// The library searches in the order of the file, so order can change its rings.
void compareOrder(Ledger& ledger, const Side& before, const Element& parent) {
  const Element* previous = nullptr;
  for (const auto& child : parent.children()) {
    const auto* partner = child.is(Tag::Pci) ? before.partnerOf(child) : nullptr;
    if (partner == nullptr) continue;
    const auto* previousPartner = previous != nullptr ? before.partnerOf(*previous) : nullptr;
    if (previousPartner != nullptr && previousPartner->parent == partner->parent &&
        previousPartner > partner) {
      auto& note = ledger.add(DifferenceKind::Order, parent,
                              "the devices under {} are in a different order: {} comes before {}",
                              describe(parent), deviceWithNets(child), deviceWithNets(*previous));
      note.consequences.emplace_back(
          "the hardware is the same, but the library's search follows this order and may find other rings");
      note.isNote = true;
      return;
    }
    previous = &child;
  }
}

}  // namespace

void compareLayout(Ledger& ledger) {
  const Side before{ledger.pairing, true};
  const Side after{ledger.pairing, false};
  reportUnpaired(ledger, before);
  reportUnpaired(ledger, after);
  const bool nodesChanged = compareNumaNodes(ledger, before, after);
  for (const auto& element : before.outline().elements()) {
    if (element.is(Tag::Pci) && before.partnerOf(element) != nullptr)
      comparePlace(ledger, before, after, element, nodesChanged);
    if (element.is(Tag::Pci) || element.is(Tag::Cpu)) compareOrder(ledger, before, element);
  }
}

}  // namespace topo
