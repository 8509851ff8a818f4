#include "topo/job/host_table.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// `11-worker` is no `1-worker` with something before it.
bool mayBeGlued(std::string_view longer, std::string_view shorter) {
  if (longer.size() <= shorter.size() || !longer.ends_with(shorter)) return false;
  return !isDigit(shorter.front()) ||
         !std::ranges::all_of(longer.substr(0, longer.size() - shorter.size()), isDigit) ||
         longer.size() > shorter.size() + 3;
}

/// A name that has come this often is no accident.
constexpr std::size_t kLinesOfRealHost = 4;

}  // namespace

HostLog& HostTable::hostOf(const LogLine& line) {
  if (last_ == nullptr || last_->name != line.host) {
    auto found = hosts_.find(line.host);
    for (std::size_t start = 1; found == hosts_.end() && start < line.host.size(); ++start) {
      const auto known = hosts_.find(line.host.substr(start));
      if (known != hosts_.end() && mayBeGlued(line.host, known->first) &&
          known->second.processes.contains(line.process))
        found = known;
    }
    if (found == hosts_.end())
      found = hosts_.try_emplace(std::string(line.host), HostLog{std::string(line.host)}).first;
    last_ = &found->second;
  }
  ++last_->lines;
  last_->processes.insert(line.process);
  return *last_;
}

/// Whether a rare name is another host's with its start lost, or with something before it.
bool HostTable::isFragment(const HostLog& host) const {
  if (host.lines >= kLinesOfRealHost) return false;
  return std::ranges::any_of(hosts_, [&](const auto& entry) {
    const auto& [name, other] = entry;
    return other.lines > host.lines && (mayBeGlued(host.name, name) || mayBeGlued(name, host.name)) &&
           other.processes.contains(*host.processes.begin());
  });
}

std::vector<HostLog> HostTable::finish() {
  std::vector<HostLog*> real;
  for (auto& [name, host] : hosts_) {
    if (!isFragment(host)) real.push_back(&host);
  }
  std::ranges::sort(real, naturalLess, &HostLog::name);
  std::vector<HostLog> hosts;
  hosts.reserve(real.size());
  for (auto* host : real) hosts.push_back(std::move(*host));
  return hosts;
}

}  // namespace topo
