#include "topo/base/causes.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// Findings of the `causes` explain those of the `consequences` whose evidence they point into.
struct Causation {
  std::vector<Rule> causes;
  std::vector<Rule> consequences;
  std::optional<Verdict> effect{};  ///< if only the causes with this effect do
};

const std::vector<Causation>& causations() {
  using enum Rule;
  static const std::vector<Causation> kTable{
      // The library takes the value for empty, whatever it says.
      {{SpaceAroundEquals},
       {NumberMisread, BusIdInvalid, ClassMisread, CpuUnknown, GcnUnknown, PathTypeUnknown, LinkUnstated,
        BusIdRepeated, DevRepeated, RankRepeated, NetNameRepeated, NumaIdRepeated, AttributeOverride,
        LinkUneven, ChannelCount, ChannelGpuRepeated, GraphNetUnknown},
       Verdict::Misread},
      // A name that the library does not know is the one that it misses.
      {{Tab, AttributeMissing}, {UnknownAttribute}},
      {{WrongVersion}, {NumberMisread}},
      // What is wrong with a value that was misread is not the author's doing.
      {{NumberMisread, NumberImpossible, LinkSpeedUnknown, BusIdInvalid, CpuUnknown, CpuFamily, GcnUnknown,
        EntityLiteral, ValueTooLong},
       {BusIdRepeated, DevRepeated, RankRepeated, NetNameRepeated, NumaIdRepeated, AttributeOverride,
        LinkUneven, NarrowUplink, PortUnused, ChannelCount, ChannelGpuRepeated, DevReadAsHex,
        GraphNetUnknown}},
      {{DevReadAsHex}, {GraphNetUnknown}},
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

bool isCauseOf(const Diagnostic& cause, const Diagnostic& other) {
  // What stops the library is never hidden behind what does not, and of two findings of one rule only the
  // worse counts.
  if (isFatal(other.effect) && !isFatal(cause.effect)) return false;
  if (cause.rule == other.rule &&
      std::pair(cause.effect, cause.severity) <= std::pair(other.effect, other.severity))
    return false;
  return std::ranges::any_of(causations(), [&](const Causation& row) {
    return std::ranges::count(row.causes, cause.rule) > 0 &&
           std::ranges::count(row.consequences, other.rule) > 0 &&
           row.effect.value_or(cause.effect) == cause.effect;
  });
}

/// Finds findings by where they point.
class Places {
 public:
  explicit Places(const std::deque<Diagnostic>& findings) {
    for (const auto& finding : findings) {
      places_.emplace_back(finding.span.offset, &finding);
      for (const auto repeat : finding.repeats) places_.emplace_back(repeat.offset, &finding);
    }
    std::ranges::sort(places_, {}, &Place::first);
  }

  bool holdCauseOf(const Diagnostic& finding) const {
    const auto isExplained = [&](Span span) {
      for (auto place = std::ranges::lower_bound(places_, span.offset, {}, &Place::first);
           place != places_.end() && place->first < span.end(); ++place) {
        if (isCauseOf(*place->second, finding)) return true;
      }
      return false;
    };
    return isExplained(finding.span) || std::ranges::any_of(finding.evidence, isExplained);
  }

 private:
  using Place = std::pair<std::uint32_t, const Diagnostic*>;
  std::vector<Place> places_;
};

}  // namespace

void sayEachFaultOnce(Findings& findings) {
  auto& all = findings.all();
  if (all.empty()) return;
  const Places places(all);
  std::vector<bool> isConsequence;
  isConsequence.reserve(all.size());
  for (const auto& finding : all) isConsequence.push_back(places.holdCauseOf(finding));

  std::deque<Diagnostic> kept;
  std::map<std::pair<Rule, std::string>, Diagnostic*> firsts;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (isConsequence[i]) continue;
    if (!all[i].sameAs) {
      kept.push_back(std::move(all[i]));
    } else if (auto& first = firsts[{all[i].rule, *all[i].sameAs}]; first == nullptr) {
      first = &kept.emplace_back(std::move(all[i]));
    } else {
      first->alsoAt(all[i].span);
    }
  }
  for (auto& finding : kept) {
    if (!finding.repeats.empty())
      finding.note("the same in {}", counted(finding.repeats.size(), "more place"));
  }
  all = std::move(kept);
}

}  // namespace topo
