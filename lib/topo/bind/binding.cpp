#include "topo/bind/binding.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {
namespace {

std::vector<const Device*> acceleratorsOf(const Inventory& node) {
  auto all = node.inOrder(DeviceKind::Gpu);
  if (all.empty()) all = node.inOrder(DeviceKind::Npu);
  std::erase_if(all, [](const Device* each) {
    return each->isOnRequestOnly || each->isHeldForOthers() || each->host != 0;
  });
  return all;
}

void remarkOnShares(const std::vector<RankBinding>& ranks, const Inventory& node, Remarks& remarks) {
  std::vector<std::string> unplaced;
  std::vector<std::string> distant;
  std::size_t sharing = 0;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const auto& each = ranks[rank];
    if (!each.share.isLocal)
      (node.nodeOf(*each.gpu).number ? distant : unplaced).push_back(std::to_string(rank));
    sharing += each.share.isShared ? 1 : 0;
  }
  if (!unplaced.empty())
    remarks.push_back(fmt::format(
        "the machine names no NUMA node for the GPU of rank {}, so those cores may be far from it",
        listed(unplaced, 8)));
  if (!distant.empty())
    remarks.push_back(
        fmt::format("no core is left on the NUMA node of the GPU of rank {}, so those are elsewhere",
                    listed(distant, 8)));
  if (sharing > 0)
    remarks.push_back(
        fmt::format("there are more ranks than cores, so {} share theirs", counted(sharing, "rank")));
}

}  // namespace

void requireCores(const Inventory& node) {
  if (node.sockets) return;
  if (node.source == Inventory::Source::Machine)
    throw Error(
        "the machine does not show its cores in /sys/devices/system/cpu, or this snapshot is older than that "
        "question");
  throw Error(
      "a topology file does not show cores or sockets; give live, a tree, a snapshot, an inventory of a "
      "machine, or hwloc's XML");
}

Binder::Binder(const Inventory& node, BindOptions options)
    : node_(node), options_(std::move(options)), offered_(acceleratorsOf(node)) {
  // A GPU that its driver has lost is not offered. If the driver was not asked, all are taken to be.
  const bool isAnyDescribed = std::ranges::any_of(offered_, &Device::isDescribed);
  std::erase_if(offered_,
                [&](const Device* gpu) { return !gpu->number || (isAnyDescribed && !gpu->isDescribed()); });
  if (offered_.empty())
    throw Error("there is no GPU to bind ranks to{}", node.hidesDevices ? " that is visible here" : "");
  visible_ =
      options_.environment ? findVisibleGpus(offered_, options_.environment) : VisibleGpus{offered_, ""};
  if (visible_.gpus.empty()) throw Error("{} leaves no GPU", visible_.variable);
  gpus_ = visible_.gpus;
  const auto& wanted = options_.selection.gpus;
  if (!wanted) return;
  for (const auto& entry : wanted->entries()) {
    if (std::ranges::none_of(gpus_, [&](const Device* gpu) { return entry.matches(gpu->number, gpu->id); }))
      throw Error("--gpus: there is no GPU {}{}", entry.text,
                  visible_.variable.empty() ? "" : " among those of " + visible_.variable);
  }
  std::erase_if(gpus_, [&](const Device* gpu) { return !wanted->keeps(gpu->number, gpu->id); });
}

bool Binder::isChosen(const Port& port) const {
  const auto& wanted = options_.selection.nics;
  if (!port.name || port.isDown() || port.isOnRequestOnly) return false;
  return wanted ? wanted->keeps({*port.name, port.number, node_.busIdOf(port)}) &&
                      (wanted->asks() || carriesJobs(port.role))
                : carriesJobs(port.role);
}

std::vector<RankBinding> Binder::bind(const std::vector<const Device*>& gpuOfRank) const {
  requireCores(node_);
  const auto shares = shareCores(node_, gpuOfRank, options_.limits);
  const PathMatrix matrix(node_, releaseOf(node_));
  const bool hasRdma = portList().has_value();
  const auto isUsable = [&](const PathMatrix::Endpoint& net) {
    return net.port != nullptr && isChosen(*net.port) && net.port->isRdma() == hasRdma;
  };
  std::vector<RankBinding> ranks;
  for (std::size_t rank = 0; rank < gpuOfRank.size(); ++rank) {
    auto& binding = ranks.emplace_back(RankBinding{gpuOfRank[rank], shares[rank], {}});
    const auto* gpu = matrix.endpointOf(*binding.gpu);
    for (const auto* net :
         gpu != nullptr ? matrix.nearestNets(*gpu, isUsable) : std::vector<const PathMatrix::Endpoint*>())
      binding.nics.push_back(net->label);
  }
  return ranks;
}

