#include "topo/loader/merge_steps.hpp"

#include <algorithm>

#include "topo/loader/merge_fill.hpp"

namespace topo {
namespace {

class Merger {
 public:
  Merger(const Outline& file, const Inventory& machine, const Release& release, Findings& findings)
      : file_(file),
        machine_(machine),
        release_(release),
        findings_(findings),
        filler_(machine, release),
        merged_{filler_.gpus(), pluginNetsOf(machine, release)},
        fates_(file.elements().size(), Merge::Fate::Trimmed) {}

  MergedTopology run() {
    const auto ranks = merged_.gpus.size();
    const auto ranksOfATree = release_.detectsPerRank ? std::min<std::size_t>(ranks, 1) : ranks;
    merged_.root = growTree(0, ranksOfATree);
    for (auto rank = ranksOfATree; rank < ranks; ++rank) merged_.root->fuse(std::move(*growTree(rank, 1)));
    merged_.outline = outlineOf(*merged_.root);
    merged_.ofOutline = Merge::finished(fatesOfResult());
    merged_.ofFile = Merge::recorded(std::move(fates_));
    return std::move(merged_);
  }

 private:
  std::unique_ptr<MergeElement> growTree(std::size_t firstRank, std::size_t count) {
    auto root =
        file_.root() != nullptr ? MergeElement::copyOf(*file_.root()) : std::make_unique<MergeElement>();
    root->fill(Key::Version, std::to_string(release_.fileVersion));
    for (const auto& cpu : root->children) {
      if (release_.overwritesHostHash) filler_.stampHost(*cpu);
    }
    for (auto rank = firstRank; rank < firstRank + count; ++rank) filler_.fillGpu(*root, rank, findings_);
    for (std::size_t net = 0; net < merged_.nets.size(); ++net) {
      const auto& element = filler_.fillNet(*root, merged_.nets[net], net);
      if (firstRank == 0) noteIfStray(*root, net, element);
    }
    checkSize(*root);
    root->trim(release_);
    root->forEach([&](const MergeElement& element) {
      if (element.source != nullptr)
        fates_[element.source->index] = std::max(fates_[element.source->index], fateOf(element));
    });
    return root;
  }

  void noteIfStray(MergeElement& root, std::size_t net, const MergeElement& element) {
    const auto* nic = machine_.deviceOf(*merged_.nets[net].port);
    const auto* entry =
        nic != nullptr && element.source == nullptr ? root.find(Tag::Pci, Key::BusId, nic->address) : nullptr;
    if (entry != nullptr && entry->source != nullptr && entry->parent != element.parent->parent->parent)
      merged_.strayNets.push_back({net, entry->source});
  }

  void checkSize(const MergeElement& root) {
    std::size_t count = 0;
    root.forEach([&](const MergeElement& /*element*/) { ++count; });
    if (count <= release_.mostElements + 1 || std::exchange(isTooLarge_, true)) return;
    findings_.add(Rule::TooManyElements, root.span,
                  "with what detection adds here the tree has {} elements; {} holds {}", count,
                  release_.title, release_.mostElements + 1);
  }

  Merge::Fate fateOf(const MergeElement& element) const {
    if (!element.isFilled) return Merge::Fate::Kept;
    const bool isInvented = element.tag == Tag::Pci && !filler_.isReal(element.get(Key::BusId).value_or(""));
    return isInvented ? Merge::Fate::FilledBlindly : Merge::Fate::Filled;
  }

  std::vector<Merge::Fate> fatesOfResult() const {
    std::vector<Merge::Fate> fates;
    merged_.root->forEach([&](const MergeElement& element) {
      const bool isFilledElsewhere =
          !element.isFilled && element.source != nullptr && fates_[element.source->index] > Merge::Fate::Kept;
      fates.push_back(isFilledElsewhere ? Merge::Fate::FilledBySome : fateOf(element));
    });
    return fates;
  }

  const Outline& file_;
  const Inventory& machine_;
  const Release& release_;
  Findings& findings_;
  MergeFiller filler_;
  MergedTopology merged_;
  std::vector<Merge::Fate> fates_;  ///< of the file's elements, in the rank that does most with each
  bool isTooLarge_ = false;
};

}  // namespace

MergedTopology mergeWithMachine(const Outline& file, const Inventory& machine, const Release& release,
                                Findings& findings) {
  return Merger(file, machine, release, findings).run();
}

}  // namespace topo
