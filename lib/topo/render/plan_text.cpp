#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/render/plan_headline.hpp"
#include "topo/render/plan_views.hpp"
#include "topo/render/plan_wording.hpp"

namespace topo {
namespace {

/// Items that share a description, in the order in which the descriptions first appear.
template <class Description = std::string>
class Gathered {
 public:
  void add(const Description& description, std::string item) {
    const auto known = std::ranges::find(groups_, description, &Group::first);
    (known != groups_.end() ? *known : groups_.emplace_back(description, std::vector<std::string>()))
        .second.push_back(std::move(item));
  }
  auto begin() const { return groups_.begin(); }
  auto end() const { return groups_.end(); }

 private:
  using Group = std::pair<Description, std::vector<std::string>>;
  std::vector<Group> groups_;
};

class PlanText {
 public:
  PlanText(const PlanReport& report, const Style& style)
      : report_(report),
        plan_(report.plans.main),
        fabric_(plan_.fabric),
        release_(report.subject.release),
        style_(style) {}

  std::string str() const {
    const auto findings = renderPlanFindings(report_, style_);
    if (std::ranges::any_of(report_.diagnostics, isFatal, &Finding::effect))
      return fmt::format("{} does not load {} on {}, so no job starts\n\n{}", release_.title,
                         printable(report_.file.value_or("")), printable(report_.name),
                         renderPlanFindings(report_, style_, 1));
    const auto start = renderPlanHeadline(report_, style_) + (findings.empty() ? "" : '\n' + findings);
    if (report_.sizes)
      return start + section("All-reduce by size", renderSizes(*report_.sizes)) +
             (report_.failures ? section("What each failure would leave, in GB/s", failures()) : "");
    if (report_.failures) return start + section("What each failure would leave, in GB/s", failures());
    return start + section("Graphs", graphs()) + section("Bottleneck", bottlenecks()) +
           section(plan_.hostsInDomain > 1 ? "NICs of the first host" : "NICs", nics()) +
           section("Idle ports", idlePorts()) + section("Between GPUs", pairs()) +
           section("Channels", channels());
  }

 private:
  std::string section(std::string_view title, const std::string& body) const {
    return body.empty() ? "" : fmt::format("\n{}\n{}", style_(Ink::Bold, title), body);
  }

  static std::string sizeOf(const PlannedGraph& graph, const Plan& plan) {
    const auto intra = formatNumber(graph.settings.speedIntra);
    const auto inter = formatNumber(graph.settings.speedInter);
    const bool showsBoth =
        intra != inter && (plan.mode == SearchMode::Network || graph.kind == GraphKind::Nvls);
    return fmt::format("{} x {} GB/s{}", graph.channelCount, intra,
                       showsBoth ? fmt::format(" ({} to the network)", inter) : "");
  }

  std::string traitsOf(const PlannedGraph& graph) const {
    if (graph.origin != PlannedGraph::Origin::Search)
      return graph.origin == PlannedGraph::Origin::Model ? "built in" : "fallback";
    auto traits = fmt::format("paths up to {}", nameOf(graph.settings.limitIntra, release_));
    if (plan_.mode == SearchMode::Local) return traits;
    return fmt::format("{}, {} to NICs{}", traits, nameOf(graph.settings.limitInter, release_),
                       graph.settings.crossing != Crossing::None ? ", across NICs" : "");
  }

  std::string sizeBefore(const PlannedGraph& graph) const {
    if (!report_.unchanged) return "";
    const auto& before = report_.unchanged->main;
    const auto& graphs = before.groups.front().graphs;
    const auto same = std::ranges::find(graphs, graph.kind, &PlannedGraph::kind);
    const auto size = same != graphs.end() ? sizeOf(*same, before) : "absent";
    return size == sizeOf(graph, plan_) ? "" : "was " + size;
  }

