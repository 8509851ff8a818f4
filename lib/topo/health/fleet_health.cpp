#include "topo/health/fleet_health.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "topo/base/parallel.hpp"
#include "topo/fleet/fleet_assessment.hpp"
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
    auto taken = catalogue_.file(std::move(inventory));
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

  void judge(const DesignGroup& design, bool isUnexpected) {
    const auto& variants = design.variants;
    if (design.baseline != nullptr)
      return judgeBeside(Standard(design.baseline->node, options_), variants, false);
    const auto clustering = clusterAroundBest(variants, fleet_, diffOptionsFor(options_, true));
    const Prevalence prevalence(clustering.clusters);
    if (prevalence.hosts() == 1)
      assessor_.add({{}, {{Gap::Kind::Unpaired, "its likeness to others", "no other host is of its design"}}},
                    fleet_.namesOf(variants.front().hosts));
    judgeBeside(Standard(clustering.reference, options_, prevalence), variants, isUnexpected);
  }

  FleetHealth finish(std::vector<std::string> expectedHosts) {
    assessor_.addUnreadable(fleet_.unreadable);
    assessor_.addAbsent(fleet_, std::move(expectedHosts));
    return {shared_.finish(fleet_, nameplates_), std::move(outcomes_), fleet_.unreadable, assessor_.finish()};
  }

 private:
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
      auto& outcome = outcomes_.emplace_back(FleetHealth::Outcome{report.summary(), fleet_.namesOf(hosts)});
      assessor_.add(outcome.summary.assessment, outcome.hosts);
      outcome.summary.assessment.takeGaps();
    }
  }

  const HealthOptions& options_;
  Fleet fleet_;
  ParticularsChecker checker_;
  std::deque<ParticularsChecker::Record> records_;
  std::vector<const HostNameplates*> nameplates_;  ///< of each host
  std::vector<Ticket> recordOfHost_;
  SharedFindings shared_;
  FleetAssessor assessor_;
  std::vector<FleetHealth::Outcome> outcomes_;
};

}  // namespace

FleetHealth checkHosts(NodeOrFleet& operand, const std::vector<Baseline>& expectedNodes,
                       std::vector<std::string> expectedHosts, const HealthOptions& options,
                       Remarks& remarks) {
  FleetJudge judge(operand, options);
  remarks.insert(remarks.end(), judge.fleet().remarks.begin(), judge.fleet().remarks.end());
  for (const auto& design : sortIntoDesigns(judge.fleet(), expectedNodes, diffOptionsFor(options, false)))
    judge.judge(design, !expectedNodes.empty());
  return judge.finish(std::move(expectedHosts));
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
