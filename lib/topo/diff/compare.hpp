#pragma once

#include "topo/diff/difference.hpp"

namespace topo {

/// An accelerator's way to the network.
struct NetworkAccess {
  Path path;
  std::vector<const Port*> ports{};  ///< the nearest
  const Device* nic = nullptr;       ///< of the first of them
};

/// Compares hosts with one reference, which must outlive it. Several threads may use it at once.
class HostComparer {
 public:
  HostComparer(const Inventory& reference, DiffOptions options);

  Comparison compare(const Inventory& host) const;

 private:
  Comparison compareAsListed(const Inventory& host) const;

  const Inventory& reference_;
  DiffOptions options_;
  Release release_;
  std::map<const Device*, NetworkAccess> access_;
};

inline Comparison compareHosts(const Inventory& reference, const Inventory& host,
                               const DiffOptions& options) {
  return HostComparer(reference, options).compare(host);
}

}  // namespace topo
