#include "topo/guest/template.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/guest/guest_layout.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/plan/cost.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

void remarkOnPairing(const Inventory& host, const std::vector<Passthrough>& pairs, Remarks& remarks) {
  constexpr std::array<std::string_view, 4> kReasons{"by the map", "by its GUID or unique id",
                                                     "the only one of its kind", "by bus order"};
  std::set<const Device*> passed;
  const auto unverified =
      static_cast<std::size_t>(std::ranges::count(pairs, Evidence::BusOrder, &Passthrough::evidence));
  if (unverified == 0)
    remarks.push_back(
        fmt::format("paired {} with the host's, each for certain", counted(pairs.size(), "device")));
  for (const auto& pair : pairs) {
    passed.insert(pair.host);
    if (unverified == 0) continue;
    remarks.push_back(fmt::format("host {} is guest {} ({})", describe(host, *pair.host), pair.guest->address,
                                  kReasons.at(static_cast<std::size_t>(pair.evidence))));
  }
  std::vector<std::string> dropped;
  for (const auto* device : host.endpoints()) {
    if (!passed.contains(device)) dropped.push_back(describe(host, *device));
  }
  if (!dropped.empty()) remarks.push_back("not passed through, and dropped: " + listed(dropped, 8));
  if (unverified == 0) return;
  remarks.push_back(
      fmt::format("warning: the pairing of {} by bus order is unverified: a guest's order is often not the "
                  "host's; check it, or give --map",
                  counted(unverified, "device")));
}

/// The type of each path from a GPU or NPU to a NIC, by their bus ids.
using NicPathTypes = std::map<std::pair<std::string, std::string>, PathType>;

NicPathTypes describedPathTypes(const Inventory& node, const Release& release) {
  const PathMatrix matrix(node, release);
  NicPathTypes types;
  for (const auto& gpu : matrix.accelerators()) {
    for (const auto& net : matrix.nets()) {
      if (net.device != nullptr)
        types.try_emplace({gpu.device->address, net.device->address}, matrix.between(gpu, net).type);
    }
  }
  return types;
}

/// As a job in the guest gets them. What no job there uses, such as an NPU or a NIC without a driver, stays
/// as described.
NicPathTypes mergedPathTypes(const Inventory& layout, const Document& file, const Inventory& guest,
                             const Release& release) {
  auto types = describedPathTypes(layout, release);
  const Outline outline(file);
  Findings saidByTheCheck;
  const auto merged = mergeWithMachine(outline, guest, release, saidByTheCheck);
  const auto fabric = fabricOf(merged, release);
  const Paths paths(fabric, release);
  for (const auto id : fabric.all(NodeKind::Net)) {
    const auto net = std::ranges::find(merged.nets, fabric.nodes[id].name, &PluginNet::name);
    const auto* nic = net != merged.nets.end() ? guest.deviceOf(*net->port) : nullptr;
    if (nic == nullptr) continue;
    for (const auto gpu : fabric.all(NodeKind::Gpu))
      types[{fabric.nodes[gpu].name, nic->address}] = paths.hardware(gpu, id).type;
  }
  return types;
}

/// A NIC whose ports the guest does not show cannot be named, and so may not be found.
bool warnOfUnnamedNics(const std::vector<Passthrough>& pairs, const Release& release, Remarks& remarks) {
  std::vector<BusId> unnamed;
  for (const auto& pair : pairs) {
    const auto& nic = *pair.guest;
    if (nic.kind == DeviceKind::Nic && nic.ports.empty() && nic.id && nic.id->device != 0)
      unnamed.push_back(*nic.id);
  }
  if (unnamed.empty() || !release.settings.mergesVirtualFunctions) return false;
  remarks.push_back(
      fmt::format("warning: the guest shows no port of NIC {}, so the template cannot name it; its switches "
                  "then apply only with NCCL_IB_MERGE_VFS=0",
                  listedBusIds(unnamed)));
  return true;
}

void remarkOnPaths(const NicPathTypes& before, const NicPathTypes& after,
                   const std::vector<Passthrough>& pairs, const Release& release, Remarks& remarks) {
  std::map<std::string, std::string> inGuest;
  for (const auto& pair : pairs) inGuest.emplace(pair.host->address, pair.guest->address);
  std::map<std::pair<PathType, PathType>, std::vector<std::string>> changes;
  for (const auto& [ends, type] : before) {
    const auto found = after.find({inGuest[ends.first], inGuest[ends.second]});
    if (found != after.end() && found->second != type)
      changes[{type, found->second}].push_back(
          fmt::format("{} to {}", found->first.first, found->first.second));
  }
  for (const auto& [types, paths] : changes)
    remarks.push_back(fmt::format("{} on the host, but {} in the guest: {}", nameOf(types.first),
                                  nameOf(types.second), listed(paths)));
  const bool restsOnGuess = std::ranges::count(pairs, Evidence::BusOrder, &Passthrough::evidence) > 0;
  if (!warnOfUnnamedNics(pairs, release, remarks) && changes.empty() && !restsOnGuess)
    remarks.emplace_back("every GPU-NIC path has the type that it has on the host");
}

void remarkOnCosts(const Document& file, const Inventory& guest, const Release& release, Remarks& remarks) {
  const Estimate withFile(subjectOnMachine(Outline(file), guest, release));
  for (const auto& cost : withFile.costsOf(Estimate(subjectOnMachine(Outline(), guest, release))))
    remarks.push_back("without this template, " + describe(cost));
}

}  // namespace

GuestTemplate makeGuestTemplate(const Inventory& host, const Inventory& guest, const DeviceMap& map,
                                const Release& release, Remarks& remarks) {
  const auto pairs = pairWithHost(host, guest, map);
  if (pairs.empty())
    throw Error("none of the host's GPUs or NICs is like any of the guest's; give --map FILE");
  remarkOnPairing(host, pairs, remarks);

  auto layout = layOutGuest(host, guest, pairs, release.settings, remarks);
  layout.dialect = dialectOfFileVersion(release.fileVersion);

  auto document = topologyOf(layout, release.nodeOfUnplacedDevices);
  remarkOnPaths(describedPathTypes(host, release), mergedPathTypes(layout, document, guest, release), pairs,
                release, remarks);
  remarkOnCosts(document, guest, release, remarks);
  auto check = validateInput(Input::fromBytes("the template", writeXml(document)),
                             {.releases = {release}, .against = &guest});
  return {std::move(document), std::move(check.front())};
}

}  // namespace topo
