#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/nic_selection.hpp"

namespace topo {

/// `--gpus`: numbers, ranges of numbers and bus ids, separated by commas.
class GpuSelection {
 public:
  /// An Error if the list is malformed.
  explicit GpuSelection(std::string_view list);

  struct Entry {
    std::string text;
    std::optional<BusId> id;
    std::int64_t first = 0;
    std::int64_t last = -1;

    bool matches(std::optional<std::int64_t> number, std::optional<BusId> address) const;
  };
  const std::vector<Entry>& entries() const { return entries_; }
  bool keeps(std::optional<std::int64_t> number, std::optional<BusId> address) const;

 private:
  std::vector<Entry> entries_;
};

struct Selection {
  std::optional<GpuSelection> gpus{};
  std::optional<NicSelection> nics{};

  bool empty() const { return !gpus && !nics; }
};

/// What a selection of NICs sees of a port, which must outlive it.
inline NicSelection::Candidate candidateOf(const Inventory& node, const Port& port) {
  return {port.name ? std::string_view(*port.name) : "", port.number, node.busIdOf(port)};
}

}  // namespace topo
