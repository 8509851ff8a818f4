#include "topo/guest/guest_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/loader/plugin_nets.hpp"

namespace topo {
namespace {

class GuestLayout {
 public:
  GuestLayout(const Inventory& host, const Inventory& guest, const std::vector<Passthrough>& pairs,
              Remarks& remarks)
      : host_(host), guest_(guest), remarks_(remarks) {
    for (const auto& pair : pairs) guestOf_.emplace(pair.host->index, pair.guest);
    std::set<std::uint32_t> domains;
    for (const auto& device : guest.devices) domains.insert(device.id.value_or(BusId{}).domain);
    while (domains.contains(switchDomain_)) --switchDomain_;
  }

  Inventory make(const Settings& settings) {
    layout_.hosts.emplace_back();
    addNumaNodes();
    const auto branches = placeBranches();
    const auto unpaired = placeUnpaired();
    for (std::size_t numaNode = 0; numaNode < layout_.numaNodes.size(); ++numaNode) {
      for (const auto* branch : branches[numaNode]) addBranch(*branch, numaNode, std::nullopt);
      for (const auto* device : unpaired[numaNode]) addDevice(*device, numaNode, std::nullopt);
    }
    nameHiddenPorts(settings);
    layout_.derive();
    return std::move(layout_);
  }

 private:
  using ByNumaNode = std::vector<std::vector<const Device*>>;

  void addNumaNodes() {
    std::map<std::optional<std::int64_t>, const NumaNode*> byNumber;
    for (const auto& numaNode : guest_.numaNodes) byNumber.emplace(numaNode.number, &numaNode);
    if (byNumber.size() > 1) byNumber.erase(std::nullopt);
    for (const auto& [number, numaNode] : byNumber) layout_.numaNodes.emplace_back(*numaNode).host = 0;
  }

  /// The place among the layout's NUMA nodes of the one on which the guest has a device.
  std::optional<std::size_t> numaNodeOf(const Device& guestDevice) const {
    const auto& all = layout_.numaNodes;
    const auto found = std::ranges::find(all, guest_.nodeOf(guestDevice).number, &NumaNode::number);
    return found != all.end() ? std::optional<std::size_t>(found - all.begin()) : std::nullopt;
  }

  /// The guest's devices for those in a branch of the host.
  std::vector<const Device*> passedThrough(const Device& branch) const {
    std::vector<const Device*> devices;
    for (auto pair = guestOf_.lower_bound(branch.index);
         pair != guestOf_.end() && branch.contains(host_.devices[pair->first]); ++pair)
      devices.push_back(pair->second);
    return devices;
  }

  /// A branch goes where the guest has most of its devices; if it places none, to the node at the same
  /// position.
  std::size_t numaNodeFor(const Device& branch) const {
    std::vector<int> votes(layout_.numaNodes.size());
    for (const auto* device : passedThrough(branch)) {
      if (const auto numaNode = numaNodeOf(*device)) ++votes[*numaNode];
    }
    const auto most = std::ranges::max_element(votes);
    return *most > 0 ? most - votes.begin() : branch.numaNode * votes.size() / host_.numaNodes.size();
  }

  ByNumaNode placeBranches() {
    ByNumaNode branches(layout_.numaNodes.size());
    std::vector<std::string> moves;
    for (const auto& branch : host_.devices) {
      if (branch.parent || passedThrough(branch).empty()) continue;
      const auto numaNode = numaNodeFor(branch);
      branches[numaNode].push_back(&branch);
      auto move = fmt::format("host node {} on guest node {}", host_.nodeOf(branch).number.value_or(-1),
                              layout_.numaNodes[numaNode].number.value_or(-1));
      if (std::ranges::count(moves, move) == 0) moves.push_back(std::move(move));
    }
    if (branches.size() < host_.numaNodes.size()) {
      remarks_.push_back(fmt::format("the guest has {} and the host {}; the switches stay, with {}",
                                     counted(branches.size(), "NUMA node"), host_.numaNodes.size(),
                                     listed(moves, 16)));
    }
    return branches;
  }

