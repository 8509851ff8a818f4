// Writes what page.js lays out.

#include "topo/render/report/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report_page.hpp"
#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/network_views.hpp"
#include "topo/render/report/answer.hpp"
#include "topo/render/report/fault_scene.hpp"
#include "topo/render/svg.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

/// Of designs, and again of faulty hosts. page.html tells the reader so.
constexpr std::size_t kMostPictures = 24;
constexpr std::size_t kMostDetailsOfOneKind = 8;

std::string rangeText(const std::vector<std::string>& hosts) {
  return printable(foldHosts(hosts, kMostNamed));
}

double toTenths(double value) {
  return std::round(value * 10) / 10;
}

/// Adds the first few of many, and says where the others are.
void addSomeDetails(Json& details, const auto& items, const auto& textOf) {
  for (std::size_t i = 0; i < std::min(items.size(), kMostDetailsOfOneKind); ++i)
    details.push_back(printable(textOf(items[i])));
  if (items.size() > kMostDetailsOfOneKind)
    details.push_back(
        fmt::format("and {} more, which --format csv lists", items.size() - kMostDetailsOfOneKind));
}

Json pageItemOf(const FleetHealth::Shared& shared) {
  const auto& finding = shared.diagnostic;
  auto details = Json::array();
  if (!shared.file.empty())
    details.push_back(fmt::format("in {}:{}", printable(shared.file), finding.position.line));
  addSomeDetails(details, shared.otherWordings, [](const FleetHealth::Wording& other) {
    return fmt::format("on {}: {}", foldHosts(other.hosts, kMostNamed), other.sentence.text());
  });
  for (const auto& note : finding.notes) details.push_back(printable(note));
  addSomeDetails(details, finding.nameplates, [](const Nameplate& plate) { return describe(plate); });
  const auto& rule = infoOf(finding.rule);
  return {{"severity", nameOf(finding.severity)},
          {"range", rangeText(shared.hosts) + printable(shared.place)},
          {"message", printable(finding.message())},
          {"rule", rule.name},
          {"advice", finding.fix.empty() && finding.severity != Severity::Note ? std::string(rule.cure)
                                                                               : printable(finding.fix)},
          {"details", std::move(details)}};
}

class ReportPage {
 public:
  ReportPage(const FleetHealth& health, const OutsideReports& outside)
      : health_(health), outside_(outside), rows_(hostRowsOf(health)) {
    for (const auto& row : rows_) {
      if (row.outcome != nullptr) shareLeft_[row.name] = shareLeftOn(*row.outcome);
    }
    if (!outside.runs) return;
    for (const auto& [name, peak, usual] : outside.runs->slowHosts) {
      auto& left = shareLeft_.try_emplace(name, 1).first->second;
      left = std::min(left, peak / usual);
    }
  }

  std::string contents(bool isStrict) {
    Json data{{"answer", answer(isStrict)}, {"states", states()},     {"costs", costs()},
              {"unchecked", unchecked()},   {"findings", findings()}, {"designs", designs()},
              {"faults", faults()},         {"wiring", wiring()},     {"runs", runs()}};
    addHosts(data);
    std::string out = pictures_ + R"(<script type="application/json" id="report">)";
    // Nothing in it can then end the element, or start a comment.
    for (const char c : jsonText(data, -1)) c == '<' ? out.append("\\u003c") : out.append(1, c);
    return out + "</script>\n";
  }

 private:
  Json answer(bool isStrict) const {
    constexpr std::size_t kLongestRange = 80;
    std::vector<std::string> names;
    names.reserve(rows_.size());
    for (const auto& row : rows_) names.push_back(row.name);
    const auto range = rangeText(names);
    const auto [state, headline, reason] = acceptanceOf(health_, rows_, outside_, isStrict);
    return {{"state", kHostStates.at(static_cast<std::size_t>(state)).style},
            {"subject", fmt::format("Can we accept {}?",
                                    range.empty() || range.size() > kLongestRange ? "this cluster" : range)},
            {"headline", headline},
            {"reason", reason}};
  }

