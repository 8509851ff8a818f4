#include "topo/render/fleet_views.hpp"

#include <array>

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/difference.hpp"
#include "topo/diff/wording.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

struct ComparedAsJson {
  template <class Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
  Json operator()(std::monostate /*absent*/) const { return nullptr; }
  Json operator()(const PcieLink& link) const {
    return {{"generation", orNull(link.generation)}, {"lanes", orNull(link.lanes)}};
  }
  Json operator()(const CpuSet& cpus) const { return cpus.empty() ? "" : cpus.list(); }
  Json operator()(const CpuModel& cpu) const {
    return {{"arch", orNull(cpu.arch)},
            {"vendor", orNull(cpu.vendor)},
            {"family", orNull(cpu.family)},
            {"model", orNull(cpu.model)}};
  }
  Json operator()(const Parts& parts) const {
    auto ids = Json::array();
    for (const auto& part : parts) ids.push_back(part.id);
    return ids;
  }
  Json operator()(const Place& place) const {
    auto out = Json::object();
    if (place.address) out["busid"] = *place.address;
    if (place.under) out["parent"] = place.under->kind == Part::Kind::Device ? Json(place.under->id) : Json();
    if (place.numaNode) out["numa"] = *place.numaNode >= 0 ? Json(*place.numaNode) : Json();
    return out;
  }
  Json operator()(const Wear& wear) const { return wear.count; }
  Json operator()(const LinkCounts& links) const {
    auto out = Json::object();
    for (const auto& [end, count] : links.byFarEnd) out[end.id] = count;
    return out;
  }
};

Json jsonOfDifference(const Difference& difference) {
  Json out{{"kind", nameOf(difference.kind)}, {"subject", difference.subject.id}};
  if (difference.device) out["device"] = difference.device->str();
  out["host"] = difference.subject.host;
  out["before"] = std::visit(ComparedAsJson{}, difference.before);
  out["after"] = std::visit(ComparedAsJson{}, difference.after);
  if (!difference.alike.empty()) out["alike"] = ComparedAsJson{}(difference.alike);
  constexpr std::array<std::string_view, 4> kDirections{"other", "worse", "better", "newer"};
  out["direction"] = kDirections.at(static_cast<std::size_t>(difference.direction));
  out["message"] = messageOf(difference);
  out["consequences"] = consequencesOf(difference);
  return out;
}

constexpr std::size_t kMostConsequences = 8;

std::string differenceText(const Difference& difference, std::string_view prefix, const Style& style) {
  return fmt::format("  {}{} {}\n", prefix, printable(messageOf(difference)),
                     style(Ink::Dim, fmt::format("[{}]", nameOf(difference.kind)))) +
         firstFew(consequencesOf(difference), kMostConsequences, "      ", "consequence",
                  [](const auto& text) { return fmt::format("    = {}\n", printable(text)); });
}

std::string groupBody(const HostGroup& group, const std::vector<Difference>& differences, std::size_t most,
                      const Style& style) {
  std::string out = group.byStructure && &differences == &group.differences
                        ? "  the bus ids do not line up, so devices were matched by structure\n"
                        : "";
  out += firstFew(differences, most, "  ", "difference",
                  [&](const auto& each) { return differenceText(each, "", style); });
  for (const auto& cost : group.costs)
    out += fmt::format("  {} {}\n", style(Ink::Yellow, "cost:"), describe(cost));
  return out + firstFew(group.notes, kMostPerGroup / 2, "  ", "note", [&](const auto& note) {
           const auto hosts =
               note.hosts.size() > kMostNamed ? counted(note.hosts.size(), "host") : foldHosts(note.hosts);
           return differenceText(note.difference, fmt::format("{} {}: ", style(Ink::Cyan, "note:"), hosts),
                                 style);
         });
}

constexpr std::array<std::string_view, 5> kTrendNames{"", "newly faulty", "recovered", "changed",
                                                      "a device replaced"};