  std::string graphs() const {
    Table table;
    for (const auto& graph : plan_.groups.front().graphs)
      table.add({{""},
                 {std::string(nameOf(graph.kind))},
                 {sizeOf(graph, plan_)},
                 {traitsOf(graph)},
                 {sizeBefore(graph), Ink::Dim}});
    const auto ofGroups =
        plan_.groups.size() > 1 ? fmt::format("those are the first of {} groups; ", plan_.groups.size()) : "";
    return table.str(style_) +
           fmt::format("  {}the job has {} at {} GB/s, and runs {}\n", ofGroups,
                       counted(plan_.rings(), "ring"), formatNumber(plan_.speed()),
                       counted(plan_.job.channelsWithNvls, "channel")) +
           (plan_.sharedChannels < plan_.rings()
                ? fmt::format("  the tree has fewer, which may hold the rings to {} GB/s\n",
                              formatNumber(plan_.sharedChannels * plan_.speed()))
                : "");
  }

  std::string bottlenecks() const {
    if (plan_.isLoneGpu()) return "";
    if (report_.bottlenecks.empty())
      return "  no link is full: the search has stopped short of what the links could carry\n";
    Gathered<std::array<std::string, 3>> links;
    for (const auto& each : report_.bottlenecks) {
      const auto& link = each.link;
      const auto device = endLabelOf(fabric_, each.device);
      const bool namesBothEnds =
          fabric_.nodes[each.other].kind == fabric_.nodes[each.device].kind && link.hop.kind != LinkKind::Pci;
      links.add({fmt::format("{}{}", each.isPrimary ? "" : "also ", nameOf(link.hop.kind, release_)),
                 fmt::format("{} of {} GB/s", formatNumber(link.load), formatNumber(link.bandwidth)),
                 link.load == 0 ? ": too narrow for one channel" : ""},
                namesBothEnds ? device + ':' + fabric_.labelOf(each.other) : device);
    }
    Table table;
    for (const auto& [description, devices] : links) {
      const auto& [kind, load, remark] = description;
      table.add({{""}, {kind}, {load}, {listed(devices) + remark}});
    }
    return table.str(style_);
  }

  std::string nics() const {
    if (plan_.mode == SearchMode::Local) return "";
    Table table;
    std::vector<std::string> inner;
    for (const auto& group : plan_.groups) {
      for (const auto gpu : group.gpus) {
        if (fabric_.nodes[gpu].host == 0 && std::ranges::count(plan_.netUses, gpu, &NetUse::gpu) == 0)
          inner.push_back(fabric_.labelOf(gpu));
      }
    }
    for (auto first = plan_.netUses.begin();
         first != plan_.netUses.end() && fabric_.nodes[first->gpu].host == 0;) {
      const auto gpu = first->gpu;
      Gathered<> ways;
      std::vector<std::string> relayed;
      for (; first != plan_.netUses.end() && first->gpu == gpu; ++first) {
        const auto reason = reasonOf(*first, release_);
        if (first->relay)
          relayed.push_back(
              fmt::format("{} through {}", fabric_.labelOf(first->net), fabric_.labelOf(*first->relay)));
        if (!first->relay)
          ways.add(fmt::format("{}, {}", nameOf(first->type, release_),
                               reason.empty() ? "GPUDirect" : "no GPUDirect: " + reason),
                   fabric_.labelOf(first->net));
      }
      auto pxn = relayed.empty() ? "" : "PXN to " + listed(relayed, 2);
      for (const auto& [way, nets] : ways)
        table.add({{""},
                   {fabric_.labelOf(gpu)},
                   {listed(nets)},
                   {way + (pxn.empty() ? "" : "; " + std::exchange(pxn, ""))}});
      if (!pxn.empty()) table.add({{""}, {fabric_.labelOf(gpu)}, {"-"}, {pxn}});
    }
    return table.str(style_) +
           (inner.empty() ? "" : fmt::format("  no ring enters or leaves at {}\n", listed(inner, 8)));
  }

