#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/base/json_input.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/inventory/json_names.hpp"
#include "topo/xml/limits.hpp"

namespace topo {
namespace {

template <class T>
T valueOf(const JsonValue& stated) {
  if constexpr (std::same_as<T, bool>) {
    return stated.truth();
  } else if constexpr (std::integral<T>) {
    return stated.integer<T>();
  } else if constexpr (std::same_as<T, BusId>) {
    const auto id = stated.isText() ? BusId::parseTyped(stated.text()) : std::nullopt;
    if (!id) stated.refuse("", "is not a bus id");
    return *id;
  } else if constexpr (std::same_as<T, CpuSet>) {
    auto cpus = stated.isText() ? CpuSet::fromList(stated.text()) : std::nullopt;
    if (!cpus) stated.refuse("", "is not a list of CPUs such as \"0-7,16\"");
    return std::move(*cpus);
  } else if constexpr (std::same_as<T, IpAddress> || std::same_as<T, Subnet>) {
    const auto address = T::parse(stated.text());
    if (!address)
      stated.refuse(
          "", std::same_as<T, Subnet> ? "is not a subnet such as \"192.0.2.0/24\"" : "is not an IP address");
    return *address;
  } else if constexpr (std::is_enum_v<T>) {
    const std::span names = kStoredNames<T>;
    const auto found = std::ranges::find(names, stated.text());
    if (found == names.end())
      stated.refuse("",
                    fmt::format("is none of {}", fmt::join(names.subspan(names[0].empty() ? 1 : 0), ", ")));
    return static_cast<T>(found - names.begin());
  } else if constexpr (std::same_as<T, UnreadFile>) {
    return UnreadFile::parse(stated.text());
  } else {
    return T(stated.text());
  }
}

/// Reads the fields of one object of the file.
class FieldReader {
 public:
  explicit FieldReader(JsonValue object) : object_(object) {}

  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const { object_.refuse(key, cause); }
  bool has(std::string_view key) const { return object_.find(key).has_value(); }

  /// The objects of a list; none if it is unknown.
  std::vector<FieldReader> items(std::string_view key) const {
    const auto objects = object_.items(key);
    return {objects.begin(), objects.end()};
  }

  template <class T>
  std::optional<T> get(std::string_view key) const {
    const auto stated = object_.find(key);
    return stated ? std::optional(valueOf<T>(*stated)) : std::nullopt;
  }

  /// A flag or an enumeration that is absent keeps its value, and any other must be there.
  template <class T>
  void operator()(const Field& field, T& value) const {
    if constexpr (std::same_as<T, bool> || std::is_enum_v<T>) {
      value = get<T>(field.key).value_or(value);
    } else {
      value = valueOf<T>(object_.at(field.key));
    }
  }

  template <class T>
  void operator()(const Field& field, std::optional<T>& value) const {
    if constexpr (std::unsigned_integral<T> && !std::same_as<T, bool>) {
      const auto text = get<std::string_view>(field.key);
      value = text ? parseInteger<T>(*text, 16) : std::nullopt;
      if (text && !value) refuse(field.key, "is not a hexadecimal number");
    } else {
      value = get<T>(field.key);
    }
  }

  template <class T>
  void operator()(const Field& field, std::vector<T>& values) const {
    for (const auto& item : object_.items(field.key)) {
      if constexpr (Records<std::vector<T>>) {
        const FieldReader record(item);
        visitFields(record, values.emplace_back());
      } else {
        values.push_back(valueOf<T>(item));
      }
    }
  }

  template <class T>
  void read(const char* key, T& value) const {
    (*this)(fileField(key), value);
  }

 private:
  JsonValue object_;
};

/// A device as a list has it, before it has a place in the tree.
struct ListedDevice {
  FieldReader fields;
  DeviceKind kind;
  std::int64_t position = 0;
  std::size_t numaNode = 0;
  std::vector<const ListedDevice*> children{};
};

class InventoryReader {
 public:
  explicit InventoryReader(FieldReader file) : file_(file) {}

  Inventory read() {
    file_.read("name", node_.name);
    file_.read("library", node_.dialect);
    file_.read("source", node_.source);
    for (const auto& host : file_.items("hosts")) host.read("hash", node_.hosts.emplace_back().hash);
    if (node_.hosts.empty()) node_.hosts.emplace_back();
    for (const auto& fields : file_.items("numa_nodes")) {
      auto& numaNode = node_.numaNodes.emplace_back(NumaNode{hostOf(fields)});
      visitFields(fields, numaNode);
      numaNodes_.try_emplace({numaNode.host, numaNode.number}, node_.numaNodes.size() - 1);
    }
    readDevices();
    readMachineFacts();
    node_.derive();
    return std::move(node_);
  }

 private:
  std::size_t hostOf(const FieldReader& fields) const {
    const auto host = fields.get<std::size_t>("host").value_or(0);
    if (host >= node_.hosts.size()) fields.refuse("host", "is not among the hosts");
    return host;
  }

  std::size_t numaNodeOf(const FieldReader& fields) {
    const NumaNode wanted{hostOf(fields), fields.get<std::int64_t>("numa")};
    const auto [entry, isNew] = numaNodes_.try_emplace({wanted.host, wanted.number}, node_.numaNodes.size());
    if (isNew) node_.numaNodes.push_back(wanted);
    return entry->second;
  }

