#include "topo/health/fleet_health.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "topo/base/parallel.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/health/repeated_addresses.hpp"
#include "topo/health/shared_findings.hpp"
#include "topo/health/standard.hpp"

namespace topo {
namespace {

/// Checks each host's particulars as it is read, and files the rest of it to be judged with its like.
class ParticularsChecker : public HostVisitor {
 public:
  /// What hosts with the same findings share.
  struct Record {
    Ticket filed;
    HealthReport particulars;
  };
  /// What a ticket stands for.
  struct Host {
    Ticket record;
    HostNameplates nameplates;

    friend auto operator<=>(const Host&, const Host&) = default;
  };

  ParticularsChecker(Catalogue& catalogue, const HealthOptions& options)
      : catalogue_(catalogue), options_(options) {}

  Taken take(const OpenedNode& node) override {
    Remarks saidByFindings;
    auto inventory = node.inventory(saidByFindings);
    auto particulars = checkParticulars(inventory, node.machine(), options_);
    auto nameplates = HostNameplates::of(inventory);
    auto taken = catalogue_.fileWithPorts(std::move(inventory));
    Identity identity{taken.ticket, {}, particulars.gaps.size()};
    for (const auto* finding : particulars.allFindings())
      std::get<1>(identity).emplace_back(finding->key(), finding->sentence);
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = tickets_.try_emplace(std::move(identity), records_.size());
    if (isNew) records_.push_back({taken.ticket, std::move(particulars)});
    const auto [host, isNewHost] =
        hostTickets_.try_emplace({entry->second, std::move(nameplates)}, hosts_.size());
    if (isNewHost) hosts_.push_back(&host->first);
    taken.ticket = host->second;
    return taken;
  }

  /// These two are only for when all hosts have been read.
  const Host& hostWith(Ticket ticket) const { return *hosts_[ticket]; }
  std::deque<Record> takeRecords() {
    tickets_.clear();
    return std::move(records_);
  }

 private:
  using Identity = std::tuple<Ticket, std::vector<std::pair<FindingKey, Sentence>>, std::size_t>;

  Catalogue& catalogue_;
  const HealthOptions& options_;
  std::mutex mutex_;
  std::map<Identity, Ticket> tickets_;
  std::deque<Record> records_;
  std::map<Host, Ticket> hostTickets_;
  std::deque<const Host*> hosts_;
};

class FleetJudge {
 public:
  FleetJudge(NodeOrFleet& operand, const HealthOptions& options)
      : options_(options), checker_(fleet_.catalogue, options) {
    static_cast<HostList&>(fleet_) = operand.readHosts(checker_);
    records_ = checker_.takeRecords();
    for (auto& host : fleet_.hosts) {
      const auto& own = checker_.hostWith(host.ticket);
      recordOfHost_.push_back(own.record);
      nameplates_.push_back(&own.nameplates);
      host.ticket = records_[own.record].filed;
    }
  }

  const Fleet& fleet() const { return fleet_; }
  const std::vector<FleetDesign>& designs() const { return designs_; }

  /// Finds what the hosts of a design are to be set beside. The group must outlive this.
  void addDesign(const DesignGroup& group) {
    if (group.variants.empty()) return;
    auto& design = designs_.emplace_back(FleetDesign{designNameOf(designs_.size()), {}});
    for (const auto& variant : group.variants)
      design.hosts.insert(design.hosts.end(), variant.hosts.begin(), variant.hosts.end());
    auto& trial = trials_.emplace_back(Trial{&group});
    if (group.baseline != nullptr) {
      const auto& expected = group.baseline->node;
      design.best = expected.isTemplate() ? fleet_.inventoryOf(group.variants.front()) : expected;
      return;
    }
    auto clustering = clusterAroundBest(group.variants, fleet_, diffOptionsFor(options_, true));
    design.best = std::move(clustering.reference);
    trial.inFleet.emplace(clustering.clusters);
  }

