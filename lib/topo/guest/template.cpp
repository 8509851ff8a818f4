#include "topo/guest/template.hpp"

#include <array>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/guest/guest_layout.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

void remarkOnPairing(const Inventory& host, const std::vector<Passthrough>& pairs, Remarks& remarks) {
  constexpr std::array<std::string_view, 4> kReasons{"by the map", "by its GUID or unique id",
                                                     "the only one of its kind", "by bus order"};
  std::set<const Device*> passed;
  std::size_t unverified = 0;
  for (const auto& pair : pairs) {
    remarks.push_back(fmt::format("host {} is guest {} ({})", describe(host, *pair.host), pair.guest->address,
                                  kReasons.at(static_cast<std::size_t>(pair.evidence))));
    passed.insert(pair.host);
    unverified += pair.evidence == Evidence::BusOrder ? 1 : 0;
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
std::map<std::pair<std::string, std::string>, PathType> nicPathTypes(const Inventory& node,
                                                                     const Release& release) {
  const PathMatrix matrix(node, release);
  std::map<std::pair<std::string, std::string>, PathType> types;
  for (const auto& gpu : matrix.accelerators()) {
    for (const auto& net : matrix.nets()) {
      if (net.device != nullptr)
        types.try_emplace({gpu.device->address, net.device->address}, matrix.between(gpu, net).type);
    }
  }
  return types;
}

void remarkOnPaths(const Inventory& host, const Inventory& layout, const std::vector<Passthrough>& pairs,
                   const Release& release, Remarks& remarks) {
  std::map<std::string, std::string> inGuest;
  for (const auto& pair : pairs) inGuest.emplace(pair.host->address, pair.guest->address);
  const auto after = nicPathTypes(layout, release);
  std::map<std::pair<PathType, PathType>, std::vector<std::string>> changes;
  for (const auto& [ends, type] : nicPathTypes(host, release)) {
    const auto found = after.find({inGuest[ends.first], inGuest[ends.second]});
    if (found != after.end() && found->second != type)
      changes[{type, found->second}].push_back(
          fmt::format("{} to {}", found->first.first, found->first.second));
  }
  for (const auto& [types, paths] : changes)
    remarks.push_back(fmt::format("{} on the host, but {} in the guest: {}", nameOf(types.first),
                                  nameOf(types.second), listed(paths)));
  if (changes.empty()) remarks.emplace_back("every GPU-NIC path has the type that it has on the host");
}

}  // namespace

GuestTemplate makeGuestTemplate(const Inventory& host, const Inventory& guest, const DeviceMap& map,
                                const Release& release, Remarks& remarks) {
  const auto pairs = pairWithHost(host, guest, map);
  if (pairs.empty())
    throw Error("none of the host's GPUs or NICs is like any of the guest's; give --map FILE");
  remarkOnPairing(host, pairs, remarks);

  auto layout = layOutGuest(host, guest, pairs, remarks);
  layout.dialect = dialectOfFileVersion(release.fileVersion);
  remarkOnPaths(host, layout, pairs, release, remarks);

  auto document = topologyOf(layout);
  auto check = validateInput(Input::fromBytes("the template", writeXml(document)),
                             {.releases = {release}, .against = &guest});
  return {std::move(document), std::move(check.front())};
}

}  // namespace topo
