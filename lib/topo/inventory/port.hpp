#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "topo/inventory/field.hpp"
#include "topo/machine/sysfs/gids.hpp"
#include "topo/machine/sysfs/port_role.hpp"
#include "topo/machine/sysfs/wear.hpp"

namespace topo {

void visitFields(auto& visit, Is<Interface> auto&... member) {
  visit(machineField("name").naming(), member.name...);
  visit(machineField("up"), member.isUp...);
  visit(machineField("megabits"), member.megabits...);
}

void visitFields(auto& visit, Is<Gid> auto&... gid) {
  visit(machineField("index"), gid.index...);
  visit(machineField("address").as(Field::Sharing::Own), gid.address...);
  visit(machineField("roce_version"), gid.version...);
}

struct Port {
  std::optional<std::string> name{};
  std::optional<std::size_t> device{};  ///< none for USB, Hyper-V and software interfaces
  std::size_t numaNode = 0;
  std::optional<std::int64_t> number{};         ///< on its adapter, from 1; 0 for an interface without RDMA
  std::optional<std::int64_t> libraryNumber{};  ///< among the nets that a library sees
  std::optional<bool> isUp{};
  std::optional<std::int64_t> megabits{};
  std::optional<std::uint64_t> guid{};
  std::optional<bool> gpuDirect{};

  // What no topology file holds.
  std::optional<std::string> linkLayer{};
  std::optional<PortRole> shownRole{};  ///< where the machine shows one that its speed does not tell
  std::optional<bool> canBeOpened{};
  bool awaitsManager = false;        ///< its link is up, and no subnet manager has brought it into the fabric
  std::vector<Interface> members{};  ///< of a bond
  PortCounts counts{};
  std::optional<std::string> interfaceName{};  ///< its IP side
  std::optional<std::int64_t> mtu{};           ///< of that, on Ethernet
  PortAddresses addresses{};
  std::optional<bool>
      isRoutable{};  ///< these two are what its GIDs say, of which a fleet's variant keeps no address
  std::optional<std::int64_t> gidIndex{};
  bool isOnRequestOnly = false;  ///< a software interface, or a port of such a virtual function
  bool wasJoined = false;  ///< a library listed it with another under one name, and `diff` has split them

  // Derived by Inventory::derive.
  std::size_t index = 0;
  std::string label{};  ///< its name, with the number if an adapter's ports share the name: `mlx4_0:2`
  PortRole role = PortRole::Jobs;

  bool isDown() const { return isUp == false; }
  bool servesJobs() const { return carriesJobs(role) && !isDown(); }
  bool isRdma() const { return number != 0; }

  friend auto operator<=>(const Port&, const Port&) = default;
};

void visitFields(auto& visit, Is<Port> auto&... port) {
  visit(fileField("name").naming(), port.name...);
  visit(machineField("port").compared(), port.number...);
  visit(fileField("dev"), port.libraryNumber...);
  visit(machineField("up"), port.isUp...);
  visit(fileField("megabits").compared(), port.megabits...);
  visit(machineField("link_layer").compared().open(), port.linkLayer...);
  visit(fileField("guid").hex(1).as(Field::Sharing::Joint), port.guid...);
  visit(fileField("gpudirect").compared(), port.gpuDirect...);
  visit(machineField("can_be_opened").compared(), port.canBeOpened...);
  visit(machineField("awaits_subnet_manager"), port.awaitsManager...);
  visit(machineField("saturated_counters"), port.counts.saturated...);
  visit(machineField("link_drops").counting("link drop", 10), port.counts.linkDrops...);
  visit(machineField("link_recoveries").counting("link retraining", 20), port.counts.linkRecoveries...);
  visit(machineField("symbol_errors").counting("symbol error", 1000), port.counts.symbolErrors...);
  visit(machineField("receive_errors").counting("receive error", 1000), port.counts.receiveErrors...);
  visit(machineField("interface").naming(), port.interfaceName...);
  visit(machineField("mtu").comparedAs(DifferenceKind::Mtu), port.mtu...);
  visit(machineField("port_guid").hex(16).as(Field::Sharing::Own), port.addresses.guid...);
  visit(machineField("subnet").as(Field::Sharing::Own), port.addresses.subnet...);
  visit(machineField("gids"), port.addresses.gids...);
  visit(machineField("routable").comparedAs(DifferenceKind::RoutableGid), port.isRoutable...);
  visit(machineField("gid_index").comparedAs(DifferenceKind::GidIndex), port.gidIndex...);
  visit(machineField("members"), port.members...);
}

}  // namespace topo
