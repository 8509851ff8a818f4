#include "topo/render/fleet_views.hpp"

#include <array>

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/diff/host_range.hpp"
#include "topo/diff/wording.hpp"
#include "topo/render/difference_json.hpp"

namespace topo {
namespace {

// The text report stays short whatever the fleet; JSON has everything.
constexpr std::size_t kMostGroups = 20;
constexpr std::size_t kMostPerGroup = 10;
constexpr std::size_t kMostConsequences = 8;

/// Renders at most `most` items, and counts the rest.
template <class Items, class Render>
std::string firstFew(const Items& items, std::size_t most, std::string_view indent, std::string_view noun,
                     Render render) {
  std::string out;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) out += render(items[i]);
  if (items.size() > most)
    out += fmt::format("{}and {}; --format json lists all\n", indent,
                       counted(items.size() - most, fmt::format("more {}", noun)));
  return out;
}

std::string differenceText(const Difference& difference, std::string_view prefix, const Style& style) {
  return fmt::format("  {}{} {}\n", prefix, printable(messageOf(difference)),
                     style(Ink::Dim, fmt::format("[{}]", nameOf(difference.kind)))) +
         firstFew(consequencesOf(difference), kMostConsequences, "      ", "consequence",
                  [](const auto& text) { return fmt::format("    = {}\n", printable(text)); });
}

std::string groupBody(const HostGroup& group, std::size_t most, const Style& style) {
  std::string out =
      group.byStructure ? "  the bus ids do not line up, so devices were matched by structure\n" : "";
  out += firstFew(group.differences, most, "  ", "difference",
                  [&](const auto& each) { return differenceText(each, "", style); });
  return out + firstFew(group.notes, kMostPerGroup / 2, "  ", "note", [&](const auto& note) {
           constexpr std::size_t kMostNamed = 32;
           const auto hosts =
               note.hosts.size() > kMostNamed ? counted(note.hosts.size(), "host") : foldHosts(note.hosts);
           return differenceText(note.difference, fmt::format("{} {}: ", style(Ink::Cyan, "note:"), hosts),
                                 style);
         });
}

std::string fleetAsText(const FleetReport& report, const Style& style) {
  std::string out;
  std::size_t compared = 0;
  for (const auto& group : report.groups) compared += group.hosts.size();
  if (!report.groups.empty()) {
    const auto& reference = report.groups.front();
    const auto role = report.baseline ? "the same as " + printable(*report.baseline) : "the reference";
    out = reference.hosts.empty() ? fmt::format("no host is {}\n", role)
                                  : fmt::format("{}: {}, {}\n", style(Ink::Green, foldHosts(reference.hosts)),
                                                counted(reference.hosts.size(), "host"), role);
    out += groupBody(reference, 0, style);
    const auto others = std::span(report.groups).subspan(1);
    out += firstFew(others, kMostGroups, "\n", "group", [&](const HostGroup& group) {
      return fmt::format("\n{}: {}\n{}", style(Ink::Red, foldHosts(group.hosts)),
                         counted(group.hosts.size(), "host"),
                         groupBody(group, others.size() == 1 ? 10 * kMostPerGroup : kMostPerGroup, style));
    });
  }
  out += renderAbsentHosts(report, style);
  const auto outliers = report.groups.empty() ? 0 : compared - report.groups.front().hosts.size();
  return out + fmt::format(
                   "\n{} compared: {}{}{}\n", counted(compared, "host"),
                   outliers == 0 ? "no hardware difference"
                                 : fmt::format("{} {}", outliers, outliers == 1 ? "differs" : "differ"),
                   report.unreadable.empty() ? "" : fmt::format("; {} unreadable", report.unreadable.size()),
                   report.silent.empty() ? "" : fmt::format("; {} did not answer", report.silent.size()));
}

Json jsonOfGroup(const HostGroup& group) {
  Json out{{"hosts", group.hosts},
           {"range", foldHosts(group.hosts)},
           {"matched_by", group.byStructure ? "structure" : "busid"},
           {"differences", Json::array()},
           {"notes", Json::array()}};
  for (const auto& difference : group.differences) out["differences"].push_back(jsonOf(difference));
  for (const auto& note : group.notes)
    out["notes"].emplace_back(jsonOf(note.difference))["hosts"] = note.hosts;
  return out;
}

std::string fleetAsJson(const FleetReport& report, const Style& /*style*/) {
  auto groups = Json::array();
  for (const auto& group : report.groups) groups.push_back(jsonOfGroup(group));
  auto names = Json::array();
  auto causes = Json::array();
  for (const auto& host : report.unreadable) {
    names.push_back(host.name);
    causes.push_back({{"host", host.name}, {"message", host.cause}});
  }
  return jsonText({{"schema", kJsonSchema},
                   {"baseline", orNull(report.baseline)},
                   {"groups", std::move(groups)},
                   {"unreadable", std::move(names)},
                   {"causes", std::move(causes)},
                   {"silent", report.silent}}) +
         '\n';
}

std::string fleetAsHosts(const FleetReport& report, const Style& /*style*/) {
  std::vector<std::string> outliers;
  for (std::size_t i = 1; i < report.groups.size(); ++i)
    outliers.insert(outliers.end(), report.groups[i].hosts.begin(), report.groups[i].hosts.end());
  return outliers.empty() ? "" : foldHosts(outliers) + '\n';
}

constexpr auto kFleetViews = std::to_array<FleetView>({
    {"text", fleetAsText, true},
    {"json", fleetAsJson, true},
    {"hosts", fleetAsHosts, false},
});

}  // namespace

std::span<const FleetView> allFleetViews() {
  return kFleetViews;
}

std::string renderAbsentHosts(const FleetReport& report, const Style& style) {
  std::string out;
  if (!report.unreadable.empty()) {
    std::vector<std::string> names;
    names.reserve(report.unreadable.size());
    for (const auto& host : report.unreadable) names.push_back(host.name);
    out += fmt::format("\n{}: unreadable\n", style(Ink::Yellow, foldHosts(names)));
    out += firstFew(report.unreadable, kMostPerGroup, "  ", "host", [](const auto& host) {
      return fmt::format(
          "  {}\n", printable(contains(host.cause, host.name) ? host.cause : host.name + ": " + host.cause));
    });
  }
  if (!report.silent.empty())
    out += fmt::format("\n{}: did not answer\n", style(Ink::Yellow, foldHosts(report.silent)));
  return out;
}

}  // namespace topo
