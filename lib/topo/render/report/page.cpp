// Writes what page.js lays out.

#include "topo/render/report/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report_page.hpp"
#include "topo/base/file.hpp"
#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/render/network_views.hpp"
#include "topo/render/report/answer.hpp"
#include "topo/render/report/fault_scene.hpp"
#include "topo/render/report/unchecked.hpp"
#include "topo/render/report/work_list.hpp"
#include "topo/render/svg.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

/// Of designs, and again of faulty hosts. page.html tells the reader so.
constexpr std::size_t kMostPictures = 24;

double toTenths(double value) {
  return std::round(value * 10) / 10;
}

std::string rangeOfRows(const std::vector<HostRow>& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.push_back(row.name);
  return rangeText(names);
}

class ReportPage {
 public:
  ReportPage(const FleetHealth& health, const HealthViewing& viewing)
      : health_(health),
        viewing_(viewing),
        outside_(viewing.outside),
        rows_(hostRowsOf(health)),
        costs_(costLinesOf(health, outside_)) {}

  std::string contents() {
    Json data{{"answer", answer()},
              {"states", states()},
              {"costs", costs()},
              {"unchecked", unchecked()},
              {"work", workListOf(health_, costs_)},
              {"notes", noteListOf(health_)},
              {"designs", designs()},
              {"faults", faults()},
              {"wiring", wiring()},
              {"runs", runs()}};
    addHosts(data);
    std::string out = pictures_ + R"(<script type="application/json" id="report">)";
    // Nothing in it can then end the element, or start a comment.
    for (const char c : jsonText(data, -1)) c == '<' ? out.append("\\u003c") : out.append(1, c);
    return out + "</script>\n";
  }

 private:
  Json answer() const {
    constexpr std::size_t kLongestRange = 80;
    const auto [state, headline, reason] = acceptanceOf(health_, rows_, viewing_);
    return {
        {"state", kHostStates.at(static_cast<std::size_t>(state)).style},
        {"subject", fmt::format("Can we accept {}?",
                                range_.empty() || range_.size() > kLongestRange ? "this cluster" : range_)},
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
    for (const auto& [hosts, text, shareLost] : costs_) {
      all.push_back({{"range", rangeText(hosts)}, {"text", text}});
      if (shareLost) all.back()["percent"] = toTenths(100 * *shareLost);
    }
    return all;
  }

  Json unchecked() const {
    auto all = Json::array();
    for (const auto& gap : uncheckedPartsOf(health_, viewing_)) {
      const auto range = rangeText(gap.hosts);
      all.push_back({{"range", range == range_ ? "" : range},
                     {"text", printable(fmt::format("{}: {}", gap.what, gap.why))},
                     {"matters", gap.matters}});
    }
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
    for (const auto& design : health_.designs) {
      if (all.size() == kMostPictures) break;
      all.push_back(figureOf(sceneOf(design.best), health_.fleet->namesOf(design.hosts),
                             fmt::format("design {}, {}: {}", design.name,
                                         counted(design.hosts.size(), "host"), describe(design))));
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
    std::ranges::stable_sort(ordered, {}, [](const auto& group) { return stateOf(*group.hosts.front()); });
    auto all = Json::array();
    for (const auto& [key, rows] : ordered) {
      if (all.size() == kMostPictures) break;
      const auto& first = *rows.front();
      const auto node = health_.fleet->catalogue.common(key->first);
      auto scene = sceneWithFaults(first, node);
      if (!scene) continue;
      std::vector<std::string> names;
      names.reserve(rows.size());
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
    return fmt::format("{} ({:.0f}% reached{})", formatNumber(toTenths(planned)),
                       planned > 0 ? 100 * series.usual / planned : 100,
                       series.model->isCertain ? "" : "; uncertain");
  }

  static std::string testText(const FleetRuns::Series& series) {
    const auto place = series.ranks == 0 ? ""
                                         : fmt::format(", {} on {}", counted(series.ranks, "rank"),
                                                       counted(series.hostsPerRun, "host"));
    return fmt::format("{} up to {} MiB{}",
                       series.collective.empty() ? "a test" : printable(series.collective),
                       formatNumber(static_cast<double>(series.mostBytes) / kMebibyte), place);
  }

  Json runs() const {
    auto all = Json::array();
    if (!outside_.runs) return all;
    for (const auto& series : outside_.runs->series) {
      std::set<double> peaks;
      for (const auto peak : series.peaks) peaks.insert(toTenths(peak));
      all.push_back(
          {{"test", testText(series)},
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

  /// What hosts have in common is stored once, as a kind. A host's serial number comes before those of its
  /// faulty devices.
  void addHosts(Json& data) const {
    constexpr std::size_t kMostSerials = 4;
    using Kind = std::tuple<HostState, const FleetDesign*, std::vector<HostRow::OwnFinding>, std::string>;
    std::map<Kind, std::size_t> indexOfKind;
    auto kinds = Json::array();
    auto hosts = Json::array();
    for (const auto& row : rows_) {
      const auto* design = row.design;
      const auto [kind, isNew] =
          indexOfKind.try_emplace({stateOf(row), design, row.findings, row.whyUnread}, kinds.size());
      if (isNew) {
        auto texts = row.findingTexts();
        for (auto& text : texts) text = printable(text);
        kinds.push_back({{"state", stateOf(row)},
                         {"design", design != nullptr ? design->name : ""},
                         {"findings", texts}});
      }
      auto serials = Json::array({row.nameplates != nullptr ? printable(row.nameplates->serial) : ""});
      for (const auto& device : row.faultyDevices()) {
        if (!device.serial.empty() && serials.size() <= kMostSerials)
          serials.push_back(printable(device.serial));
      }
      hosts.push_back(Json::array({printable(row.name), kind->second, std::move(serials)}));
      if (!outside_.runs) continue;
      const auto& peaks = outside_.runs->peakOfHost;
      if (const auto peak = peaks.find(row.name); peak != peaks.end())
        hosts.back().push_back(toTenths(peak->second));
    }
    data["kinds"] = std::move(kinds);
    data["hosts"] = std::move(hosts);
  }

  const FleetHealth& health_;
  const HealthViewing& viewing_;
  const OutsideReports& outside_;
  std::vector<HostRow> rows_;
  std::vector<CostLine> costs_;
  std::string range_ = rangeOfRows(rows_);
  std::string pictures_;
  std::size_t pictureCount_ = 0;
};

}  // namespace

std::string renderReportPage(const FleetHealth& health, const HealthViewing& viewing,
                             std::string_view plainText) {
  constexpr std::string_view kPlace = "<!-- contents -->";
  std::string contents = "<noscript><p>The full report needs JavaScript. This is its text.</p><pre>";
  appendXmlText(contents, plainText);
  contents += "</pre></noscript>\n" + ReportPage(health, viewing).contents();
  std::string page(kReportPage);
  return page.replace(page.find(kPlace), kPlace.size(), contents);
}

}  // namespace topo
