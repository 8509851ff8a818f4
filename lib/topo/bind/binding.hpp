#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/base/error.hpp"
#include "topo/bind/core_shares.hpp"
#include "topo/bind/launcher.hpp"
#include "topo/bind/visible_gpus.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

struct BindOptions {
  Selection selection{};
  CpuLimits limits{};
  std::optional<std::size_t> ranks{};  ///< by default one for each GPU
  ReleaseChoice release{};
  Environment environment{};  ///< only where the ranks are to run as this process does
};

struct RankBinding {
  const Device* gpu;
  CoreShare share;
  std::vector<std::string> nics;
};

/// A variable that a job should have.
struct Assignment {
  std::string variable;
  std::string value;
};

/// The choices for a job on a node, which must outlive it and have a GPU that is left to choose.
class Binder {
 public:
  Binder(const Inventory& node, BindOptions options);

  const Inventory& node() const { return node_; }
  /// The chosen GPUs, in the order of their ranks.
  const std::vector<const Device*>& gpus() const { return gpus_; }

  /// A node without cores is an Error that says which forms have them.
  std::vector<RankBinding> ranks(Remarks& remarks) const;
  /// The rank of this process.
  RankBinding ownRank(const LocalRank& rank, Remarks& remarks) const;

  /// What makes the runtime's device N the GPU of rank N, and hides no GPU. Nothing that the user has set.
  std::vector<Assignment> deviceOrder() const;
  /// NCCL_IB_HCA for exactly the node's ports for jobs; nothing if it has none with RDMA.
  std::optional<Assignment> portList() const;
  /// Whether the user has set a variable for the ranks.
  bool isSet(const std::string& variable) const;

 private:
  std::vector<RankBinding> bindRanks(std::size_t count, Remarks& remarks) const;
  RankBinding rankWithOneGpu(std::size_t rank, std::size_t count, Remarks& remarks) const;
  std::vector<RankBinding> bind(const std::vector<const Device*>& gpuOfRank) const;
  bool isChosen(const Port& port) const;

  const Inventory& node_;
  BindOptions options_;
  std::vector<const Device*> offered_;  ///< by the driver, in the order of their numbers
  VisibleGpus visible_;
  std::vector<const Device*> gpus_;
};

/// Throws the Error for a node that does not show its cores.
void requireCores(const Inventory& node);

}  // namespace topo