  Json states() const {
    std::array<std::size_t, kHostStates.size()> counts{};
    for (const auto& row : rows_) ++counts.at(static_cast<std::size_t>(stateOf(row)));
    auto all = Json::array();
    for (const auto& [style, words] : kHostStates)
      all.push_back({{"name", style}, {"words", words}, {"count", counts.at(all.size())}});
    return all;
  }

  Json costs() const {
    auto all = Json::array();
    for (const auto& [hosts, text, shareLeft] : costLinesOf(health_, outside_)) {
      all.push_back({{"range", rangeText(hosts)}, {"text", text}});
      if (shareLeft) all.back()["left"] = toTenths(100 * *shareLeft) / 100;
    }
    return all;
  }

  Json unchecked() const {
    auto all = Json::array();
    for (const auto& gap : uncheckedPartsOf(health_, outside_)) {
      const bool isOfAll = gap.hosts.size() == rows_.size();
      all.push_back({{"range", isOfAll ? "" : rangeText(gap.hosts)},
                     {"text", printable(fmt::format("{}: {}", gap.what, gap.why))},
                     {"matters", gap.matters}});
    }
    return all;
  }

  double leastShareLeftOn(const std::vector<std::string>& hosts) const {
    double least = 1;
    for (const auto& host : hosts) {
      if (const auto found = shareLeft_.find(host); found != shareLeft_.end())
        least = std::min(least, found->second);
    }
    return least;
  }

  /// By severity, and then by what their hosts lose. Wrong results are worth nothing. Gaps have a list of
  /// their own.
  Json findings() const {
    std::multimap<std::pair<int, double>, const FleetHealth::Shared*> ordered;
    for (const auto& shared : health_.findings) {
      const auto& finding = shared.diagnostic;
      const double left = finding.rule == Rule::JobWrongResults ? 0 : leastShareLeftOn(shared.hosts);
      if (finding.rule != Rule::NotChecked || finding.severity == Severity::Error)
        ordered.emplace(std::pair(-static_cast<int>(finding.severity), left), &shared);
    }
    auto all = Json::array();
    for (const auto& [rank, shared] : ordered) all.push_back(pageItemOf(*shared));
    return all;
  }

  std::size_t addPicture(const std::string& svg) {
    pictures_ += fmt::format("<template id=\"picture-{}\">{}</template>\n", pictureCount_, svg);
    return pictureCount_++;
  }

  Json figureOf(Scene scene, const std::vector<std::string>& hosts, const std::string& text) {
    scene.title.clear();
    return {
        {"range", rangeText(hosts)}, {"text", printable(text)}, {"picture", addPicture(renderSvg(scene))}};
  }

  Json designs() {
    auto all = Json::array();
    for (const auto& [name, best, hosts] : health_.designs) {
      if (all.size() == kMostPictures) break;
      all.push_back(figureOf(
          sceneOf(best), health_.fleet->namesOf(hosts),
          fmt::format("design {}, {}: {}", name, counted(hosts.size(), "host"), describeDesign(best))));
    }
    return all;
  }

  /// A picture for the hosts that have the same hardware and findings, the worst first.
  Json faults() {
    HostGroups<std::pair<Ticket, std::vector<const Finding*>>, const HostRow*> alike;
    for (const auto& row : rows_) {
      std::vector<const Finding*> own;
      own.reserve(row.findings.size());
      for (const auto& each : row.findings) own.push_back(each.finding);
      if (row.outcome != nullptr && !own.empty())
        alike.add({health_.fleet->catalogue.variantOf(row.outcome->variant), std::move(own)}, &row);
    }
    std::vector ordered(alike.begin(), alike.end());
    std::ranges::stable_sort(ordered, {}, [&](const auto& group) {
      return std::pair(stateOf(*group.hosts.front()), shareLeft_.at(group.hosts.front()->name));
    });
    auto all = Json::array();
    for (const auto& [key, rows] : ordered) {
      if (all.size() == kMostPictures) break;
      const auto& first = *rows.front();
      const auto node = health_.fleet->catalogue.common(key->first);
      auto scene = sceneWithFaults(node, key->second, health_.designs[first.outcome->design].best);
      if (!scene) continue;
      std::vector<std::string> names;
      for (const auto* row : rows) names.push_back(row->name);
      const auto others = first.findings.size() - 1;
      all.push_back(figureOf(std::move(*scene), names,
                             first.findings.front().sentence->text() +
                                 (others > 0 ? fmt::format(" (and {} more)", others) : "")));
    }
    return all;
  }