  /// It comes before the hosts are judged, since these count for their verdicts.
  void addJoint(JointFindings joint) {
    if (joint.findings.empty() && joint.gaps.empty()) return;
    applyPolicy(options_, joint);
    std::map<std::string_view, std::size_t> hostNamed;
    for (std::size_t host = 0; host < fleet_.hosts.size(); ++host) hostNamed[fleet_.hosts[host].name] = host;
    for (auto& [finding, hosts, place] : joint.findings) {
      bool isOfAnyHost = false;
      for (const auto& name : hosts) {
        const auto host = hostNamed.find(name);
        if (host == hostNamed.end()) continue;
        isOfAnyHost = true;
        jointOfHost_[host->second].findings.push_back(joint_.size());
        nameplates_[host->second]->addTo(finding, name);
      }
      if (!isOfAnyHost) assessor_.add({countsOf(std::span(&finding, 1)), {}}, {});
      joint_.push_back(
          {.diagnostic = std::move(finding), .hosts = std::move(hosts), .place = std::move(place)});
    }
    for (auto& gap : joint.gaps) {
      auto others = std::exchange(gap.hosts, {});
      const auto ofFleet = std::erase_if(others, [&](const std::string& name) {
        const auto host = hostNamed.find(name);
        if (host != hostNamed.end()) jointOfHost_[host->second].gaps.push_back(gap);
        return host != hostNamed.end();
      });
      if (ofFleet == 0 || !others.empty()) assessor_.add({{}, {gap}}, others);
    }
  }

  void judgeDesigns(bool hasExpectedNodes) {
    for (std::size_t design = 0; design < designs_.size(); ++design) {
      const auto& [group, inFleet] = trials_[design];
      if (inFleet && inFleet->hosts() == 1)
        assessor_.add(
            {{}, {{Gap::Kind::Unpaired, "its likeness to others", "no other host is of its design"}}},
            fleet_.namesOf(designs_[design].hosts));
      const auto first = outcomes_.size();
      judgeBeside(Standard(inFleet ? designs_[design].best : group->baseline->node, options_, inFleet),
                  group->variants, inFleet && hasExpectedNodes);
      for (auto& outcome : std::span(outcomes_).subspan(first)) outcome.design = design;
    }
  }

  FleetHealth finish(std::vector<std::string> expectedHosts) {
    assessor_.addUnreadable(fleet_.unreadable);
    assessor_.addAbsent(fleet_, std::move(expectedHosts));
    auto findings = shared_.finish(fleet_, nameplates_);
    std::ranges::move(joint_, std::back_inserter(findings));
    std::ranges::stable_sort(findings, {}, [](const FleetHealth::Shared& each) {
      return std::pair(-static_cast<int>(each.diagnostic.severity), each.hosts.size());
    });
    return {.findings = std::move(findings),
            .outcomes = std::move(outcomes_),
            .unreadable = fleet_.unreadable,
            .assessment = assessor_.finish(),
            .designs = std::move(designs_),
            .fleet = keptFleet_};
  }

 private:
  /// How the hosts of a design are judged.
  struct Trial {
    const DesignGroup* group;
    std::optional<Prevalence> inFleet{};  ///< nothing beside an expected node
  };

  /// A host's part in what was found of several.
  struct JointPart {
    std::vector<std::size_t> findings{};  ///< indices into `joint_`
    std::vector<Gap> gaps{};

    friend auto operator<=>(const JointPart&, const JointPart&) = default;
  };

  void judgeBeside(const Standard& standard, const std::vector<Variant>& variants, bool isUnexpected) {
    const auto check = [&](std::size_t index) {
      const auto node = fleet_.inventoryOf(variants[index]);
      auto report = checkHardware(node, &standard, options_);
      if (isUnexpected) reportUnexpectedDesign(node, options_, report);
      return report;
    };
    auto variant = variants.begin();
    mapInOrder(variants.size(), check, [&](const HealthReport& common) { addHosts(*variant++, common); });
  }