  void readDevices() {
    std::vector<ListedDevice> listed;
    std::vector<FieldReader> loose;
    for (std::size_t kind = 0; kind < kDeviceLists.size(); ++kind) {
      for (const auto& fields : file_.items(kDeviceLists[kind])) {
        if (static_cast<DeviceKind>(kind) == DeviceKind::Nic && !fields.has("busid")) {
          loose.push_back(fields);
        } else {
          listed.push_back({fields, static_cast<DeviceKind>(kind),
                            fields.get<std::int64_t>("position").value_or(0), numaNodeOf(fields)});
        }
      }
    }
    if (listed.size() > kMostElements) file_.refuse("", "is past the limit of 100,000 devices");
    std::ranges::stable_sort(
        listed, {}, [](const ListedDevice& each) { return std::pair(each.numaNode, each.position); });
    node_.devices.reserve(listed.size());
    for (const auto* top : linkToParents(listed)) addDevice(*top, std::nullopt, 1);
    for (const auto& fields : loose) addPorts(fields, std::nullopt, numaNodeOf(fields));
  }

  /// Returns those without a parent. A parent comes before its children, so there can be no loop.
  static std::vector<const ListedDevice*> linkToParents(std::vector<ListedDevice>& listed) {
    std::vector<const ListedDevice*> tops;
    std::map<std::pair<std::size_t, std::string_view>, ListedDevice*> latest;
    for (auto& device : listed) {
      if (const auto parent = device.fields.get<std::string_view>("parent")) {
        const auto found = latest.find({device.numaNode, *parent});
        if (found == latest.end())
          device.fields.refuse("parent", "names no device with a lower position on the same NUMA node");
        found->second->children.push_back(&device);
      } else {
        tops.push_back(&device);
      }
      latest[{device.numaNode, device.fields.get<std::string_view>("busid").value_or("")}] = &device;
    }
    return tops;
  }

  void addDevice(const ListedDevice& listed, std::optional<std::size_t> parent, std::size_t level) {
    const auto& fields = listed.fields;
    if (level > kMostLevels) fields.refuse("", "is past the limit of 64 levels of nesting");
    const auto index = node_.devices.size();
    auto& device = node_.devices.emplace_back(
        Device{.kind = listed.kind, .numaNode = listed.numaNode, .parent = parent});
    fields.read("busid", device.address);
    if (const auto id = BusId::parse(device.address)) device.address = id->str();
    visitFields(fields, device);
    for (const auto& link : {device.maximumLink, device.trainedLink}) {
      if (!link.isPossible())
        fields.refuse("", "has a link generation or a number of lanes that does not exist");
    }
    if (device.computes() && fields.has("links")) {
      auto& accelerator = device.accelerator.emplace();
      visitFields(fields, accelerator);
      for (const auto& link : fields.items("links")) {
        visitFields(link, accelerator.links.emplace_back());
        if (!std::in_range<std::int32_t>(accelerator.links.back().count))
          link.refuse("count", "is not a whole number that fits");
      }
    }
    addPorts(fields, index, listed.numaNode);
    for (const auto* child : listed.children) addDevice(*child, index, level + 1);
  }

  void addPorts(const FieldReader& holder, std::optional<std::size_t> device, std::size_t numaNode) {
    for (const auto& [key, ports] :
         {std::pair("ports", &node_.ports), std::pair("other_ports", &node_.otherPorts)}) {
      for (const auto& fields : holder.items(key)) {
        auto& port = ports->emplace_back(Port{.device = device, .numaNode = numaNode});
        visitFields(fields, port);
        // The other roles are worked out again.
        auto role = PortRole::Jobs;
        fields.read("role", role);
        if (!carriesJobs(role) && role != PortRole::Management) port.shownRole = role;
      }
    }
  }

  void readMachineFacts() {
    if (file_.has("sockets")) node_.sockets.emplace();
    for (const auto& fields : file_.items("sockets")) {
      auto& socket = node_.sockets->emplace_back();
      fields.read("number", socket.number);
      fields.read("cores", socket.cores);
      fields.read("caches", socket.caches);
    }
    if (file_.has("bridges")) node_.bridges.emplace();
    for (const auto& fields : file_.items("bridges")) visitFields(fields, node_.bridges->emplace_back());
    if (const auto isShown = file_.get<bool>("peer_memory"))
      node_.peerMemory = !*isShown                                               ? PeerMemory::None
                         : file_.get<bool>("peer_memory_only_as_module") == true ? PeerMemory::AsModule
                                                                                 : PeerMemory::AsClient;
    visitFields(file_, node_);
    file_.read("unknown_accelerators", node_.unknownAccelerators);
  }

  FieldReader file_;
  Inventory node_;
  std::map<std::pair<std::size_t, std::optional<std::int64_t>>, std::size_t> numaNodes_;
};

}  // namespace

Inventory inventoryFromJson(const JsonFile& file) {
  file.requireFormat(kInventoryFormat, kInventoryVersion);
  return InventoryReader(FieldReader(file.root("inventory"))).read();
}

}  // namespace topo
