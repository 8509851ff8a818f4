#include "topo/api/fleet_validation.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/fleet/particulars.hpp"
#include "topo/inventory/gaps.hpp"
#include "topo/loader/grammar.hpp"
#include "topo/loader/reading.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

class FleetValidator : public HostVisitor {
 public:
  FleetValidator(const std::vector<Input>& inputs, const ValidationOptions& options)
      : inputs_(inputs), options_(options) {
    for (const auto& input : inputs) {
      Findings saidLater;
      const auto parsed = input.parse(releaseOfFile(""), FileKind::Topology, saidLater);
      for (const auto* net : parsed.outline.all(Tag::Net)) statedGuids_.insert(readHex(net->text(Key::Guid)));
    }
  }

  Taken take(const OpenedNode& node) override {
    Remarks ignored;
    const auto machine = node.inventory(ignored, Listing::WithVirtualOnes);
    auto likeness = likenessOf(machine);
    if (const auto ticket = ticketOfLike(likeness, node.name())) return {*ticket, machine.name.value_or("")};
    auto options = options_;
    options.against = &machine;
    std::vector<FileReport> reports;
    for (const auto& input : inputs_) {
      // A source text is not for two threads at once.
      const Input own{std::make_shared<SourceText>(input.source->name(), std::string(input.source->text())),
                      input.form};
      std::ranges::move(validateInput(own, options), std::back_inserter(reports));
    }
    Outcomes outcomes{{}, gapsOfMachine(machine, options_)};
    std::ranges::transform(reports, std::back_inserter(outcomes.first), outcomeOf);
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = tickets_.try_emplace(std::move(outcomes), tickets_.size());
    if (isNew) records_.push_back({.gaps = entry->first.second});
    // The words may hold a host's own values, so whichever thread comes first, the same host's are kept.
    auto& kept = records_[entry->second];
    if (isNew || node.name() < kept.host) {
      kept.host = node.name();
      kept.reports = std::move(reports);
    }
    if (ticketOfLikeness_.size() < kMostRemembered)
      ticketOfLikeness_.emplace(std::move(likeness), entry->second);
    return {entry->second, machine.name.value_or("")};
  }

  /// One for each file and each way in which it fares, with its hosts. The hosts' gaps go to `assessor`.
  std::vector<FileReport> conclude(const HostList& list, FleetAssessor& assessor) const {
    HostGroups<std::uint32_t> byTicket;
    for (const auto& host : list.hosts) byTicket.add(host.ticket, host.name);
    HostGroups<std::pair<std::size_t, Outcome>> byOutcome;
    std::vector<FileReport> joined;
    for (std::size_t file = 0; !records_.empty() && file < records_.front().reports.size(); ++file) {
      for (const auto& [ticket, hosts] : byTicket) {
        const auto& report = records_[*ticket].reports[file];
        if (byOutcome.addAll({file, outcomeOf(report)}, hosts) == joined.size()) joined.push_back(report);
      }
    }
    for (std::size_t index = 0; index < joined.size(); ++index) joined[index].hosts = byOutcome[index].hosts;
    for (const auto& [ticket, hosts] : byTicket) {
      const auto& [host, reports, gaps] = records_[*ticket];
      FindingCounts counts;
      for (const auto& report : reports) {
        for (const auto& finding : report.diagnostics) counts.add(finding.severity);
      }
      assessor.add({counts, gaps}, hosts);
    }
    return joined;
  }

 private:
  using Outcome = std::tuple<std::string, LoadResult, std::vector<FindingKey>>;
  using Outcomes = std::pair<std::vector<Outcome>, std::vector<Gap>>;
  /// What a ticket stands for.
  struct Record {
    std::string host{};  ///< whose reports these are
    std::vector<FileReport> reports{};
    std::vector<Gap> gaps{};
  };

  /// Hosts that are equal in this fare alike: all but their particulars, their ports' names, and which of
  /// their ports have a GUID that a file states.
  using Likeness = std::pair<Inventory, std::vector<std::pair<std::string, std::optional<std::uint64_t>>>>;
  static constexpr std::size_t kMostRemembered = 256;

  Likeness likenessOf(const Inventory& machine) const {
    Likeness likeness{machine, {}};
    Particulars::takeFrom(likeness.first);
    for (const auto* ports : {&machine.ports, &machine.otherPorts}) {
      for (const auto& port : *ports)
        likeness.second.emplace_back(
            port.label, port.guid && statedGuids_.contains(*port.guid) ? port.guid : std::nullopt);
    }
    return likeness;
  }

  /// Nothing if this host must be judged, which it also must if its words are the ones to keep.
  std::optional<std::uint32_t> ticketOfLike(const Likeness& likeness, const std::string& host) {
    const std::lock_guard lock(mutex_);
    const auto like = ticketOfLikeness_.find(likeness);
    if (like == ticketOfLikeness_.end() || host < records_[like->second].host) return std::nullopt;
    return like->second;
  }

  static Outcome outcomeOf(const FileReport& report) {
    std::vector<FindingKey> keys;
    std::ranges::transform(report.diagnostics, std::back_inserter(keys), &Finding::key);
    return {report.library, report.verdict, std::move(keys)};
  }

  const std::vector<Input>& inputs_;
  const ValidationOptions& options_;
  std::set<std::uint64_t> statedGuids_;
  std::mutex mutex_;
  std::map<Likeness, std::uint32_t> ticketOfLikeness_;
  std::map<Outcomes, std::uint32_t> tickets_;
  std::vector<Record> records_;
};

}  // namespace

Tally validateAgainstFleet(const FilesToValidate& files, NodeOrFleet& fleet, const ValidationRun& run) {
  if (run.fix) throw Error("--fix repairs a file for one machine, so --against cannot be a fleet");
  Tally tally;
  const auto giveUpOn = [&](const std::string& name, const std::string& cause) {
    tally.addUnreadable(name, cause);
    run.remark({}, cause);
  };
  std::vector<Input> inputs;
  for (std::size_t index = 0; index < files.paths.size(); ++index) {
    try {
      Remarks remarks;
      if (auto input = readToValidate(files, index, remarks)) inputs.push_back(std::move(*input));
      run.remark(remarks, "");
    } catch (const Error& error) {
      giveUpOn(std::string(files.paths[index]), error.what());
    }
  }
  tally.files = inputs.size() + tally.unreadable.size();
  requireSomeFile(tally);
  FleetValidator validator(inputs, run.options);
  const auto hosts = fleet.readHosts(validator);
  run.remark(hosts.remarks, "");
  for (const auto& host : hosts.unreadable) giveUpOn(host.name, host.message());
  std::vector<Json> items;
  std::set<std::string> said;
  FleetAssessor assessor;
  for (const auto& report : validator.conclude(hosts, assessor)) {
    for (const auto& remark : report.remarks) {
      if (said.insert(remark).second) run.remark({remark}, "");
    }
    tally.add(report);
    auto rendered = run.format.report(report, run.style);
    run.write(rendered.text);
    std::ranges::move(rendered.items, std::back_inserter(items));
  }
  auto ofHosts = assessor.finish();
  for (const auto& gap : ofHosts.gaps()) {
    if (isSurprising(gap))
      run.remark({fmt::format("{}: {}", foldHosts(gap.hosts, kMostNamed), describe(gap))}, "");
  }
  tally.assessment.addGapsOf(std::move(ofHosts));
  run.write(run.format.closing(tally, std::move(items)));
  return tally;
}

}  // namespace topo
