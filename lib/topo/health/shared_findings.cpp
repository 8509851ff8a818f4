#include "topo/health/shared_findings.hpp"

#include <algorithm>
#include <map>

namespace topo {

void SharedFindings::add(const HealthReport& report, const std::vector<std::size_t>& hosts) {
  std::map<Key, int> turns;
  const auto addAll = [&](const std::vector<Finding>& findings, const std::string& file) {
    for (const auto& finding : findings)
      add({file, finding.key(), turns[{file, finding.key()}]++}, finding, hosts);
  };
  addAll(report.diagnostics, "");
  for (const auto& file : report.files) addAll(file.diagnostics, file.source->name());
}

void SharedFindings::add(Key key, const Finding& finding, const std::vector<std::size_t>& hosts) {
  const auto index = byKey_.addAll(std::move(key), hosts);
  if (index == gathered_.size()) gathered_.push_back({finding});
  auto& [first, byShape, widened] = gathered_[index];
  // A note may name a host's own devices, so only those that hold on all the hosts stay.
  std::erase_if(first.notes,
                [&](const std::string& note) { return std::ranges::count(finding.notes, note) == 0; });
  const auto shape = byShape.addAll(finding.sentence.shape(), hosts);
  if (shape == widened.size()) widened.push_back(finding.sentence);
  widened[shape].widenTo(finding.sentence);
}

std::vector<FleetHealth::Shared> SharedFindings::finish(
    const Fleet& fleet, const std::vector<const HostNameplates*>& nameplates) {
  const auto namesOf = [&](std::vector<std::size_t> hosts) {
    std::ranges::sort(hosts);
    return fleet.namesOf(hosts);
  };
  std::vector<FleetHealth::Shared> all;
  for (std::size_t index = 0; index < gathered_.size(); ++index) {
    auto& gathered = gathered_[index];
    auto& shared = all.emplace_back(FleetHealth::Shared{std::move(gathered.first), byKey_[index].key->file,
                                                        namesOf(byKey_[index].hosts)});
    auto hosts = byKey_[index].hosts;
    std::ranges::sort(hosts);
    for (const auto host : hosts) nameplates[host]->addTo(shared.diagnostic, fleet.hosts[host].name);
    auto& wordings = shared.otherWordings;
    for (std::size_t shape = 0; shape < gathered.widened.size(); ++shape)
      wordings.push_back({std::move(gathered.widened[shape]), namesOf(gathered.byShape[shape].hosts)});
    std::ranges::stable_sort(wordings, std::greater(), [](const auto& each) { return each.hosts.size(); });
    shared.diagnostic.sentence = std::move(wordings.front().sentence);
    wordings.erase(wordings.begin());
  }
  return all;
}

}  // namespace topo