std::vector<RankBinding> Binder::ranks(Remarks& remarks) const {
  // Ranks beyond the GPUs start again at the first, as programs choose theirs.
  std::vector<const Device*> gpuOfRank(options_.ranks.value_or(gpus_.size()));
  for (std::size_t rank = 0; rank < gpuOfRank.size(); ++rank) gpuOfRank[rank] = gpus_[rank % gpus_.size()];
  auto bound = bind(gpuOfRank);
  remarkOnShares(bound, node_, remarks);
  return bound;
}

RankBinding Binder::ownRank(const LocalRank& rank, Remarks& remarks) const {
  const auto count = options_.ranks.value_or(rank.count.value_or(std::max(gpus_.size(), rank.number + 1)));
  if (rank.number >= count)
    throw Error("the local rank is {}, and there are only {}", rank.number, counted(count, "rank"));
  // A launcher that shows each rank one GPU has left the others to the other ranks.
  auto all = acceleratorsOf(node_);
  if (visible_.gpus.size() == 1 && count > 1 && all.size() >= count) {
    std::ranges::stable_sort(all, {}, &Device::id);
    return bind(all)[static_cast<std::size_t>(std::ranges::find(all, gpus_.front()) - all.begin())];
  }
  auto options = options_;
  options.ranks = count;
  Remarks ofAll;
  // One rank's remarks will do for all.
  return Binder(node_, std::move(options)).ranks(rank.number == 0 ? remarks : ofAll)[rank.number];
}

std::vector<Assignment> Binder::deviceOrder() const {
  const auto isSet = [&](const char* variable) {
    return options_.environment && options_.environment(variable);
  };
  const bool isAmd = gpus_.front()->ids.vendor == kAmdVendor;
  const bool isNpu = gpus_.front()->kind == DeviceKind::Npu;
  std::vector<Assignment> assignments;
  if (!isAmd && !isNpu && !isSet("CUDA_DEVICE_ORDER"))
    assignments.push_back({"CUDA_DEVICE_ORDER", "PCI_BUS_ID"});
  const auto runtime = visible_.variable.empty() ? inRuntimeOrder(offered_) : visible_.gpus;
  if (std::equal(gpus_.begin(), gpus_.end(), runtime.begin())) return assignments;
  if (!visible_.variable.empty())
    throw Error("--gpus would have to reorder the GPUs, and {} has set their order", visible_.variable);

  auto wanted = gpus_;
  std::ranges::copy_if(offered_, std::back_inserter(wanted),
                       [&](const Device* gpu) { return std::ranges::count(gpus_, gpu) == 0; });
  std::vector<std::ptrdiff_t> places;
  places.reserve(wanted.size());
  for (const auto* gpu : wanted) places.push_back(std::ranges::find(runtime, gpu) - runtime.begin());
  assignments.push_back({isAmd   ? "ROCR_VISIBLE_DEVICES"
                         : isNpu ? "ASCEND_RT_VISIBLE_DEVICES"
                                 : "CUDA_VISIBLE_DEVICES",
                         fmt::format("{}", fmt::join(places, ","))});
  return assignments;
}

std::optional<Assignment> Binder::portList() const {
  std::vector<std::string> ports;
  for (const auto& port : node_.ports) {
    if (isChosen(port) && port.isRdma())
      ports.push_back(fmt::format("{}:{}", *port.name, port.number.value_or(1)));
  }
  std::ranges::sort(ports, naturalLess);
  // Without the leading =, mlx5_1 would match mlx5_10 too.
  return ports.empty() ? std::nullopt
                       : std::optional(Assignment{"NCCL_IB_HCA", fmt::format("={}", fmt::join(ports, ","))});
}

}  // namespace topo
