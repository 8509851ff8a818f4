#pragma once

#include "topo/findings/difference_kind.hpp"
#include "topo/inventory/inventory.hpp"

#include <set>

namespace topo {

/// What makes hosts one kind: the models of their CPUs, GPUs and NICs for jobs. It holds no count, speed or
/// state, so that a fault never makes a kind.
class Design {
 public:
  /// A model whose differences are among the `ignored` does not count.
  Design(const Inventory& node, const std::set<DifferenceKind>& ignored);

  /// Whether one could be the other with faults. What either has lost, or does not know, rules nothing out.
  bool mayBe(const Design& other) const;
  /// Whether it knows a model of both its GPUs and its NICs.
  bool isWhole() const { return !gpus_.empty() && !nics_.empty(); }
  bool hasGpus() const { return !gpus_.empty(); }
  /// How many GPUs and NICs both have at the same address, less how many only one has.
  std::ptrdiff_t likenessTo(const Design& other) const;

 private:
  struct Model {
    std::optional<std::uint32_t> vendor;
    std::optional<std::uint32_t> device;
    std::optional<std::string> architecture{};
    std::optional<std::int64_t> capability{};

    bool mayBe(const Model& other) const;
    friend auto operator<=>(const Model&, const Model&) = default;
  };
  using Models = std::vector<Model>;  ///< the commonest first

  static bool overlap(const Models& own, const Models& other);

  CpuModel cpu_;
  Models gpus_;
  Models nics_;
  std::vector<std::pair<BusId, DeviceKind>> endpoints_;
};

/// `8 GPUs (gfx942), 9 NICs, GenuineIntel family 6 model 143`.
std::string describeDesign(const Inventory& node);

}  // namespace topo
