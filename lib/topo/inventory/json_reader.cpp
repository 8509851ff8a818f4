#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/json_fields.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/xml/limits.hpp"

namespace topo {
namespace {

/// A value of the file, with the path that leads to it, for messages.
class FieldReader {
 public:
  FieldReader(const std::string& file, const nlohmann::json& value, std::string path)
      : file_(&file), value_(&value), path_(std::move(path)) {}

  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const {
    throw Error("{}: a damaged inventory: {}{}{} {}", *file_, path_, key.empty() ? "" : ".", key, cause);
  }

  bool has(const char* key) const { return find(key) != nullptr; }

  /// The items of a list; none if it is unknown.
  std::vector<FieldReader> items(const char* key) const {
    std::vector<FieldReader> readers;
    const auto* list = find(key);
    if (list == nullptr) return readers;
    if (!list->is_array()) refuse(key, "is not a list");
    for (const auto& item : *list)
      readers.emplace_back(*file_, item, fmt::format("{}.{}[{}]", path_, key, readers.size()));
    return readers;
  }

  template <class T>
  T as() const {
    T value{};
    convert("", *value_, value);
    return value;
  }

  template <class T>
  void plain(const char* key, T& value) const {
    if (!has(key)) refuse(key, "is missing");
    convert(key, *find(key), value);
  }
  template <class T>
  void plain(const char* key, std::optional<T>& value) const {
    if (const auto* stated = find(key)) convert(key, *stated, value.emplace());
  }
  template <class T>
  std::optional<T> get(const char* key) const {
    std::optional<T> value;
    plain(key, value);
    return value;
  }

  template <class T>
  void hex(const char* key, std::optional<T>& value, int /*digits*/) const {
    const auto text = get<std::string>(key);
    if (!text) return;
    value = parseInteger<T>(*text, 16);
    if (!value) refuse(key, "is not a hexadecimal number");
  }

  void flag(const char* key, bool& value) const { value = get<bool>(key).value_or(false); }
  void texts(const char* key, std::vector<std::string>& values) const {
    for (const auto& item : items(key)) values.push_back(item.as<std::string>());
  }
  template <class T>
  void records(const char* key, std::vector<T>& values) const {
    for (const auto& item : items(key)) visitFields(item, values.emplace_back());
  }
  template <class Enum>
  void named(const char* key, Enum& value, std::span<const std::string_view> names) const {
    const auto name = get<std::string>(key);
    if (!name) return;
    const auto found = std::find(names.begin(), names.end(), *name);
    if (found == names.end())
      refuse(key, fmt::format("is none of {}", fmt::join(names.subspan(names[0].empty() ? 1 : 0), ", ")));
    value = static_cast<Enum>(found - names.begin());
  }

 private:
  /// Null if the key is absent or its value is.
  const nlohmann::json* find(const char* key) const {
    if (!value_->is_object()) refuse("", "is not an object");
    const auto found = value_->find(key);
    return found == value_->end() || found->is_null() ? nullptr : &*found;
  }

  void convert(const char* key, const nlohmann::json& stated, bool& value) const {
    if (!stated.is_boolean()) refuse(key, "is neither true nor false");
    value = stated.get<bool>();
  }
  void convert(const char* key, const nlohmann::json& stated, std::string& value) const {
    if (!stated.is_string()) refuse(key, "is not text");
    value = stated.get<std::string>();
  }
  template <std::integral T>
  void convert(const char* key, const nlohmann::json& stated, T& value) const {
    if (!stated.is_number_integer() || !std::in_range<T>(stated.get<std::int64_t>()))
      refuse(key, "is not a whole number that fits");
    value = stated.get<T>();
  }
  void convert(const char* key, const nlohmann::json& stated, BusId& value) const {
    const auto id = stated.is_string() ? BusId::parseTyped(stated.get<std::string>()) : std::nullopt;
    if (!id) refuse(key, "is not a bus id");
    value = *id;
  }
  void convert(const char* key, const nlohmann::json& stated, CpuSet& value) const {
    const auto cpus = stated.is_string() ? CpuSet::fromList(stated.get<std::string>()) : std::nullopt;
    if (!cpus) refuse(key, "is not a list of CPUs such as \"0-7,16\"");
    value = *cpus;
  }

