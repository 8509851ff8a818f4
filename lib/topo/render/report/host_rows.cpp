#include "topo/render/report/host_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/host_lists.hpp"

namespace topo {

std::string HostRow::OwnFinding::text() const {
  return fmt::format("{} [{}]", sentence->text(), infoOf(finding->rule).name);
}

Verdict HostRow::verdict() const {
  return outcome != nullptr ? outcome->summary.assessment.verdict() : Verdict::Undecided;
}

std::vector<std::string> HostRow::findingTexts() const {
  std::vector<std::string> texts;
  if (outcome == nullptr) texts.push_back(whyUnread);
  for (const auto& finding : findings) texts.push_back(finding.text());
  return texts;
}

std::vector<HostRow::FaultyDevice> HostRow::faultyDevices() const {
  std::vector<FaultyDevice> devices;
  const auto add = [&](FaultyDevice device) {
    if (std::ranges::count(devices, device.id, &FaultyDevice::id) == 0) devices.push_back(std::move(device));
  };
  for (const auto& [finding, sentence] : findings) {
    if (outcome == nullptr || !finding->device) continue;
    auto ids = finding->otherDevices;
    ids.insert(ids.begin(), *finding->device);
    for (const auto id : ids) {
      auto plate = nameplates->plateFor(*finding, id, name);
      add({id, finding, std::move(plate.slot), std::move(plate.serial)});
    }
    const auto* lost =
        finding->kind == DifferenceKind::Missing ? design->best.deviceAt(finding->device) : nullptr;
    if (lost == nullptr || lost->kind != DeviceKind::Switch) continue;
    for (const auto& behind : design->best.branchOf(*lost)) {
      if (behind.id && behind.isPhysical()) add({*behind.id, finding, behind.slot.value_or(""), ""});
    }
  }
  return devices;
}

std::string rangeText(const std::vector<std::string>& hosts) {
  return printable(foldHosts(hosts, kMostNamed));
}

std::string describe(const FleetDesign& design) {
  const auto gpus = design.best.accelerators();
  const auto model = gpus.empty() ? std::nullopt : gpus.front()->model;
  return (model ? *model + ", " : "") + describeDesign(design.best);
}

std::vector<HostRow> hostRowsOf(const FleetHealth& health) {
  std::vector<HostRow> rows;
  for (const auto& outcome : health.outcomes) {
    for (std::size_t host = 0; host < outcome.hosts.size(); ++host)
      rows.push_back(
          {outcome.hosts[host], &outcome, &health.designs[outcome.design], &outcome.nameplates[host]});
  }
  for (const auto& host : health.unreadable)
    rows.push_back({.name = host.name, .whyUnread = "unreadable: " + host.cause});
  for (const auto& host : hostsWith(Gap::Kind::Silent, health.assessment))
    rows.push_back({.name = host, .whyUnread = "did not answer"});
  std::ranges::stable_sort(rows, naturalLess, &HostRow::name);

  std::unordered_map<std::string_view, HostRow*> rowNamed;
  for (auto& row : rows) rowNamed.emplace(row.name, &row);
  for (const auto& shared : health.findings) {
    const auto& finding = shared.diagnostic;
    if (finding.severity == Severity::Note) continue;
    std::unordered_map<std::string_view, const Sentence*> ownWords;
    for (const auto& wording : shared.otherWordings) {
      for (const auto& host : wording.hosts) ownWords.emplace(host, &wording.sentence);
    }
    for (const auto& host : shared.hosts) {
      const auto row = rowNamed.find(host);
      const auto own = ownWords.find(host);
      if (row != rowNamed.end())
        row->second->findings.push_back({&finding, own != ownWords.end() ? own->second : &finding.sentence});
    }
  }
  return rows;
}

}  // namespace topo
