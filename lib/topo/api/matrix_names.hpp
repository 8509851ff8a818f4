#pragma once

#include <optional>
#include <string>
#include <vector>
#include "topo/detect/opener.hpp"
#include "topo/loader/nic_selection.hpp"

namespace topo {

/// Tells which port the matrix of a node calls `NIC1`. It looks at the node only if it is asked for such a
/// name.
class MatrixNames {
 public:
  /// `node` is null for a fleet, whose hosts may each number their NICs otherwise.
  explicit MatrixNames(const OpenedNode* node) : node_(node) {}

  /// Nothing for a word of another form. A number that the node lacks is an Error.
  std::optional<NicSelection::Entry> operator()(std::string_view word) const;
  /// Puts the port's own name in `NIC1` and `NIC1=200G`.
  std::vector<std::string> spelledOut(std::vector<std::string> items) const;

 private:
  const OpenedNode* node_;
  mutable std::optional<std::vector<NicSelection::Entry>> ports_;
};

}  // namespace topo
