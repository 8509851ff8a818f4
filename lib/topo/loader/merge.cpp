#include "topo/loader/merge.hpp"

#include <algorithm>

#include "topo/loader/reading.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

/// Finds a file's devices as detection does: by the exact text of a bus id or a name, first match only.
class Merge::Matcher {
 public:
  Matcher(Merge& merge, const Release& release) : fates_(merge.fates_), release_(release) {}

  void match(const Element& pci) {
    const auto* gpu = pci.child(Tag::Gpu);
    if (!mayBeDevice(pci) || !pci.isPlain(Key::BusId) || !isFirstAt(pci)) return;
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
    if (isReal(net) && release_.fillsAboveNamedNets) raise(&net, Fate::Filled);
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

  /// A keep mark on or above a ranked GPU keeps it in the other ranks' trees too, and they do not fill it in.
  void splitIfMarked(const Element& gpu) {
    if (rankGpus_.size() < 2 || !gpu.has(Key::Rank) || fates_[gpu.index] != Fate::Filled) return;
    for (const auto* element = &gpu; element != nullptr; element = element->parent) {
      if (element->text(Key::Keep) == "1") fates_[gpu.index] = Fate::FilledBySome;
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

  static bool isReal(const Element& net) { return !net.text(Key::Name).empty(); }

  void raise(const Element* element, Fate fate) {
    for (; element != nullptr; element = element->parent) {
      const bool invented = element->tag == Tag::Pci && isAtInventedAddress(*element);
      auto& own = fates_[element->index];
      own = std::max(own, invented ? std::min(fate, Fate::FilledBlindly) : fate);
    }
  }

  std::vector<Fate>& fates_;
  const Release& release_;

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

Merge Merge::assumed(const Outline& file, const Release& release) {
  Merge merge(file, Fate::Trimmed, true);
  const auto* root = file.root();
  if (root == nullptr) return merge;
  merge.overwritesHosts_ = release.overwritesHostHash;
  Matcher matcher(merge, release);
  for (const auto& element : root->descendants()) {
    if (element.is(Tag::Pci)) matcher.match(element);
    if (element.is(Tag::Net)) matcher.matchNet(element);
  }
  for (const auto& element : root->descendants()) {
    if (release.detectsPerRank && !release.fillsAboveNamedNets && element.is(Tag::Net) &&
        merge.keeps(element))
      matcher.splitAbove(element);
    if (release.detectsPerRank && element.is(Tag::Gpu)) matcher.splitIfMarked(element);
    if (element.is(Tag::Pcilink) && merge.keeps(*element.parent)) merge.fates_[element.index] = Fate::Kept;
  }
  return merge;
}

Merge Merge::recorded(std::vector<Fate> fates) {
  Merge merge;
  merge.fates_ = std::move(fates);
  merge.detects_ = true;
  return merge;
}

Merge Merge::finished(std::vector<Fate> fates) {
  Merge merge;
  merge.fates_ = std::move(fates);
  merge.isFinished_ = true;
  return merge;
}

std::string_view Merge::reasonNotSupplied(const Element& element, Key key) const {
  if ((!detects_ && !isFinished_) || ruleFor(element.tag).find(key)->atRunTime == AtRunTime::Untouched)
    return "";
  const auto fate = fates_[element.index];
  if (fate < Fate::FilledBlindly && element.tag == Tag::Gpu)
    return "a keep mark or a NIC keeps this GPU in the trees of other ranks, which do not fill it in";
  if (fate == Fate::FilledBySome)
    return "a net listed by name keeps this element in every rank, but only the ranks whose GPU is below it "
           "fill it in";
  if (fate == Fate::Kept)
    return "a net listed by name or a keep mark keeps this element, but detection fills in nothing for those";
  return key == Key::ModelId ? "detection supplies modelid only if familyid is absent too"
                             : "the machine has no such device, so detection cannot supply it";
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

bool isAtInventedAddress(const Element& pci) {
  constexpr std::uint32_t kLastDomains = 0xff;
  const auto id = BusId::fromNumber(readBusNumber(pci, Key::BusId));
  return id.domain >> 8U == kLastDomains && id.bus != 0 && pci.child(Tag::Pci) != nullptr;
}

}  // namespace topo