class FleetText {
 public:
  FleetText(const FleetReport& report, const Style& style) : report_(report), style_(style) {
    for (const auto& group : report.groups) {
      const auto& design = report.designs[group.design];
      (design.isAlone && (report.isByKind || report.designs.size() == 1) ? alone_ : compared_) +=
          group.hosts.size();
      outliers_ += group.differs() ? group.hosts.size() : 0;
      if (!group.hosts.empty()) unseen_ = std::max(unseen_, design.unseenAccelerators);
    }
  }

  std::string str() const {
    std::string out;
    for (auto first = report_.groups.begin(); first != report_.groups.end();) {
      const auto end = std::find_if(first + 1, report_.groups.end(),
                                    [](const HostGroup& group) { return group.isReference; });
      out += (out.empty() ? "" : "\n") + referenceText(*first);
      out += firstFew(std::span(first + 1, end), kMostShownGroups, "\n", "group",
                      [&](const HostGroup& group) { return '\n' + outlierText(group, *first); });
      first = end;
    }
    if (report_.domains.size() > 1)
      out += fmt::format("\n{}\n", counted(report_.domains.size(), "NVLink domain")) +
             firstFew(report_.domains, kMostPerGroup, "  ", "domain", [](const auto& hosts) {
               return fmt::format("  {}: {}\n", printable(foldHosts(hosts, kMostNamed)),
                                  counted(hosts.size(), "host"));
             });
    if (!report_.unpaired.empty())
      out += fmt::format("\n{}: not in the baseline\n",
                         style_(Ink::Yellow, foldHosts(report_.unpaired, kMostNamed)));
    return out + renderAbsentHosts(report_.unreadable, report_.assessment, style_) +
           renderUnreadParts(report_.assessment, style_) + '\n' + summary() + '\n';
  }

 private:
  std::string heading(const HostGroup& group, Ink ink) const {
    return fmt::format("{}: {}", style_(ink, foldHosts(group.hosts, kMostNamed)),
                       counted(group.hosts.size(), "host"));
  }

  std::size_t mostDifferences() const {
    return report_.groups.size() == 2 ? 10 * kMostPerGroup : kMostPerGroup;
  }

  std::string referenceText(const HostGroup& group) const {
    const auto& design = report_.designs[group.design];
    if (group.differs()) return otherDesignText(group);
    auto role = design.baseline ? "the same as " + printable(*design.baseline) : "the reference";
    if (group.hosts.empty()) return fmt::format("no host is {}\n", role);
    if (group.needsWork) role += ", which has a fault of its own; see `topo check`";
    if (report_.isByKind && !design.baseline && !group.needsWork)
      role = fmt::format("{} {}", design.isAlone ? "not compared: no other has" : "the reference for",
                         printable(design.design));
    return fmt::format("{}, {}\n", heading(group, Ink::Green), role) +
           groupBody(group, group.differences, 0, style_);
  }

  /// Two hosts were given to be compared, whatever they are. In a fleet, all that sets another design apart
  /// would bury the faults.
  std::string otherDesignText(const HostGroup& group) const {
    constexpr std::size_t kFewDifferences = 3;
    const auto out = fmt::format("{} of another design: {}\n", heading(group, Ink::Yellow),
                                 printable(report_.designs[group.design].design));
    const bool isPair = compared_ + (report_.designs.front().baseline ? 1 : 0) <= 2;
    if (isPair || group.differences.size() <= kFewDifferences)
      return out + groupBody(group, group.differences, mostDifferences(), style_);
    return out + fmt::format("  {}; --by-kind compares each host with its own design\n",
                             counted(group.differences.size(), "difference"));
  }

  std::string outlierText(const HostGroup& group, const HostGroup& reference) const {
    auto out = heading(group, group.needsWork ? Ink::Red : Ink::Green);
    if (!group.needsWork && group.trend == HostGroup::Trend::None) out += ", no worse for it";
    if (group.trend != HostGroup::Trend::None)
      out += fmt::format(", {}", kTrendNames.at(static_cast<std::size_t>(group.trend)));
    if (!group.faults.empty()) out += ", beside " + foldHosts(reference.hosts, kMostNamed);
    return out + '\n' +
           groupBody(group, group.faults.empty() ? group.differences : group.faults, mostDifferences(),
                     style_);
  }

