#pragma once

#include <deque>
#include <mutex>

#include "topo/diff/fleet_report.hpp"
#include "topo/fleet/catalogue.hpp"

namespace topo {

/// A fleet on two days. Beside each host's variant it keeps the ids by which a replaced device shows.
class History : public HostVisitor {
 public:
  Taken take(const OpenedNode& node) override;

  /// Compares each host with its namesake. Both lists must have been read into this.
  FleetReport compare(const std::string& baseline, const HostList& before, const HostList& after,
                      const DiffOptions& options) const;

 private:
  struct Identity {
    BusId address;
    DeviceKind kind;
    std::string id;
  };
  struct Record {
    VariantId variant;
    std::vector<Identity> identities{};
  };

  static void addReplacements(const Record& before, const Record& after,
                              std::vector<Difference>& differences);

  Catalogue catalogue_;
  std::mutex mutex_;
  std::deque<Record> records_;  ///< by ticket
};

}  // namespace topo