  Json wiring() {
    if (!outside_.network) return nullptr;
    auto facts = Json::array();
    for (const auto& [label, text] : factsOf(*outside_.network))
      facts.push_back(Json::array({label, printable(text)}));
    return {{"facts", std::move(facts)}, {"picture", addPicture(renderNetworkGrid(*outside_.network))}};
  }

  static std::string plannedText(const FleetRuns::Series& series) {
    if (!series.model) return "no plan";
    const auto planned = series.model->gigabytes;
    return fmt::format("{}{} ({:.0f}% reached)", series.model->isCertain ? "" : "perhaps ",
                       formatNumber(toTenths(planned)), planned > 0 ? 100 * series.usual / planned : 100);
  }

  Json runs() const {
    auto all = Json::array();
    for (const auto& series : outside_.runs ? outside_.runs->series : std::vector<FleetRuns::Series>()) {
      std::set<double> peaks;
      for (const auto peak : series.peaks) peaks.insert(toTenths(peak));
      const auto test = series.collective.empty() ? "a test" : printable(series.collective);
      all.push_back(
          {{"test", series.hostsPerRun > 0
                        ? fmt::format("{} on {}", test, counted(series.hostsPerRun, "host"))
                        : test},
           {"design",
            series.designs.empty() ? "unknown" : fmt::format("{}", fmt::join(series.designs, " with "))},
           {"count", series.peaks.size()},
           {"peaks", peaks},
           {"usual", toTenths(series.usual)},
           {"plan", series.model ? Json(toTenths(series.model->gigabytes)) : Json()},
           {"planned", plannedText(series)}});
    }
    return all;
  }

  /// What hosts have in common is stored once, as a kind.
  void addHosts(Json& data) const {
    using Kind = std::tuple<HostState, const FleetDesign*, std::vector<HostRow::OwnFinding>, std::string>;
    std::map<Kind, std::size_t> indexOfKind;
    auto kinds = Json::array();
    auto hosts = Json::array();
    for (const auto& row : rows_) {
      const auto* design = row.outcome != nullptr ? &health_.designs[row.outcome->design] : nullptr;
      const auto [kind, isNew] =
          indexOfKind.try_emplace({stateOf(row), design, row.findings, row.whyUnread}, kinds.size());
      if (isNew) {
        auto texts = row.findingTexts();
        for (auto& text : texts) text = printable(text);
        kinds.push_back({{"state", stateOf(row)},
                         {"design", design != nullptr ? design->name : ""},
                         {"findings", texts}});
      }
      hosts.push_back(Json::array({printable(row.name), kind->second,
                                   row.nameplates != nullptr ? printable(row.nameplates->serial) : ""}));
      if (!outside_.runs) continue;
      const auto& peaks = outside_.runs->peakOfHost;
      if (const auto peak = peaks.find(row.name); peak != peaks.end())
        hosts.back().push_back(toTenths(peak->second));
    }
    data["kinds"] = std::move(kinds);
    data["hosts"] = std::move(hosts);
  }

  const FleetHealth& health_;
  const OutsideReports& outside_;
  std::vector<HostRow> rows_;
  std::map<std::string_view, double> shareLeft_;  ///< of a job's bandwidth, by host
  std::string pictures_;
  std::size_t pictureCount_ = 0;
};

}  // namespace

std::string renderReportPage(const FleetHealth& health, const OutsideReports& outside, bool isStrict,
                             std::string_view plainText) {
  constexpr std::string_view kPlace = "<!-- contents -->";
  std::string contents = "<noscript><p>The full report needs JavaScript. This is its text.</p><pre>";
  appendXmlText(contents, plainText);
  contents += "</pre></noscript>\n" + ReportPage(health, outside).contents(isStrict);
  std::string page(kReportPage);
  return page.replace(page.find(kPlace), kPlace.size(), contents);
}

}  // namespace topo