  ByNumaNode placeUnpaired() {
    std::set<const Device*> paired;
    for (const auto& [host, guest] : guestOf_) paired.insert(guest);
    ByNumaNode unpaired(layout_.numaNodes.size());
    for (const auto* device : guest_.endpoints()) {
      if (paired.contains(device) || device->isOnRequestOnly) continue;
      unpaired[numaNodeOf(*device).value_or(0)].push_back(device);
      remarks_.push_back(fmt::format("the guest's {} is none of the host's, and hangs off its CPU",
                                     describe(guest_, *device)));
    }
    return unpaired;
  }

  Device& addDevice(const Device& like, std::size_t numaNode, std::optional<std::size_t> parent) {
    return layout_.devices.emplace_back(
        Device{like.kind, like.address, like.ids, numaNode, parent, like.maximumLink});
  }

  void addBranch(const Device& top, std::size_t numaNode, std::optional<std::size_t> parent) {
    const auto index = layout_.devices.size();
    const auto paired = guestOf_.find(top.index);
    auto& device = addDevice(paired != guestOf_.end() ? *paired->second : top, numaNode, parent);
    // The host's link is the real one; a hypervisor shows what it likes.
    device.maximumLink = top.maximumLink;
    if (paired == guestOf_.end()) {
      // A switch keeps its ids: by them the libraries know the two levels of a Broadcom switch for one.
      device.address = inventAddress().str();
      device.ids.classCode = device.ids.classCode.value_or(kSwitchClass);
    }
    for (const auto& child : host_.branchOf(top)) {
      if (child.parent == top.index && !passedThrough(child).empty()) addBranch(child, numaNode, index);
    }
  }

  void nameHiddenPorts(const Settings& settings) {
    std::set<std::string> names;
    for (const auto& port : guest_.ports) {
      if (!isFoundOnlyByName(guest_, port, settings) || !names.insert(*port.name).second) continue;
      const auto nic = std::ranges::find(layout_.devices, guest_.deviceOf(port)->address, &Device::address);
      if (nic != layout_.devices.end())
        layout_.ports.push_back(
            {port.name, static_cast<std::size_t>(nic - layout_.devices.begin()), nic->numaNode});
    }
    const auto isHiddenByDefault = [&](const Port& port) { return isFoundOnlyByName(guest_, port, {}); };
    if (!settings.mergesVirtualFunctions && std::ranges::any_of(guest_.ports, isHiddenByDefault))
      remarks_.emplace_back(
          "the template names no net, so it applies only to jobs that set NCCL_IB_MERGE_VFS=0");
    if (layout_.ports.empty()) return;
    remarks_.push_back(
        fmt::format("the template names {}, which the library would not find by bus id; guests that share it "
                    "must call them the same",
                    counted(layout_.ports.size(), "net")));
  }

  BusId inventAddress() {
    constexpr unsigned kDevicesOnABus = 32;
    ++switches_;
    return {switchDomain_, static_cast<std::uint8_t>(0xff - switches_ / kDevicesOnABus),
            static_cast<std::uint8_t>(switches_ % kDevicesOnABus), 0};
  }

  const Inventory& host_;
  const Inventory& guest_;
  Remarks& remarks_;
  Inventory layout_;
  std::map<std::size_t, const Device*> guestOf_;  ///< by the index of the host's device
  std::uint32_t switchDomain_ = 0xffff;
  unsigned switches_ = 0;
};

}  // namespace

Inventory layOutGuest(const Inventory& host, const Inventory& guest, const std::vector<Passthrough>& pairs,
                      const Settings& settings, Remarks& remarks) {
  return GuestLayout(host, guest, pairs, remarks).make(settings);
}

}  // namespace topo
