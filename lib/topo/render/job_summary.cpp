#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/inventory/measures.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/job_views.hpp"

namespace topo {
namespace {

std::string ringsText(const RingResult& ring) {
  return fmt::format("{} x {} = {} GB/s", ring.channels, formatNumber(ring.speedInter),
                     formatNumber(ring.bandwidth()));
}

std::string measuredText(const Measurement& measurement) {
  const auto& series = measurement.series;
  const auto& model = measurement.model;
  const auto& first = measurement.first();
  const auto name = first.collective.empty() ? "" : " by " + first.collective;
  const auto figure =
      series.runs.size() > 1
          ? fmt::format("usually {} GB/s{}, in {} runs{}", formatNumber(series.usual), name,
                        series.runs.size(),
                        first.hosts.empty() ? "" : " on " + counted(first.hosts.size(), "host") + " each")
          : fmt::format("{} GB/s{} at {}", formatNumber(first.peak), name,
                        amountText({.unit = Measure::Unit::Bytes}, first.bytesAtPeak));
  return model ? fmt::format("{}; {} modelled by {}", figure,
                             formatNumber(std::round(model->gigabytes * 10) / 10), model->source)
               : figure;
}

class JobSummary {
 public:
  explicit JobSummary(const JobReport& report) : report_(report), job_(report.logs.job) {}

  std::string str(const Style& style) const {
    Table table;
    const auto row = [&](const char* title, const std::string& text) {
      if (!text.empty()) table.add({{title, Ink::Bold}, {text}});
    };
    row("Release", release());
    row("Hosts", hosts());
    row("Ranks", ranks());
    row("NVLink", domains());
    row("Network", byHost(networkOf));
    row("Transports", transports());
    row("GPUDirect", gpuDirect());
    row("Channels", byHost([](const HostLog& host) {
          return host.largest.channels ? std::to_string(*host.largest.channels) : "";
        }));
    row("Rings", byHost(ringsOf));
    row("Planned", planned());
    const char* heading = "Measured";
    for (const auto& measurement : report_.measurements)
      row(std::exchange(heading, ""), measuredText(measurement));
    row("File", byHost([](const HostLog& host) {
          const auto* line = host.signOf(Sign::FileLoaded);
          return line != nullptr ? line->text.substr(line->text.rfind(' ') + 1) : "";
        }));
    const char* title = "Settings";
    for (const auto& setting : settings()) row(std::exchange(title, ""), setting);
    return table.str(style);
  }