  std::string outcome() const {
    if (outliers_ > 0) return fmt::format("{} {}", outliers_, outliers_ == 1 ? "differs" : "differ");
    if (unseen_ > 0 || std::ranges::any_of(report_.assessment.gaps(), isSurprising))
      return "alike in what could be seen";
    return "no hardware difference";
  }

  std::string summary() const {
    auto out = compared_ == 0 ? "nothing was compared"
                              : fmt::format("{} compared: {}", counted(compared_, "host"), outcome());
    if (unseen_ > 0)
      out += fmt::format("; {} of a host went unseen, for want of a driver or of access",
                         counted(unseen_, "GPU"));
    if (alone_ > 0 && compared_ > 0) out += fmt::format("; {} without a peer", alone_);
    if (!report_.unpaired.empty()) out += fmt::format("; {} not in the baseline", report_.unpaired.size());
    return out + absentCountsText(report_.unreadable, report_.assessment);
  }

  const FleetReport& report_;
  const Style& style_;
  std::size_t compared_ = 0;
  std::size_t alone_ = 0;
  std::size_t outliers_ = 0;
  std::size_t unseen_ = 0;
};

std::string fleetAsText(const FleetReport& report, const Style& style) {
  return FleetText(report, style).str();
}

Json jsonOfGroup(const HostGroup& group) {
  Json out{{"hosts", group.hosts},
           {"range", foldHosts(group.hosts)},
           {"matched_by", group.byStructure ? "structure" : "busid"},
           {"differences", Json::array()},
           {"notes", Json::array()}};
  for (const auto& difference : group.differences) out["differences"].push_back(jsonOfDifference(difference));
  out["design"] = group.design;
  out["needs_work"] = group.needsWork;
  for (const auto& cost : group.costs)
    out["costs"].push_back({{"across_hosts", cost.hosts > 1},
                            {"nodes", cost.hosts},
                            {"before", cost.before},
                            {"after", cost.after},
                            {"certain", cost.isCertain},
                            {"message", describe(cost)}});
  for (const auto& fault : group.faults) out["faults"].push_back(jsonOfDifference(fault));
  if (group.trend != HostGroup::Trend::None)
    out["trend"] = kTrendNames.at(static_cast<std::size_t>(group.trend));
  for (const auto& note : group.notes)
    out["notes"].emplace_back(jsonOfDifference(note.difference))["hosts"] = note.hosts;
  return out;
}

std::string fleetAsJson(const FleetReport& report, const Style& /*style*/) {
  auto groups = Json::array();
  for (const auto& group : report.groups) groups.push_back(jsonOfGroup(group));
  auto designs = Json::array();
  for (const auto& design : report.designs)
    designs.push_back({{"description", design.design},
                       {"baseline", orNull(design.baseline)},
                       {"unseen_gpus", design.unseenAccelerators}});
  auto names = Json::array();
  for (const auto& host : report.unreadable) names.push_back(host.name);
  return jsonText(withVerdict(
             {{"schema", kJsonSchema},
              {"baseline", report.designs.empty() ? Json() : orNull(report.designs.front().baseline)},
              {"groups", std::move(groups)},
              {"unreadable", std::move(names)},
              {"causes", jsonOf(report.unreadable)},
              {"silent", hostsWith(Gap::Kind::Silent, report.assessment)},
              {"designs", std::move(designs)},
              {"nvlink_domains", report.domains},
              {"unpaired", report.unpaired}},
             report.assessment)) +
         '\n';
}

std::string fleetAsHosts(const FleetReport& report, const Style& /*style*/) {
  std::vector<std::string> outliers;
  for (const auto& group : report.groups) {
    if (group.needsWork) outliers.insert(outliers.end(), group.hosts.begin(), group.hosts.end());
  }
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

std::string renderUncomparedHosts(const FleetReport& report) {
  std::vector<std::string> hosts;
  for (const auto& gap : report.assessment.gaps()) {
    if (gap.kind == Gap::Kind::Unpaired) hosts.insert(hosts.end(), gap.hosts.begin(), gap.hosts.end());
  }
  return hosts.empty() ? "" : foldHosts(hosts, kMostNamed) + ": not compared, for want of a peer\n";
}

}  // namespace topo
