#include "topo/loader/merge.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "topo/loader/reading.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

/// Finds a file's devices as detection does: by the exact text of a bus id or a name, first match only.
class Merge::Matcher {
 public:
  Matcher(Merge& merge, const Release& release, const Inventory* machine)
      : fates_(merge.fates_), release_(release), machine_(machine) {
    if (machine == nullptr) return;
    for (const auto& device : machine->devices) realFunctions_.emplace(device.address, device.kind);
    for (const auto& port : machine->ports) {
      if (port.name) realNets_.insert(*port.name);
    }
  }

  void match(const Element& pci) {
    const auto busId = pci.text(Key::BusId);
    const auto* gpu = pci.child(Tag::Gpu);
    if (!mayBeDevice(pci) || !pci.isPlain(Key::BusId) || !isFirstAt(pci)) return;
    if (machine_ != nullptr) {
      const auto real = realFunctions_.find(busId);
      if (real == realFunctions_.end() || real->second == DeviceKind::Switch) return;
      if (real->second != DeviceKind::Gpu) gpu = nullptr;
    }
    if (gpu != nullptr && holdsDroppedGpu(pci)) return;
    const auto nets = netsOf(pci);
    if (gpu == nullptr &&
        std::any_of(nets.begin(), nets.end(), [&](const auto* net) { return isReal(*net); }))
      return;
    raise(&pci, Fate::Filled);
    (kindOf(pci) == DeviceKind::Nic ? placedNics_ : rankGpus_).push_back(&pci);
    if (gpu == nullptr) return;
    for (const auto& partition : pci.children()) {
      if (&partition != gpu && !isLaterPartition(partition)) continue;
      for (const auto& each : std::span(&partition, partition.descendantCount + 1))
        fates_[each.index] = each.skipped ? Fate::Trimmed : Fate::Filled;
    }
  }

  void matchNet(const Element& net) {
    if (isReal(net) || !release_.trimsNets) raise(&net, Fate::Kept);
    if (isReal(net)) fates_[net.index] = Fate::Filled;
  }

  /// Marks what lies above `net` and is filled in by only some of the ranks.
  void splitAbove(const Element& net) {
    for (const auto* above = net.parent; above->parent != nullptr; above = above->parent) {
      if (fates_[above->index] < Fate::FilledBlindly) continue;
      const auto nic = std::lower_bound(placedNics_.begin(), placedNics_.end(), above);
      const bool byEveryRank = (nic != placedNics_.end() && above->contains(**nic)) ||
                               (above->contains(*rankGpus_.front()) && above->contains(*rankGpus_.back()));
      if (!byEveryRank) fates_[above->index] = Fate::FilledBySome;
    }
  }

 private:
  bool isFirstAt(const Element& pci) {
    const auto address = readBusNumber(pci, Key::BusId);
    const auto place = std::ranges::lower_bound(seen_, address);
    if (place != seen_.end() && *place == address) return false;
    seen_.insert(place, address);
    return true;
  }

  bool isReal(const Element& net) const {
    const auto name = net.text(Key::Name);
    return machine_ != nullptr ? realNets_.contains(name) : !name.empty();
  }

  void raise(const Element* element, Fate fate) {
    for (; element != nullptr; element = element->parent) {
      const bool invented = machine_ != nullptr && element->tag == Tag::Pci &&
                            !realFunctions_.contains(element->text(Key::BusId));
      auto& own = fates_[element->index];
      own = std::max(own, invented ? std::min(fate, Fate::FilledBlindly) : fate);
    }
  }

  std::vector<Fate>& fates_;
  const Release& release_;
  const Inventory* machine_;
  std::unordered_map<std::string_view, DeviceKind> realFunctions_;
  std::unordered_set<std::string_view> realNets_;
  std::vector<std::uint64_t> seen_;         ///< sorted
  std::vector<const Element*> rankGpus_;    ///< in document order; a leaf without a class may be one
  std::vector<const Element*> placedNics_;  ///< found by bus id, which every rank does
};

Merge::Merge(const Outline& file, Fate fate, bool detects)
    : fates_(file.elements().size(), Fate::Trimmed), detects_(detects) {
  const auto* root = file.root();
  if (root == nullptr) return;
  fates_[root->index] = Fate::Kept;
  for (const auto& element : root->descendants()) {
    if (!element.skipped) fates_[element.index] = fate;
  }
}

Merge Merge::none(const Outline& file) {
  return {file, Fate::Kept, false};
}

Merge Merge::asDescribed(const Outline& file) {
  Merge merge(file, Fate::Filled, true);
  for (const auto& pci : file.elements()) {
    if (pci.is(Tag::Pci) && holdsDroppedGpu(pci))
      std::fill_n(merge.fates_.begin() + pci.index, pci.descendantCount + 1, Fate::Trimmed);
  }
  return merge;
}

Merge Merge::with(const Outline& file, const Release& release, const Inventory* machine) {
  Merge merge(file, Fate::Trimmed, true);
  const auto* root = file.root();
  if (root == nullptr) return merge;
  merge.overwritesHosts_ = release.overwritesHostHash;
  Matcher matcher(merge, release, machine);
  for (const auto& element : root->descendants()) {
    if (element.is(Tag::Pci)) matcher.match(element);
    if (element.is(Tag::Net)) matcher.matchNet(element);
  }
  for (const auto& element : root->descendants()) {
    if (release.detectsPerRank && element.is(Tag::Net) && merge.keeps(element)) matcher.splitAbove(element);
    if (element.is(Tag::Pcilink) && merge.keeps(*element.parent)) merge.fates_[element.index] = Fate::Kept;
  }
  return merge;
}

bool Merge::supplies(const Element& element, Key key) const {
  if (!fills(element)) return false;
  if (key == Key::ModelId) return !element.has(Key::FamilyId);
  if (key == Key::Class) return fates_[element.index] == Fate::Filled;
  const auto* rule = ruleFor(element.tag).find(key);
  return rule != nullptr && rule->atRunTime != AtRunTime::Untouched;
}

bool holdsDroppedGpu(const Element& pci) {
  const auto* gpu = pci.child(Tag::Gpu);
  return gpu != nullptr && readInteger(*gpu, Key::Dev) == -1;
}

bool mayBeDevice(const Element& pci) {
  const auto kind = kindOf(pci);
  return kind == DeviceKind::Gpu || kind == DeviceKind::Nic ||
         (kind == DeviceKind::Other && !idsOf(pci).classCode);
}

}  // namespace topo
