#include "topo/render/report/host_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"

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

std::vector<HostRow> hostRowsOf(const FleetHealth& health) {
  std::vector<HostRow> rows;
  for (const auto& outcome : health.outcomes) {
    for (std::size_t host = 0; host < outcome.hosts.size(); ++host)
      rows.push_back({outcome.hosts[host], &outcome, &outcome.nameplates[host]});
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