 private:
  /// The value that hosts share, or each with its hosts. Those that show none are left out.
  std::string byHost(const auto& textOf) const {
    constexpr std::size_t kMostValues = 3;
    HostGroups<std::string> hosts;
    for (const auto& host : job_.hosts) {
      if (auto text = textOf(host); !text.empty()) hosts.add(std::move(text), host.name);
    }
    if (hosts.size() <= 1) return hosts.size() == 0 ? "" : *hosts[0].key;
    std::vector ordered(hosts.begin(), hosts.end());
    std::ranges::stable_sort(ordered, std::greater(), [](const auto& each) { return each.hosts.size(); });
    std::vector<std::string> parts;
    for (const auto& [text, names] : std::span(ordered).first(std::min(ordered.size(), kMostValues)))
      parts.push_back(fmt::format("{} on {}", *text,
                                  names.size() > 4 ? counted(names.size(), "host") : foldHosts(names)));
    if (ordered.size() > kMostValues) parts.push_back(counted(ordered.size() - kMostValues, "more value"));
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  std::string release() const {
    const auto versions = keysOf(job_.versions);
    return versions.empty() ? "not in the log"
                            : fmt::format("{} {}", job_.isRccl ? "RCCL" : "NCCL", listed(versions));
  }

  const CommunicatorLog& largest() const { return job_.largestCommunicator(); }

  std::ptrdiff_t shownRanks() const {
    const auto all = largest().ranks;
    std::ptrdiff_t shown = 0;
    for (const auto& host : job_.hosts)
      shown += host.largest.ranks == all ? std::ssize(host.largest.ownRanks) : 0;
    return shown;
  }

  std::string hosts() const {
    std::vector<std::string> names;
    names.reserve(job_.hosts.size());
    for (const auto& host : job_.hosts) names.push_back(host.name);
    if (names.empty()) {
      std::set<std::string> tested;
      for (const auto& run : job_.runs) tested.insert(run.hosts.begin(), run.hosts.end());
      names.assign(tested.begin(), tested.end());
    }
    const bool isPart = largest().hosts > std::ssize(names);
    if (isPart && shownRanks() == largest().ranks)
      return fmt::format("{} (the job's {} hosts share names, so they cannot be compared)",
                         foldHosts(names, kMostNamed), *largest().hosts);
    return foldHosts(names, kMostNamed) +
           (isPart             ? fmt::format(" ({} of the job's {})", names.size(), *largest().hosts)
            : names.size() > 2 ? fmt::format(" ({})", names.size())
                               : "");
  }

  std::string domains() const {
    constexpr std::size_t kMostDomains = 4;
    HostGroups<std::string> byDomain;
    for (const auto& host : job_.hosts) {
      if (host.nvlinkDomain) byDomain.add(*host.nvlinkDomain, host.name);
    }
    if (std::ranges::none_of(job_.hosts, &HostLog::usesNvlinkToOthers)) return "";
    if (byDomain.size() == 0) return "joins hosts";
    std::vector<std::string> ranges;
    for (const auto& [domain, hosts] : byDomain) ranges.push_back(foldHosts(hosts, kMostNamed));
    return fmt::format("{}: {}", counted(ranges.size(), "NVLink domain"), listed(ranges, kMostDomains));
  }

  std::string ranks() const {
    const auto all = largest().ranks;
    if (!all) return "";
    std::ptrdiff_t gpus = 0;
    for (const auto& host : job_.hosts) gpus += std::ssize(host.gpus);
    if (gpus > *all && *all > 1)
      return fmt::format("{} in the largest communicator, and {} GPUs in all", *all, gpus);
    const auto shown = shownRanks();
    return shown < *all && shown > 0 ? fmt::format("{}, of which the log shows {}", *all, shown)
                                     : std::to_string(*all);
  }

  static std::string networkOf(const HostLog& host) {
    const auto networks = keysOf(host.networks);
    auto text = listed(networks);
    const auto& devices = host.devices().names;
    if (!devices.empty())
      text += (text.empty() ? "" : " with ") +
              (devices.size() > 2 ? counted(devices.size(), "device") : listed(devices));
    const auto ports = portNamesIn(devices).size();
    if (ports > devices.size() && devices.size() > 2) text += " of " + counted(ports, "port");
    if (const auto roce = host.devices().roceCount)
      text += roce >= ports ? " (RoCE)" : fmt::format(" ({} of them RoCE)", roce);
    const auto used = host.connections.devices.size();
    if (used > 0 && used < devices.size() && host.virtualDevices.size() <= devices.size())
      text += fmt::format(", of which connections use {}", used);
    if (text.empty() || used > 0) return text;
    if (host.isAlone()) return text + " (not used on one host)";
    return text + (host.largest.hosts == 1 ? " (not used, since NVLink joins the hosts)" : "");
  }

  static std::string ringsOf(const HostLog& host) {
    const auto* ring = host.slowestRing();
    // A rank that talks to nobody searches too.
    return ring == nullptr || host.largest.ranks == 1
               ? ""
               : ringsText(ring->first) + (host.signs.contains(Sign::BuiltInModel) ? ", built in" : "");
  }

  std::size_t total(const auto& count) const {
    std::size_t sum = 0;
    for (const auto& host : job_.hosts) sum += count(host.connections);
    return sum;
  }

  std::string transports() const {
    std::vector<std::string> parts;
    const auto add = [&](std::string_view name, const auto& count) {
      if (const auto sum = total(count)) parts.push_back(fmt::format("{} {}", sum, name));
    };
    add("by P2P", [](const Connections& each) { return each.p2p.count; });
    add("through host memory", [](const Connections& each) { return each.sharedMemory.count; });
    add("by RDMA", [](const Connections& each) { return each.direct() + each.staged(); });
    add("over sockets", [](const Connections& each) { return each.sockets.count; });
    return parts.empty() ? "" : fmt::format("connections: {}", fmt::join(parts, ", "));
  }

  std::string gpuDirect() const {
    const auto direct = total([](const Connections& each) { return each.direct(); });
    const auto staged = total([](const Connections& each) { return each.staged(); });
    if (direct + staged == 0) return "";
    if (const auto unread = total([](const Connections& each) { return each.unread.count; }))
      return fmt::format("on {} of {} connections; {} could not be read", direct, direct + staged,
                         counted(unread, "more line"));
    return staged == 0   ? "yes"
           : direct == 0 ? "no"
                         : fmt::format("on {} of {} connections", direct, direct + staged);
  }

  std::string planned() const {
    const auto& beside = report_.beside;
    if (!beside || !beside->planned) return "";
    return fmt::format("{} for {}{}", ringsText(*beside->planned), beside->node,
                       beside->isCertain ? "" : " (not certain)");
  }

  std::vector<std::string> settings() const {
    // By the variable, its first value on a host, and how many others it has there.
    HostGroups<std::tuple<std::string, std::string, std::size_t>> bySetting;
    for (const auto& host : job_.hosts) {
      for (const auto& [variable, values] : host.settings)
        bySetting.add({variable, values.begin()->first, values.size() - 1}, host.name);
    }
    std::vector ordered(bySetting.begin(), bySetting.end());
    std::ranges::sort(ordered, [](const auto& a, const auto& b) { return *a.key < *b.key; });
    constexpr std::size_t kMostValues = 3;
    std::map<std::string, std::size_t> valuesShown;
    std::vector<std::string> lines;
    for (const auto& [key, hosts] : ordered) {
      const auto& [variable, value, others] = *key;
      const auto setting = fmt::format("{}={}{}", variable, value,
                                       others > 0 ? " (and " + counted(others, "other value") + ")" : "");
      const auto shown = valuesShown[variable]++;
      if (shown < kMostValues)
        lines.push_back(setting +
                        (hosts.size() < job_.hosts.size() ? " on " + foldHosts(hosts, kMostValues) : ""));
      if (shown == kMostValues) lines.push_back(variable + " has more values");
    }
    return lines;
  }

  const JobReport& report_;
  const JobLog& job_;
};

}  // namespace

std::string renderJobSummary(const JobReport& report, const Style& style) {
  return JobSummary(report).str(style);
}

}  // namespace topo
