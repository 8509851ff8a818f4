#pragma once

#include <mutex>

#include "topo/fleet/hosts.hpp"
#include "topo/health/health.hpp"

namespace topo {

/// A fleet's hosts, by what was found on them.
struct FleetHealth {
  struct Shared {
    Finding diagnostic;
    std::string file{};  ///< the file in use that it is about, if any
    std::vector<std::string> hosts{};
  };
  /// Hosts with the same report.
  struct Verdict {
    HealthReport report;
    std::vector<std::string> hosts{};
  };

  std::vector<Shared> findings;  ///< the worst first, and of those the rarest
  std::vector<Verdict> verdicts;
  std::vector<UnreadableHost> unreadable;
  std::vector<std::string> silent;  ///< were expected, and did not answer
};

/// Checks each host as it is read, and keeps each distinct report once.
class FleetChecker : public HostVisitor {
 public:
  explicit FleetChecker(const HealthOptions& options) : options_(options) {}

  Taken take(const OpenedNode& node) override;
  /// `hosts` must have been read into this.
  FleetHealth conclude(const HostList& hosts, std::vector<std::string> expected) const;

 private:
  using Said = std::tuple<Severity, Rule, std::optional<BusId>, std::string, std::string>;
  /// With the notes, in which two hosts may differ.
  using AllSaid = std::vector<std::pair<Said, std::vector<std::string>>>;
  static void forEachFinding(const HealthReport& report,
                             const std::function<void(const Said&, const Finding&)>& visit);

  const HealthOptions& options_;
  std::mutex mutex_;
  std::map<std::pair<Coverage, AllSaid>, std::uint32_t> tickets_;
  std::vector<HealthReport> reports_;  ///< by ticket
};

}  // namespace topo
