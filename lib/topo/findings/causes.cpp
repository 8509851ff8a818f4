#include "topo/findings/causes.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// The findings of a rule; for a difference, only those about some kinds of fact.
struct Sort {
  Sort(Rule ofRule, std::vector<DifferenceKind> ofKinds = {},
       bool onlyOfAccelerators = false)  // NOLINT(google-explicit-constructor)
      : rule(ofRule), kinds(std::move(ofKinds)), needsAccelerator(onlyOfAccelerators) {}

  bool covers(const Finding& finding) const {
    return finding.rule == rule && (!needsAccelerator || finding.isOfAccelerator) &&
           (kinds.empty() || std::ranges::count(kinds, finding.kind) > 0);
  }

  Rule rule;
  std::vector<DifferenceKind> kinds;
  bool needsAccelerator;
};

/// Where a cause must be to explain a finding.
enum class Reach : std::uint8_t {
  Evidence,   ///< it points into the finding's place in a file, or into its evidence
  Device,     ///< it is about the same device
  WholeNode,  ///< it is about no device in particular
  Anywhere,   ///< it is about the same node
};

/// Findings of the `causes` explain those of the `consequences` that they reach.
struct Causation {
  std::vector<Sort> causes;
  std::vector<Sort> consequences;
  std::optional<LoadResult> effect{};  ///< if only the causes with this effect do
  /// The cause then stands for its consequence: for what that does to the library, or for its severity.
  bool takesOver = false;
  Reach reach = Reach::Evidence;
};

Causation within(Reach reach, std::vector<Sort> causes, std::vector<Sort> consequences) {
  return {.causes = std::move(causes), .consequences = std::move(consequences), .reach = reach};
}

/// A rule of health, and the kinds of difference that tell of the same fault. Beside an expected node the
/// difference is the surer. In a fleet the rule is, and the difference only shows how bad it is.
void addSameFault(std::vector<Causation>& table, const std::vector<Sort>& rules,
                  const std::vector<DifferenceKind>& kinds, Reach reach = Reach::Device) {
  table.push_back(within(reach, {{Rule::DiffersFromExpected, kinds}}, rules));
  table.push_back(within(reach, rules, {{Rule::DiffersFromFleet, kinds}}));
  table.back().takesOver = true;
}

std::vector<Causation> causationsOnHosts() {
  using enum Rule;
  using Kind = DifferenceKind;
  const auto differences = [](const std::vector<Kind>& kinds, bool onlyOfAccelerators = false) {
    return std::vector<Sort>{{DiffersFromExpected, kinds, onlyOfAccelerators},
                             {DiffersFromFleet, kinds, onlyOfAccelerators}};
  };
  std::vector<Causation> table{
      // Here the finding knows the cause of the difference.
      within(Reach::Device, {NoDriver, GpuLost, PortsLost}, differences({Kind::Driver})),
      within(Reach::WholeNode, {NoDriver, DriverMismatch}, differences({Kind::Driver}, true)),
      within(Reach::Device, {PortsLost}, {PortDown, {DiffersFromFleet, {Kind::NicState}}}),
      within(Reach::Device, {GpuLinksDown}, differences({Kind::GpuLinks})),
      within(Reach::WholeNode, {NoUsablePort}, differences({Kind::NicState})),
      within(Reach::Device, {GpuLinksDown}, {GpuLinksFewer}),
      within(Reach::WholeNode, {GpuLinksDown}, {GpuLinksFewer}),
      // A difference names what a count only misses.
      within(Reach::Anywhere, differences({Kind::Missing}, true), {GpuLinksFewer, BoardIncomplete, NoGpu}),
      within(Reach::Anywhere, differences({Kind::Missing, Kind::Driver}), {NoNic}),
      within(Reach::Device, {JobHostsDiffer}, {JobSlowLink}),
  };
  addSameFault(table, {PortSlow}, {Kind::NicSpeed});
  addSameFault(table, {PortDown}, {Kind::NicState});
  addSameFault(table, {LinkNarrow, NarrowUplink, SlowSwitch}, {Kind::LinkSpeed, Kind::LinkWidth});
  for (const auto kind : {Kind::Kfd, Kind::ImexChannel})
    addSameFault(table, {{DeviceFileMissing, {kind}}}, {kind});
  addSameFault(table, {NoRoutableGid}, {Kind::RoutableGid});
  addSameFault(table, {BondDegraded}, {Kind::Bond});
  addSameFault(table, {GpuLinksFewer, BoardIncomplete}, {Kind::GpuLinks}, Reach::Anywhere);
  for (const auto kind : {Kind::Firmware, Kind::Mode, Kind::LinkLayer, Kind::LinkRate, Kind::P2p,
                          Kind::GpuModel, Kind::GpuMemory, Kind::NumaMemory, Kind::Mtu, Kind::GidIndex})
    addSameFault(table, {{UnlikePeers, {kind}}}, {kind});
  return table;
}

