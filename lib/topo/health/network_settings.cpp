#include <map>

#include "topo/health/checks.hpp"
#include "topo/machine/sysfs/gids.hpp"

namespace topo {

// Whether the library's variables name an interface and a GID that the node has.
namespace {

void checkSocketInterfaces(const Checkup& checkup, const Machine& machine, const NicSelection& selection,
                           const Setting& setting) {
  const auto all = machine.list("/sys/class/net");
  std::vector<std::string> up;
  for (const auto& name : all) {
    if (name == "bonding_masters" || readInterfaceState(machine, name).isUp == false) continue;
    if (selection.keeps({name, std::nullopt, std::nullopt})) return;
    up.push_back(name);
  }
  auto& finding = checkup.report(Rule::SettingUnusable, "{}={} from {} matches no interface that is up",
                                 setting.name, setting.value, setting.origin);
  if (!up.empty()) finding.note("those are {}", listed(up, 8));
  // Every host has a loopback interface, so this one's have not been captured.
  if (all.empty()) finding.severity = Severity::Warning;
}

enum class GidFault : std::uint8_t { Missing, LinkLocal, FirstVersion };

std::optional<GidFault> findGidFault(const Machine& machine, const Port& port, int index) {
  const auto& gids = port.addresses.gids;
  const auto listed = std::ranges::find(gids, index, &Gid::index);
  const auto picked = listed != gids.end() ? *listed : readGid(machine, *port.name, *port.number, index);
  if (!picked) return GidFault::Missing;
  const auto* best = bestRoutableGid(gids);
  if (best != nullptr && !picked->isRoutable()) return GidFault::LinkLocal;
  return best != nullptr && picked->version == 1 && best->version == 2 ? std::optional(GidFault::FirstVersion)
                                                                       : std::nullopt;
}

void checkGidIndex(const Checkup& checkup, const Machine& machine, const Settings& settings,
                   const Setting& setting) {
  std::map<GidFault, std::vector<const Port*>> faulty;
  for (const auto& port : checkup.node.ports) {
    if (port.addresses.gids.empty() || !port.servesJobs() || !checkup.scope.covers(port) ||
        !settings.allowsRdmaPort(*port.name, port.number))
      continue;
    if (const auto fault = findGidFault(machine, port, *settings.gidIndex)) faulty[*fault].push_back(&port);
  }
  for (const auto& [fault, ports] : faulty) {
    constexpr std::array kPicks{"no GID", "a link-local GID", "a GID of RoCE v1"};
    std::vector<std::string> labels;
    for (const auto* port : ports) labels.push_back(port->label);
    auto& finding =
        checkup.report(Rule::SettingUnusable, "{}={} from {} picks {} on {}", setting.name, setting.value,
                       setting.origin, kPicks.at(static_cast<std::size_t>(fault)), listed(labels));
    if (const auto index = ports.front()->gidIndex)
      finding.note("the routable one of {} is at index {}", ports.front()->label, *index);
    if (fault != GidFault::Missing) finding.severity = Severity::Warning;
  }
}

}  // namespace

void checkNetworkSettings(const Checkup& checkup, const Machine& machine, std::span<const Setting> lines,
                          const Settings& settings) {
  if (settings.socketInterfaces)
    checkSocketInterfaces(checkup, machine, *settings.socketInterfaces,
                          *findSetting(machine, "NCCL_SOCKET_IFNAME", lines));
  if (settings.gidIndex >= 0)
    checkGidIndex(checkup, machine, settings, *findSetting(machine, "NCCL_IB_GID_INDEX", lines));
}

}  // namespace topo
