#include "topo/loader/own_release.hpp"

#include "topo/base/error.hpp"
#include "topo/inventory/machine_facts.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/inventory/topology_writer.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

namespace topo {

const Release& installedOr(const Release& newest, const InstalledLibrary& installed) {
  static std::mutex mutex;
  static std::map<InstalledLibrary, std::optional<Release>> known;
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] = known.try_emplace(installed);
  auto& release = entry->second;
  if (isNew) {
    try {
      release = releaseNamed(installed.release);
      release->origin = {ReleaseOrigin::Kind::Installed, installed.path};
    } catch (const Error&) {
      release.reset();  // a ROCm whose RCCL is not known
    }
  }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): `newest` is an entry of a static table
  return release && release->library == newest.library ? *release : newest;
}

const Release& installedOr(const Release& newest, const Inventory& node) {
  return node.library ? installedOr(newest, {*node.library, node.libraryPath.value_or("")}) : newest;
}

const Release& releaseOf(const Inventory& node) {
  return installedOr(newestRelease(libraryOf(node.dialect)), node);
}

const Release& releaseOf(const Document& topology) {
  return releaseOfFile(get(topology.root(), Key::Version).value_or(""));
}

Inventory withUnplacedAsInFile(Inventory node) {
  const int home = releaseOf(node).nodeOfUnplacedDevices;
  const bool hasUnplaced =
      std::ranges::any_of(node.numaNodes, [](const NumaNode& each) { return !each.number; });
  if (node.source == Inventory::Source::File || home < 0 || !hasUnplaced) return node;
  auto placed = inventoryOf(topologyOf(node, home));
  addFactsFrom(placed, node);
  return placed;
}

}  // namespace topo
