#include "topo/render/host_lists.hpp"

#include "topo/fleet/host_range.hpp"

namespace topo {

std::string absentCountsText(const std::vector<UnreadableHost>& unreadable,
                             const std::vector<std::string>& silent) {
  return (unreadable.empty() ? "" : fmt::format("; {} unreadable", unreadable.size())) +
         (silent.empty() ? "" : fmt::format("; {} did not answer", silent.size()));
}

std::string renderAbsentHosts(const std::vector<UnreadableHost>& unreadable,
                              const std::vector<std::string>& silent, const Style& style) {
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
  return out;
}

Json jsonOf(const std::vector<UnreadableHost>& unreadable) {
  auto list = Json::array();
  for (const auto& host : unreadable) list.push_back({{"host", host.name}, {"message", host.cause}});
  return list;
}

}  // namespace topo