  const std::string* file_;
  const nlohmann::json* value_;
  std::string path_;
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
  explicit InventoryReader(FieldReader file) : file_(std::move(file)) {}

  Inventory read() {
    file_.plain("name", node_.name);
    file_.named("library", node_.dialect, kDialectNames);
    file_.named("source", node_.source, kSourceNames);
    for (const auto& host : file_.items("hosts")) host.hex("hash", node_.hosts.emplace_back().hash, 1);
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
      for (auto& fields : file_.items(kDeviceLists[kind])) {
        if (static_cast<DeviceKind>(kind) == DeviceKind::Nic && !fields.has("busid")) {
          loose.push_back(std::move(fields));
        } else {
          listed.push_back({fields, static_cast<DeviceKind>(kind),
                            fields.get<std::int64_t>("position").value_or(0), numaNodeOf(fields)});
        }
      }
    }
    if (listed.size() > kMostElements) file_.refuse("", "is past the limit of 100,000 devices");
    std::ranges::stable_sort(
        listed, {}, [](const ListedDevice& each) { return std::pair(each.numaNode, each.position); });
    for (const auto* top : linkToParents(listed)) addDevice(*top, std::nullopt, 1);
    for (const auto& fields : loose) addPorts(fields, std::nullopt, numaNodeOf(fields));
  }

  /// Returns those without a parent. A parent comes before its children, so there can be no loop.
  static std::vector<const ListedDevice*> linkToParents(std::vector<ListedDevice>& listed) {
    std::vector<const ListedDevice*> tops;
    std::map<std::pair<std::size_t, std::string>, ListedDevice*> latest;
    for (auto& device : listed) {
      if (const auto parent = device.fields.get<std::string>("parent")) {
        const auto found = latest.find({device.numaNode, *parent});
        if (found == latest.end())
          device.fields.refuse("parent", "names no device with a lower position on the same NUMA node");
        found->second->children.push_back(&device);
      } else {
        tops.push_back(&device);
      }
      latest[{device.numaNode, device.fields.get<std::string>("busid").value_or("")}] = &device;
    }
    return tops;
  }

  void addDevice(const ListedDevice& listed, std::optional<std::size_t> parent, std::size_t level) {
    const auto& fields = listed.fields;
    if (level > kMostLevels) fields.refuse("", "is past the limit of 64 levels of nesting");
    const auto index = node_.devices.size();
    auto& device = node_.devices.emplace_back(
        Device{.kind = listed.kind, .numaNode = listed.numaNode, .parent = parent});
    fields.plain("busid", device.address);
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
        fields.named("role", role, kRoleNames);
        if (!carriesJobs(role) && role != PortRole::Management) port.shownRole = role;
      }
    }
  }

  void readMachineFacts() {
    if (file_.has("sockets")) node_.sockets.emplace();
    for (const auto& fields : file_.items("sockets")) {
      auto& socket = node_.sockets->emplace_back();
      fields.plain("number", socket.number);
      for (const auto& core : fields.items("cores")) socket.cores.push_back(core.as<CpuSet>());
      for (const auto& cache : fields.items("caches")) socket.caches.push_back(cache.as<CpuSet>());
    }
    if (file_.has("bridges")) node_.bridges.emplace();
    for (const auto& fields : file_.items("bridges")) visitFields(fields, node_.bridges->emplace_back());
    if (const auto isShown = file_.get<bool>("peer_memory"))
      node_.peerMemory = !*isShown                                               ? PeerMemory::None
                         : file_.get<bool>("peer_memory_only_as_module") == true ? PeerMemory::AsModule
                                                                                 : PeerMemory::AsClient;
    visitFields(file_, node_);
    for (const auto& id : file_.items("unknown_accelerators"))
      node_.unknownAccelerators.push_back(id.as<BusId>());
  }

  FieldReader file_;
  Inventory node_;
  std::map<std::pair<std::size_t, std::optional<std::int64_t>>, std::size_t> numaNodes_;
};

}  // namespace

Inventory inventoryFromJson(const std::string& name, const nlohmann::json& file) {
  requireFormat(name, file, kInventoryFormat, kInventoryVersion);
  return InventoryReader({name, file, ""}).read();
}

}  // namespace topo
