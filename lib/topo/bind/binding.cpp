#include "topo/bind/binding.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/bind/visible_gpus.hpp"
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

void requireKnownPorts(const Inventory& node, const Selection& selection) {
  if (!selection.nics || !selection.nics->asks()) return;
  for (const auto& entry : selection.nics->entries()) {
    const auto matches = [&](const Port& port) {
      return port.name && selection.nics->matches(entry, candidateOf(node, port));
    };
    if (std::ranges::none_of(node.ports, matches)) throw Error("--nics: there is no NIC {}", entry.text);
  }
}

void requireKnownCpus(const Inventory& node, const CpuSet& reserved) {
  if (!node.sockets) return;
  CpuSet all;
  for (const auto& socket : *node.sockets) {
    for (const auto& core : socket.cores) all = all | core;
  }
  if (!all.includes(reserved))
    throw Error("--reserve: the node's CPUs are {}, not {}", all.list(), reserved.list());
}

}  // namespace

void requireCores(const Inventory& node) {
  if (node.sockets) return;
  if (node.source == Inventory::Source::Machine)
    throw Error(
        "this node does not show its cores: its files lack /sys/devices/system/cpu/cpu*/topology. If it is a "
        "snapshot, take a new one");
  if (node.guessesLinks)
    throw Error(
        "this XML of hwloc's has no Core objects; run lstopo without --filter or --ignore for them, or give "
        "live or a snapshot");
  throw Error(
      "a topology file does not show cores or sockets, nor does an inventory made from one; give live, a "
      "tree, a snapshot, an inventory of a machine, or hwloc's XML with its Package and Core objects");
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
  if (visible_.gpus.empty()) {
    const bool namesMig = options_.environment(visible_.variable).value_or("").starts_with("MIG-");
    throw Error("{} {}", visible_.variable,
                namesMig ? "names a MIG device, whose GPU is not known here" : "leaves no GPU");
  }
  gpus_ = visible_.gpus;
  requireKnownPorts(node_, options_.selection);
  requireKnownCpus(node_, options_.limits.reserved);
  const auto& wanted = options_.selection.gpus;
  // Where the user has chosen the ranks' GPUs, their order is not ours to change.
  if (!wanted && visible_.variable.empty())
    std::erase_if(gpus_, [&](const Device* gpu) { return node_.isLost(*gpu); });
  if (gpus_.empty()) throw Error("there is no GPU to bind ranks to: all are lost");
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
  if (!port.name || port.isDown() || port.isOnRequestOnly || port.canBeOpened == false) return false;
  if (port.device && node_.isLost(*node_.deviceOf(port))) return false;
  return wanted ? wanted->keeps(candidateOf(node_, port)) && (wanted->asks() || carriesJobs(port.role))
                : carriesJobs(port.role);
}

std::vector<RankBinding> Binder::bind(const std::vector<const Device*>& gpuOfRank) const {
  requireCores(node_);
  const auto shares = shareCores(node_, gpuOfRank, options_.limits);
  const PathMatrix matrix(node_, options_.release.over(releaseOf(node_)));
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
  return bindRanks(options_.ranks.value_or(gpus_.size()), remarks);
}

std::vector<RankBinding> Binder::bindRanks(std::size_t count, Remarks& remarks) const {
  if (count > gpus_.size() && gpus_.size() < visible_.gpus.size())
    throw Error("{} leaves {} for {}; since no GPU is hidden, the other ranks would use those left out",
                options_.selection.gpus ? "--gpus" : "a lost GPU", counted(gpus_.size(), "GPU"),
                counted(count, "rank"));
  // Ranks beyond the GPUs start again at the first, as programs choose theirs.
  std::vector<const Device*> gpuOfRank(count);
  for (std::size_t rank = 0; rank < gpuOfRank.size(); ++rank) gpuOfRank[rank] = gpus_[rank % gpus_.size()];
  auto bound = bind(gpuOfRank);
  remarkOnShares(bound, node_, remarks);
  return bound;
}

RankBinding Binder::ownRank(const LocalRank& rank, Remarks& remarks) const {
  const auto count = options_.ranks.value_or(rank.count.value_or(std::max(gpus_.size(), rank.number + 1)));
  if (rank.number >= count)
    throw Error("the local rank is {}, and there are only {}", rank.number, counted(count, "rank"));
  Remarks ofOthers;
  // One rank's remarks will do for all.
  auto& said = rank.number == 0 ? remarks : ofOthers;
  if (visible_.gpus.size() == 1 && count > 1) return rankWithOneGpu(rank.number, count, said);
  return bindRanks(count, said)[rank.number];
}

/// The other ranks' GPUs are out of sight, so the cores are shared in a way that all of them arrive at.
RankBinding Binder::rankWithOneGpu(std::size_t rank, std::size_t count, Remarks& remarks) const {
  const auto* own = gpus_.front();
  auto all = acceleratorsOf(node_);
  std::ranges::stable_sort(all, {}, &Device::id);
  if (all.size() == count) {
    const auto ranks = bind(all);
    remarkOnShares(ranks, node_, remarks);
    return ranks[static_cast<std::size_t>(std::ranges::find(all, own) - all.begin())];
  }
  // Any rank may have a GPU beside this one, or this very one. Each has its own place on every NUMA node.
  const auto hasRoomForAll = [&](const Device* gpu) {
    const auto shares = shareCores(node_, std::vector(count, gpu), options_.limits);
    return std::ranges::all_of(shares,
                               [](const CoreShare& share) { return share.isLocal && !share.isShared; });
  };
  requireCores(node_);
  const bool isLocal = std::ranges::all_of(all, hasRoomForAll);
  if (!isLocal)
    remarks.emplace_back(
        "each rank sees only its own GPU, so the cores are shared by rank, and may be far from it");
  auto binding = bind(std::vector(count, own))[rank];
  if (!isLocal) binding.share = shareCores(node_, std::vector(count, all.front()), options_.limits)[rank];
  return binding;
}

bool Binder::isSet(const std::string& variable) const {
  return options_.environment && options_.environment(variable);
}

std::vector<Assignment> Binder::deviceOrder() const {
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
