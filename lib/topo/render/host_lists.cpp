#include "topo/render/host_lists.hpp"

#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {

std::string absentCountsText(const std::vector<UnreadableHost>& unreadable, const Assessment& fleet) {
  const auto& silent = hostsWith(Gap::Kind::Silent, fleet);
  return (unreadable.empty() ? "" : fmt::format("; {} unreadable", unreadable.size())) +
         (silent.empty() ? "" : fmt::format("; {} did not answer", silent.size()));
}

std::string renderAbsentHosts(const std::vector<UnreadableHost>& unreadable, const Assessment& fleet,
                              const Style& style) {
  const auto& silent = hostsWith(Gap::Kind::Silent, fleet);
  std::string out;
  if (!unreadable.empty()) {
    std::vector<std::string> names;
    names.reserve(unreadable.size());
    for (const auto& host : unreadable) names.push_back(host.name);
    out += fmt::format("\n{}: unreadable\n", style(Ink::Yellow, foldHosts(names, kMostNamed)));
    out += firstFew(unreadable, kMostPerGroup, "  ", "host",
                    [](const auto& host) { return fmt::format("  {}\n", printable(host.message())); });
  }
  if (!silent.empty())
    out += fmt::format("\n{}: did not answer\n", style(Ink::Yellow, foldHosts(silent, kMostNamed)));
  if (const auto& skipped = hostsWith(Gap::Kind::Skipped, fleet); !skipped.empty())
    out += fmt::format("\n{}: not among the answers, if there is such a host; --hosts says which there are\n",
                       style(Ink::Yellow, foldHosts(skipped, kMostNamed)));
  return out;
}

std::string gapLine(const Gap& gap, const Style& style) {
  const auto hosts = gap.hosts.empty() ? "" : style(Ink::Yellow, foldHosts(gap.hosts, kMostNamed)) + ": ";
  return hosts + printable(describe(gap)) + '\n';
}

std::string renderUnreadParts(const Assessment& fleet, const Style& style) {
  std::vector<const Gap*> gaps;
  for (const auto& gap : fleet.gaps()) {
    if (isSurprising(gap)) gaps.push_back(&gap);
  }
  return (gaps.empty() ? "" : "\n") +
         firstFew(gaps, kMostPerGroup, "", "gap", [&](const Gap* gap) { return gapLine(*gap, style); });
}

Json jsonOf(const std::vector<UnreadableHost>& unreadable) {
  auto list = Json::array();
  for (const auto& host : unreadable) list.push_back({{"host", host.name}, {"message", host.cause}});
  return list;
}

}  // namespace topo
