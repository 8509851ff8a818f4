#include <fmt/format.h>

#include "topo/base/json.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/inventory/json_names.hpp"

namespace topo {
namespace {

struct FieldWriter {
  Json& out;

  template <class T>
  static Json jsonOfValue(const Field& field, const T& value) {
    if constexpr (kIsOptional<T>) {
      return value ? jsonOfValue(field, *value) : Json();
    } else if constexpr (std::is_enum_v<T>) {
      return storedNameOf(value).empty() ? Json() : Json(storedNameOf(value));
    } else if constexpr (std::unsigned_integral<T> && !std::same_as<T, bool>) {
      return fmt::format("0x{:0{}x}", value, field.hexDigits);
    } else if constexpr (std::same_as<T, CpuSet>) {
      return value.empty() ? "" : value.list();
    } else if constexpr (requires { value.str(); }) {
      return value.str();
    } else {
      return value;
    }
  }

  template <class T>
  void operator()(const Field& field, const T& value) {
    if (auto json = jsonOfValue(field, value); !field.isRare || !json.is_null())
      out[field.key] = std::move(json);
  }

  template <class T>
  void operator()(const Field& field, const std::vector<T>& values) {
    auto& list = out[field.key] = Json::array();
    for (const auto& value : values) {
      if constexpr (Records<std::vector<T>>) {
        FieldWriter record{list.emplace_back()};
        visitFields(record, value);
      } else {
        list.push_back(jsonOfValue(field, value));
      }
    }
  }

  template <class T>
  void write(const char* key, const T& value) {
    (*this)(fileField(key), value);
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
  FieldWriter{out}.write("role", port.role);
  return out;
}

Json jsonOfDevice(const Inventory& node, const Device& device, const NearestNics& nearestNics) {
  const auto& numaNode = node.nodeOf(device);
  auto out = Json::object();
  FieldWriter writer{out};
  if (device.computes()) writer.write("number", device.number);
  out["busid"] = device.address;
  writer.write("numa", numaNode.number);
  if (device.computes()) {
    writer.write("cpus", numaNode.cpus);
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
  writer.write("library", node.dialect);
  writer.write("source", node.source);
  addDevices(node, nearestNics, out);
  out["numa_nodes"] = Json::array();
  for (const auto& numaNode : node.numaNodes)
    out["numa_nodes"].push_back(withFields({{"host", numaNode.host}}, numaNode));
  out["hosts"] = Json::array();
  for (const auto& host : node.hosts) FieldWriter{out["hosts"].emplace_back()}.write("hash", host.hash);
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
