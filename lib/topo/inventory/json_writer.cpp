#include <fmt/format.h>

#include "topo/base/json.hpp"
#include "topo/inventory/json_fields.hpp"
#include "topo/inventory/json_format.hpp"

namespace topo {
namespace {

struct FieldWriter {
  Json& out;

  template <class T>
  void plain(const char* key, const T& value) {
    out[key] = value;
  }
  void plain(const char* key, const BusId& id) { out[key] = id.str(); }
  void plain(const char* key, const CpuSet& cpus) { out[key] = cpus.empty() ? "" : cpus.list(); }
  template <class T>
  void plain(const char* key, const std::optional<T>& value) {
    out[key] = nullptr;
    if (value) plain(key, *value);
  }
  template <class T>
  void hex(const char* key, const std::optional<T>& value, int digits) {
    out[key] = value ? Json(fmt::format("0x{:0{}x}", *value, digits)) : Json();
  }
  /// Rare fields are written only where they hold something.
  static bool wants(bool isKnown) { return isKnown; }
  void flag(const char* key, bool value) { out[key] = value; }
  void texts(const char* key, const std::vector<std::string>& values) { out[key] = values; }
  void texts(const char* key, const std::vector<UnreadFile>& files) {
    auto& list = out[key] = Json::array();
    for (const auto& file : files) list.push_back(file.str());
  }
  template <class T>
  void records(const char* key, const std::vector<T>& values) {
    auto& list = out[key] = Json::array();
    for (const auto& value : values) {
      FieldWriter writer{list.emplace_back()};
      visitFields(writer, value);
    }
  }
  template <class Enum>
  void named(const char* key, Enum value, std::span<const std::string_view> names) {
    const auto name = names[static_cast<std::size_t>(value)];
    out[key] = name.empty() ? Json() : Json(name);
  }
};

template <class T>
Json withFields(Json out, const T& part) {
  FieldWriter writer{out};
  visitFields(writer, part);
  return out;
}

Json jsonOfPort(const Port& port) {
  auto out = withFields(Json::object(), port);
  FieldWriter{out}.named("role", port.role, kRoleNames);
  return out;
}

Json jsonOfDevice(const Inventory& node, const Device& device, const NearestNics& nearestNics) {
  const auto& numaNode = node.nodeOf(device);
  auto out = Json::object();
  FieldWriter writer{out};
  if (device.computes()) writer.plain("number", device.number);
  out["busid"] = device.address;
  writer.plain("numa", numaNode.number);
  if (device.computes()) {
    writer.plain("cpus", numaNode.cpus);
    out["nearest_nics"] = nearestNics.at(device.index);
  }
  out["host"] = device.host;
  out["position"] = device.index;
  out["parent"] = device.parent ? Json(node.parentOf(device)->address) : Json();
  out["physical"] = node.devices[device.physical].address;
  visitFields(writer, device);
  if (device.computes()) {
    const Accelerator undescribed;
    visitFields(writer, device.accelerator ? *device.accelerator : undescribed);
    out["links"] = device.accelerator ? Json::array() : Json();
    for (const auto& link : device.accelerator ? device.accelerator->links : undescribed.links)
      out["links"].push_back(withFields(Json::object(), link));
  }
  if (device.kind == DeviceKind::Nic) out["ports"] = Json::array();
  for (const auto* port : node.portsOf(device)) out["ports"].push_back(jsonOfPort(*port));
  if (device.kind == DeviceKind::Nic) out["other_ports"] = Json::array();
  for (const auto port : device.otherPorts) out["other_ports"].push_back(jsonOfPort(node.otherPorts[port]));
  return out;
}

void addDevices(const Inventory& node, const NearestNics& nearestNics, Json& out) {
  for (std::size_t kind = 0; kind < kDeviceLists.size(); ++kind) {
    auto& list = out[kDeviceLists[kind]] = Json::array();
    for (const auto* device : node.inOrder(static_cast<DeviceKind>(kind)))
      list.push_back(jsonOfDevice(node, *device, nearestNics));
  }
  for (const auto& port : node.ports) {
    if (port.device) continue;
    const auto& numaNode = node.nodeOf(port);
    out["nics"].push_back({{"busid", nullptr},
                           {"numa", orNull(numaNode.number)},
                           {"host", numaNode.host},
                           {"ports", Json::array({jsonOfPort(port)})}});
  }
}

Json jsonOfSockets(const std::vector<Socket>& sockets) {
  auto out = Json::array();
  for (const auto& socket : sockets) {
    auto cores = Json::array();
    for (const auto& core : socket.cores) cores.push_back(core.list());
    auto caches = Json::array();
    for (const auto& cache : socket.caches) caches.push_back(cache.list());
    out.push_back({{"number", socket.number}, {"cores", std::move(cores)}, {"caches", std::move(caches)}});
  }
  return out;
}

}  // namespace

Json jsonOf(const Inventory& node, const NearestNics& nearestNics) {
  Json out{{"format", kInventoryFormat}, {"version", kInventoryVersion}, {"name", orNull(node.name)}};
  FieldWriter writer{out};
  writer.named("library", node.dialect, kDialectNames);
  writer.named("source", node.source, kSourceNames);
  addDevices(node, nearestNics, out);
  out["numa_nodes"] = Json::array();
  for (const auto& numaNode : node.numaNodes)
    out["numa_nodes"].push_back(withFields({{"host", numaNode.host}}, numaNode));
  out["hosts"] = Json::array();
  for (const auto& host : node.hosts) FieldWriter{out["hosts"].emplace_back()}.hex("hash", host.hash, 1);
  out["sockets"] = node.sockets ? jsonOfSockets(*node.sockets) : Json();
  out["bridges"] = node.bridges ? Json::array() : Json();
  for (const auto& bridge : node.bridges.value_or(std::vector<Bridge>()))
    out["bridges"].push_back(withFields(Json::object(), bridge));
  out["peer_memory"] = node.peerMemory ? Json(node.peerMemory != PeerMemory::None) : Json();
  out["peer_memory_only_as_module"] =
      node.peerMemory ? Json(node.peerMemory == PeerMemory::AsModule) : Json();
  visitFields(writer, node);
  out["unknown_accelerators"] = node.source == Inventory::Source::Machine ? Json::array() : Json();
  for (const auto id : node.unknownAccelerators) out["unknown_accelerators"].push_back(id.str());
  return out;
}

}  // namespace topo