std::vector<Causation> causationsInFiles() {
  using enum Rule;
  return {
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
}

/// The one table of which finding hides which.
const std::vector<Causation>& causations() {
  static const auto kTable = [] {
    auto table = causationsInFiles();
    std::ranges::move(causationsOnHosts(), std::back_inserter(table));
    return table;
  }();
  return kTable;
}

bool joins(const Causation& row, const Finding& cause, const Finding& other) {
  return std::ranges::any_of(row.causes, [&](const Sort& sort) { return sort.covers(cause); }) &&
         std::ranges::any_of(row.consequences, [&](const Sort& sort) { return sort.covers(other); });
}

/// The row by which a finding about a host explains another; null if it does not.
const Causation* causationOnHost(const Finding& cause, const Finding& other) {
  for (const auto& row : causations()) {
    const bool reaches = row.reach == Reach::Anywhere ||
                         (row.reach == Reach::Device && cause.device == other.device) ||
                         (row.reach == Reach::WholeNode && !cause.device);
    const bool isGraveEnough = cause.severity >= other.severity || row.takesOver;
    if (reaches && isGraveEnough && joins(row, cause, other)) return &row;
  }
  return nullptr;
}

/// The row by which a finding in a file explains another that it points into; null if it does not.
const Causation* causationOf(const Finding& cause, const Finding& other) {
  // Of two findings of one rule only the worse counts.
  if (cause.rule == other.rule &&
      std::pair(cause.effect, cause.severity) <= std::pair(other.effect, other.severity))
    return nullptr;
  // What stops the library is never hidden behind what does not say so.
  const bool wouldHideStop = isFatal(other.effect) && !isFatal(cause.effect);
  for (const auto& row : causations()) {
    if (row.reach == Reach::Evidence && joins(row, cause, other) &&
        row.effect.value_or(cause.effect) == cause.effect && (row.takesOver || !wouldHideStop))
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
    if (cause != nullptr && finding.effect > cause->effect && causationOf(*cause, finding)->takesOver)
      takenOver.emplace(cause, &finding);
  }
  for (const auto& [cause, consequence] : takenOver) {
    cause->effect = consequence->effect;
    cause->note("so {}", consequence->message());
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

bool hides(const Finding& cause, const Finding& other) {
  return causationOnHost(cause, other) != nullptr;
}

void sayEachFaultOfHostOnce(Findings& findings) {
  auto& all = findings.all();
  // Few rules are causes, so a node with very many findings has few to try.
  std::multimap<std::optional<BusId>, Finding*> causes;
  for (auto& finding : all) {
    const auto isCause = [&](const Causation& row) {
      return row.reach != Reach::Evidence &&
             std::ranges::any_of(row.causes, [&](const Sort& sort) { return sort.covers(finding); });
    };
    if (std::ranges::any_of(causations(), isCause)) causes.emplace(finding.device, &finding);
  }

  // For what it explains on other devices, one finding stands for all of its sort.
  std::map<std::tuple<Rule, Severity, std::optional<DifferenceKind>, bool, bool>, Finding*> oneOfEachSort;
  for (const auto& [device, cause] : causes)
    oneOfEachSort.try_emplace(
        {cause->rule, cause->severity, cause->kind, cause->isOfAccelerator, cause->device.has_value()},
        cause);
  std::vector<std::pair<Finding*, Severity>> raised;
  std::vector<bool> isHidden;
  for (const auto& finding : all) {
    std::vector<Finding*> candidates;
    for (auto [near, end] = causes.equal_range(finding.device); near != end; ++near)
      candidates.push_back(near->second);
    for (const auto& [sort, cause] : oneOfEachSort) candidates.push_back(cause);
    const auto cause =
        std::ranges::find_if(candidates, [&](const Finding* each) { return hides(*each, finding); });
    isHidden.push_back(cause != candidates.end());
    if (isHidden.back()) raised.emplace_back(*cause, finding.severity);
  }
  for (const auto& [cause, severity] : raised) cause->severity = std::max(cause->severity, severity);
  std::deque<Finding> kept;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!isHidden[index]) kept.push_back(std::move(all[index]));
  }
  all = std::move(kept);
}

}  // namespace topo
