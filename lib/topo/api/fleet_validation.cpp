#include "topo/api/fleet_validation.hpp"

#include <algorithm>
#include <mutex>

namespace topo {
namespace {

class FleetValidator : public HostVisitor {
 public:
  FleetValidator(const std::vector<Input>& inputs, const ValidationOptions& options)
      : inputs_(inputs), options_(options) {}

  Taken take(const OpenedNode& node) override {
    Remarks ignored;
    const auto machine = node.inventory(ignored, Listing::WithVirtualOnes);
    auto options = options_;
    options.against = &machine;
    std::vector<FileReport> reports;
    for (const auto& input : inputs_) {
      // A source text is not for two threads at once.
      const Input own{std::make_shared<SourceText>(input.source->name(), std::string(input.source->text())),
                      input.form};
      std::ranges::move(validateInput(own, options), std::back_inserter(reports));
    }
    std::vector<Outcome> outcomes;
    std::ranges::transform(reports, std::back_inserter(outcomes), outcomeOf);
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = tickets_.try_emplace(std::move(outcomes), tickets_.size());
    if (isNew) reports_.emplace_back();
    // The words may hold a host's own values, so whichever thread comes first, the same host's are kept.
    auto& kept = reports_[entry->second];
    if (isNew || node.name() < kept.first) kept = {node.name(), std::move(reports)};
    return {entry->second, machine.name.value_or("")};
  }

  /// One for each file and each way in which it fares, with its hosts.
  std::vector<FileReport> conclude(const HostList& list) const {
    std::map<std::uint32_t, std::vector<std::string>> hostsOfTicket;
    std::vector<std::uint32_t> tickets;
    for (const auto& host : list.hosts) {
      if (!hostsOfTicket.contains(host.ticket)) tickets.push_back(host.ticket);
      hostsOfTicket[host.ticket].push_back(host.name);
    }
    std::vector<FileReport> joined;
    std::map<std::pair<std::size_t, Outcome>, std::size_t> places;
    for (std::size_t file = 0; !reports_.empty() && file < reports_.front().second.size(); ++file) {
      for (const auto ticket : tickets) {
        const auto& report = reports_[ticket].second[file];
        const auto [place, isNew] = places.try_emplace({file, outcomeOf(report)}, joined.size());
        if (isNew) joined.push_back(report);
        std::ranges::copy(hostsOfTicket[ticket], std::back_inserter(joined[place->second].hosts));
      }
    }
    return joined;
  }

 private:
  using Outcome = std::tuple<std::string, LoadResult,
                             std::vector<std::tuple<Rule, std::uint32_t, Severity, std::optional<BusId>>>>;

  static Outcome outcomeOf(const FileReport& report) {
    Outcome outcome{report.library, report.verdict, {}};
    for (const auto& finding : report.diagnostics)
      std::get<2>(outcome).emplace_back(finding.rule, finding.span.offset, finding.severity, finding.device);
    return outcome;
  }

  const std::vector<Input>& inputs_;
  const ValidationOptions& options_;
  std::mutex mutex_;
  std::map<std::vector<Outcome>, std::uint32_t> tickets_;
  std::vector<std::pair<std::string, std::vector<FileReport>>>
      reports_;  ///< by ticket, with the host that they are of
};

}  // namespace

Tally validateAgainstFleet(const FilesToValidate& files, NodeOrFleet& fleet, const ValidationRun& run) {
  if (run.fix) throw Error("--fix repairs a file for one machine, so --against cannot be a fleet");
  Tally tally;
  const auto giveUpOn = [&](const std::string& name, const std::string& cause) {
    tally.unreadable.push_back({name, cause});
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
  for (const auto& report : validator.conclude(hosts)) {
    for (const auto& remark : report.remarks) {
      if (said.insert(remark).second) run.remark({remark}, "");
    }
    tally.add(report);
    auto rendered = run.format.report(report, run.style);
    run.write(rendered.text);
    std::ranges::move(rendered.items, std::back_inserter(items));
  }
  run.write(run.format.closing(tally, std::move(items)));
  return tally;
}

}  // namespace topo
