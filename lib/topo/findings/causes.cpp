#include "topo/findings/causes.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// Findings of the `causes` explain those of the `consequences` whose evidence they point into.
struct Causation {
  std::vector<Rule> causes;
  std::vector<Rule> consequences;
  std::optional<LoadResult> effect{};  ///< if only the causes with this effect do
  bool takesOverEffect = false;        ///< the cause then stands for what its consequence does to the library
};

const std::vector<Causation>& causations() {
  using enum Rule;
  static const std::vector<Causation> kTable{
      // The library takes the value for empty, whatever it says.
      {{SpaceAroundEquals},
       {NumberMisread, BusIdInvalid, ClassMisread, CpuUnknown, GcnUnknown, PathTypeUnknown, LinkUnstated,
        BusIdRepeated, DevRepeated, RankRepeated, NetNameRepeated, NumaIdRepeated, AttributeOverride,
        LinkUneven, ChannelCount, ChannelGpuRepeated, GraphNetUnknown},
       LoadResult::Misread},
      // A name that the library does not know is the one that it misses.
      {{Tab, AttributeMissing}, {UnknownAttribute}},
      {{Tab}, {AttributeMissing}, LoadResult::Misread, true},
      {{WrongVersion}, {NumberMisread}},
      // What is wrong with a value that was misread is not the author's doing.
      {{NumberMisread, NumberImpossible, LinkSpeedUnknown, BusIdInvalid, CpuUnknown, CpuFamily, GcnUnknown,
        EntityLiteral, ValueTooLong},
       {BusIdRepeated, DevRepeated, RankRepeated, NetNameRepeated, NumaIdRepeated, AttributeOverride,
        LinkUneven, NarrowUplink, PortUnused, ChannelCount, ChannelGpuRepeated, DevReadAsHex,
        GraphNetUnknown}},
      {{AttributeMissing}, {FilledBySomeRanks, DeviceDropped, LinkOneWay}},
      {{ClassMisread}, {ClassMisread}},
      // A link that is wrong explains a total that is.
      {{LinkOneWay, LinkUneven, LinkRepeated, ClassMisread, UnknownElement, MisplacedElement,
        AttributeMissing},
       {LinkUneven}},
      {{LinkOneWay}, {LinkTargetUnknown}},
      {{LinkNarrow}, {NarrowUplink}},
      {{MergedFunctions}, {LinkUnstated}},
      {{BusIdStale}, {NetStale}},
      {{DevPinned}, {AttributeOverride}},
      {{ChannelShape, ChannelGpuRepeated}, {GraphGpuMissing}},
  };
  return kTable;
}

/// The row by which one finding explains the other; null if it does not.
const Causation* causationOf(const Finding& cause, const Finding& other) {
  // Of two findings of one rule only the worse counts.
  if (cause.rule == other.rule &&
      std::pair(cause.effect, cause.severity) <= std::pair(other.effect, other.severity))
    return nullptr;
  // What stops the library is never hidden behind what does not say so.
  const bool wouldHideStop = isFatal(other.effect) && !isFatal(cause.effect);
  for (const auto& row : causations()) {
    if (std::ranges::count(row.causes, cause.rule) > 0 &&
        std::ranges::count(row.consequences, other.rule) > 0 &&
        row.effect.value_or(cause.effect) == cause.effect && (row.takesOverEffect || !wouldHideStop))
      return &row;
  }
  return nullptr;
}

/// Finds findings by where they point.
class Places {
 public:
  explicit Places(std::deque<Finding>& findings) {
    for (auto& finding : findings) {
      places_.emplace_back(finding.span.offset, &finding);
      for (const auto repeat : finding.repeats) places_.emplace_back(repeat.offset, &finding);
    }
    std::ranges::sort(places_, {}, &Place::first);
  }

  /// Null if nothing explains it.
  Finding* causeOf(const Finding& finding) const {
    auto* cause = causeWithin(finding.span, finding);
    for (auto span = finding.evidence.begin(); cause == nullptr && span != finding.evidence.end(); ++span)
      cause = causeWithin(*span, finding);
    return cause;
  }

 private:
  using Place = std::pair<std::uint32_t, Finding*>;

  Finding* causeWithin(Span span, const Finding& finding) const {
    for (auto place = std::ranges::lower_bound(places_, span.offset, {}, &Place::first);
         place != places_.end() && place->first < span.end(); ++place) {
      if (causationOf(*place->second, finding) != nullptr) return place->second;
    }
    return nullptr;
  }

  std::vector<Place> places_;
};

}  // namespace

void sayEachFaultOnce(Findings& findings) {
  auto& all = findings.all();
  if (all.empty()) return;
  const Places places(all);
  std::vector<bool> isConsequence;
  isConsequence.reserve(all.size());
  std::map<Finding*, const Finding*> takenOver;
  for (const auto& finding : all) {
    auto* cause = places.causeOf(finding);
    isConsequence.push_back(cause != nullptr);
    if (cause != nullptr && finding.effect > cause->effect && causationOf(*cause, finding)->takesOverEffect)
      takenOver.emplace(cause, &finding);
  }
  for (const auto& [cause, consequence] : takenOver) {
    cause->effect = consequence->effect;
    cause->note("so {}", consequence->message);
    cause->notes.insert(cause->notes.end(), consequence->notes.begin(), consequence->notes.end());
  }

  std::deque<Finding> kept;
  std::map<std::pair<Rule, std::string>, Finding*> firsts;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (isConsequence[i]) continue;
    if (!all[i].sameAs) {
      kept.push_back(std::move(all[i]));
    } else if (auto& first = firsts[{all[i].rule, *all[i].sameAs}]; first == nullptr) {
      first = &kept.emplace_back(std::move(all[i]));
    } else {
      first->alsoAt(all[i].span);
      std::ranges::move(all[i].edits, std::back_inserter(first->edits));
    }
  }
  for (auto& finding : kept) {
    if (!finding.repeats.empty())
      finding.note("the same in {}", counted(finding.repeats.size(), "more place"));
  }
  all = std::move(kept);
}

}  // namespace topo