  void addHosts(const Variant& variant, const HealthReport& common) {
    HostGroups<Ticket, std::size_t> byRecord;
    for (const auto host : variant.hosts) byRecord.add(recordOfHost_[host], host);
    for (const auto& [record, hosts] : byRecord) {
      auto report = common;
      report.add(std::exchange(records_[*record].particulars, {}));
      shared_.add(report, hosts);
      HostGroups<JointPart, std::size_t> byPart;
      for (const auto host : hosts) {
        const auto part = jointOfHost_.find(host);
        byPart.add(part != jointOfHost_.end() ? part->second : JointPart(), host);
      }
      for (const auto& [part, alike] : byPart) addOutcome(report, *part, alike);
    }
  }

  void addOutcome(HealthReport report, const JointPart& part, const std::vector<std::size_t>& hosts) {
    for (const auto index : part.findings) report.diagnostics.push_back(joint_[index].diagnostic);
    report.gaps.insert(report.gaps.end(), part.gaps.begin(), part.gaps.end());
    if (std::ranges::any_of(part.gaps, &Gap::matters)) report.coverage = Coverage::Failed;
    auto& outcome = outcomes_.emplace_back(FleetHealth::Outcome{.summary = report.summary(),
                                                                .hosts = fleet_.namesOf(hosts),
                                                                .variant = fleet_.hosts[hosts.front()].ticket,
                                                                .costs = std::move(report.costs)});
    outcome.nameplates.reserve(hosts.size());
    for (const auto host : hosts) outcome.nameplates.push_back(*nameplates_[host]);
    assessor_.add(outcome.summary.assessment, outcome.hosts);
    outcome.summary.assessment.takeGaps();
  }

  const HealthOptions& options_;
  std::shared_ptr<Fleet> keptFleet_ = std::make_shared<Fleet>();
  Fleet& fleet_ = *keptFleet_;
  std::vector<FleetDesign> designs_;
  std::vector<Trial> trials_;  ///< for each design
  ParticularsChecker checker_;
  std::deque<ParticularsChecker::Record> records_;
  std::vector<const HostNameplates*> nameplates_;  ///< of each host
  std::vector<Ticket> recordOfHost_;
  SharedFindings shared_;
  std::vector<FleetHealth::Shared> joint_;
  std::map<std::size_t, JointPart> jointOfHost_;
  FleetAssessor assessor_;
  std::vector<FleetHealth::Outcome> outcomes_;
};

}  // namespace

FleetHealth checkHosts(NodeOrFleet& operand, const FleetCheck& check, Remarks& remarks) {
  FleetJudge judge(operand, check.options);
  const auto& fleet = judge.fleet();
  remarks.insert(remarks.end(), fleet.remarks.begin(), fleet.remarks.end());
  const auto groups = sortIntoDesigns(fleet, check.expectedNodes, diffOptionsFor(check.options, false));
  for (const auto& group : groups) judge.addDesign(group);
  judge.addJoint({findRepeatedAddresses(fleet.hosts)});
  for (const auto& outside : check.outsideJudges) judge.addJoint(outside(fleet, judge.designs()));
  judge.judgeDesigns(!check.expectedNodes.empty());
  return judge.finish(check.expectedHosts);
}

void reportUnexpectedDesign(const Inventory& node, const HealthOptions& options, HealthReport& report) {
  constexpr auto kRule = Rule::DiffersFromExpected;
  if (options.ignored.contains(kRule)) return;
  auto finding =
      findingOf(kRule, {}, Sentence("no expected node is of this design: {}", describeDesign(node)));
  finding.advise("give --expect once for each design").severity =
      options.raised.contains(kRule) ? Severity::Error : Severity::Warning;
  report.add({.diagnostics = {std::move(finding)}});
}

}  // namespace topo