  std::string idlePorts() const {
    Gathered<> reasons;
    for (const auto& port : plan_.idlePorts) reasons.add(reasonOf(port, plan_), port.name);
    std::string out;
    for (const auto& [reason, names] : reasons)
      out += fmt::format("  {}: {}\n", printable(listed(names, 8)), reason);
    return out;
  }

  std::string pairs() const {
    Table table;
    for (const auto& use : plan_.pairUses) {
      std::vector<std::string> names;
      names.reserve(use.pairs.size());
      for (const auto& [one, other] : use.pairs)
        names.push_back(fabric_.labelOf(one) + ':' + fabric_.labelOf(other));
      const bool isAll = plan_.pairUses.size() == 1 && names.size() > 1;
      table.add({{""},
                 {std::string(nameOf(use.transport))},
                 {std::string(nameOf(use.type, release_))},
                 {isAll ? fmt::format("all {} pairs", names.size()) : listed(names, 3)},
                 {reasonOf(use, plan_, release_)}});
    }
    return table.str(style_);
  }

  /// GPUs stand as their bare numbers.
  std::string chainOf(const std::vector<NodeId>& stops) const {
    std::string chain;
    bool followsGpu = false;
    for (const auto stop : stops) {
      const auto& node = fabric_.nodes[stop];
      const bool isGpu = node.kind == NodeKind::Gpu;
      chain += chain.empty() ? "" : isGpu && followsGpu ? " " : " > ";
      chain += isGpu && node.asGpu().dev ? std::to_string(*node.asGpu().dev) : fabric_.labelOf(stop);
      followsGpu = isGpu;
    }
    return chain;
  }

  std::string channels() const {
    if (plan_.fit.model)
      return "  the order of the built-in rings is not known; their load is taken to be even\n";
    if (plan_.hostsInDomain > 1)
      return "  each passes every GPU of the domain; --format json has their order\n";
    Table table;
    for (const auto& group : plan_.groups) {
      for (const auto& graph : group.graphs) {
        Gathered<> chains;
        for (const auto& stops : graph.channels) chains.add(chainOf(stops), "");
        std::string name(nameOf(graph.kind));
        if (graph.kind == GraphKind::Nvls && plan_.mode == SearchMode::Local) {
          table.add({{""},
                     {name},
                     {fmt::format("{} x", graph.channelCount)},
                     {"one for each GPU, through the NVSwitch"}});
          continue;
        }
        for (const auto& [chain, copies] : chains)
          table.add({{""}, {std::exchange(name, "")}, {fmt::format("{} x", copies.size())}, {chain}});
      }
    }
    return table.str(style_);
  }

  std::string failures() const {
    Table table;
    const auto plans = report_.plans.all();
    std::vector<Table::Cell> header{{""}, {"Failure", Ink::Dim}};
    for (const auto* plan : plans) header.push_back({counted(plan->hosts, "host"), Ink::Dim});
    header.push_back({"Any one of", Ink::Dim});
    table.add(std::move(header));
    for (const auto& failure : *report_.failures) {
      std::vector<Table::Cell> row{{""}, {describe(failure.kind, release_)}};
      for (std::size_t i = 0; i < plans.size(); ++i) {
        const double was = plans[i]->allReduce;
        const double left = failure.allReduce[i];
        const bool isSame = formatNumber(was) == formatNumber(left);
        row.push_back({plans[i]->isLoneGpu() ? "-"
                       : isSame              ? formatNumber(left)
                                : fmt::format("{} ({})", formatNumber(left), percentChange(was, left)),
                       !isSame && left < was ? Ink::Red : Ink::Plain});
      }
      row.push_back({listed(failure.devices, 3)});
      table.add(std::move(row));
    }
    return table.str(style_);
  }

  const PlanReport& report_;
  const Plan& plan_;
  const Fabric& fabric_;
  const Release& release_;
  const Style& style_;
};

}  // namespace

std::string renderPlanText(const PlanReport& report, const Style& style, Remarks& /*remarks*/) {
  return PlanText(report, style).str();
}

}  // namespace topo
