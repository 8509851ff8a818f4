#include "topo/inventory/hwloc_reader.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/hwloc_links.hpp"
#include "topo/inventory/hwloc_objects.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/machine/sysfs/network.hpp"

namespace topo {
namespace {

/// `0302 [10de:2330] [10de:16c1] a1`, where version 3 adds the programming interface.
PciIds idsOfObject(pugi::xml_node object) {
  const auto words = split(textOf(object, "pci_type"), " []:");
  const auto at = [&](std::size_t place) {
    return place < words.size() ? parseInteger<std::uint32_t>(words[place], 16) : std::nullopt;
  };
  constexpr std::size_t kInterface = 6;
  return {at(0) ? std::optional(*at(0) << 8U | at(kInterface).value_or(0)) : std::nullopt, at(1), at(2),
          at(3), at(4)};
}

/// hwloc counts a link's payload, of which the first two generations carry less for each transfer.
PcieLink linkOfObject(pugi::xml_node object) {
  constexpr double kThirdGenerationLane = 8.0 * 128 / 130 / 8;
  const double rate = leadingNumber(textOf(object, "pci_link_speed")).value_or(0);
  if (rate <= 0) return {};
  constexpr double kTolerance = 0.005;
  // Without root it takes the second generation for one of the later, and as root it knows the sixth's
  // encoding.
  for (const auto& [generation, lane] :
       {std::pair(2, 5.0 * 128 / 130 / 8), std::pair(6, 64.0 * 242 / 256 / 8)}) {
    for (int width = 1; width <= 16; width *= 2) {
      if (std::abs(rate / (lane * width) - 1) < kTolerance) return {generation, width};
    }
  }
  const double lanes = rate / kThirdGenerationLane;
  const bool isLater = std::abs(lanes / std::round(lanes) - 1) < kTolerance;
  if (isLater && lanes < 15) return {3, static_cast<int>(std::round(lanes))};
  return PcieLink::carrying(pcieBandwidth(3, isLater ? std::round(lanes) : rate));
}

bool isPciBridge(pugi::xml_node object) {
  return hasType(object, "Bridge") && !textOf(object, "pci_busid").empty();
}

class HwlocReader {
 public:
  explicit HwlocReader(const Document& file) : file_(file), machine_(file.root().child("object")) {}

  Inventory read(Remarks& remarks) {
    const auto version = leadingNumber(file_.root().attribute("version").as_string("1")).value_or(0);
    if (version < 1 || version >= 4)
      throw Error("{}: hwloc's XML of version \"{}\" is not known; versions 1 to 3 are",
                  placeOf(file_.root(), file_), textOf(file_.root(), "version"));
    if (!machine_)
      throw Error("{}: this <topology> has no object, so it is not hwloc's", placeOf(file_.root(), file_));
    isOfVersion3_ = version >= 3;
    node_.hosts.emplace_back();
    node_.guessesLinks = true;
    if (const auto name = machineInfo("HostName"); !name.empty()) node_.name = name;
    node_.hidesCpus = lacksCores();
    if (node_.hidesCpus)
      remarks.push_back(file_.source().name() +
                        ": it was taken in a job or container, and lists only the cores given to that");
    readNumaNodes();
    readSockets();
    const auto devices = objectsBelow(machine_, "PCIDev");
    // Devices are listed by NUMA node, and the last one stands for none.
    std::multimap<std::size_t, pugi::xml_node> byNumaNode;
    for (const auto object : devices) {
      const auto kind = idsOfObject(object).kind();
      if (isAccelerator(kind) || kind == DeviceKind::Nic) byNumaNode.emplace(numaNodeOf(object), object);
    }
    for (const auto& [numaNode, object] : byNumaNode) addDevice(object, numaNode);
    node_.derive();
    forgetIdleRates();
    addHwlocLinks(file_, node_, remarks);
    node_.derive();
    remarkOnLinks(devices.empty(), remarks);
    return std::move(node_);
  }

 private:
  /// Version 3 has moved some of the machine's facts to the topology.
  std::string_view machineInfo(std::string_view name) const {
    const auto value = infoOf(machine_, name);
    return value.empty() ? infoOf(file_.root(), name) : value;
  }

  CpuModel cpuModel() const {
    const auto holder =
        machine_.find_node([](pugi::xml_node each) { return !infoOf(each, "CPUVendor").empty(); });
    const auto arch = machineInfo("Architecture");
    CpuModel cpu{.family = parseInteger<std::uint16_t>(infoOf(holder, "CPUFamilyNumber")),
                 .model = parseInteger<std::uint16_t>(infoOf(holder, "CPUModelNumber"))};
    if (!arch.empty()) cpu.arch = arch == "aarch64" ? "arm64" : arch.starts_with("ppc64") ? "ppc64" : arch;
    if (holder) cpu.vendor = infoOf(holder, "CPUVendor");
    return cpu;
  }

  /// Whether whole cores are left out. With hardware threads turned off CPUs are missing too, but the same
  /// number from every core, and no package or NUMA node knows of them.
  bool lacksCores() const {
    const auto countIn = [](const std::vector<pugi::xml_node>& objects) {
      std::set<unsigned> cpus;
      for (const auto object : objects)
        std::ranges::copy(setOf(object, "complete_cpuset").value_or(CpuSet()).members(),
                          std::inserter(cpus, cpus.end()));
      return cpus.size();
    };
    const auto cores = objectsBelow(machine_, "Core");
    const auto shown = countIn(cores);
    const auto all = countIn({machine_});
    if (shown == 0 || shown >= all) return false;
    const auto ofPackages =
        std::max(countIn(objectsBelow(machine_, "Package")), countIn(objectsBelow(machine_, "NUMANode")));
    return shown < ofPackages || all % cores.size() != 0;
  }

  /// A node of memory alone repeats the CPUs of the one beside it, and is left out.
  void readNumaNodes() {
    const auto cpu = cpuModel();
    auto objects = objectsBelow(machine_, "NUMANode");
    std::ranges::stable_sort(objects, {},
                             [](pugi::xml_node each) { return each.attribute("os_index").as_int(); });
    for (const auto object : objects) {
      const auto cpus = setOf(object, node_.hidesCpus ? "complete_cpuset" : "cpuset");
      const auto overlaps = [&](const NumaNode& known) {
        return cpus && known.cpus && !(*cpus & *known.cpus).empty();
      };
      if (std::ranges::none_of(node_.numaNodes, overlaps))
        node_.numaNodes.push_back({0, object.attribute("os_index").as_int(), cpus, cpu});
    }
    if (node_.numaNodes.empty()) node_.numaNodes.push_back({0, 0, setOf(machine_, "cpuset"), cpu});
    placedNodes_ = node_.numaNodes.size();
  }

  void readSockets() {
    std::vector<Socket> sockets;
    for (const auto* type : {"Package", "Socket"}) {
      for (const auto package : objectsBelow(machine_, type)) {
        auto& socket = sockets.emplace_back(Socket{package.attribute("os_index").as_int()});
        for (const auto core : objectsBelow(package, "Core")) {
          if (const auto threads = setOf(core, "cpuset")) socket.cores.push_back(*threads);
        }
        // Version 1 has one type for the caches of every level.
        for (const auto* cacheType : {"L3Cache", "Cache"}) {
          for (const auto cache : objectsBelow(package, cacheType)) {
            if (const auto threads = setOf(cache, "cpuset"); threads && textOf(cache, "depth") == "3")
              socket.caches.push_back(*threads);
          }
        }
      }
    }
    if (std::ranges::any_of(sockets, [](const Socket& socket) { return !socket.cores.empty(); }))
      node_.sockets = std::move(sockets);
  }

  /// That of the nearest object above with a `nodeset`, if it has only one.
  std::size_t numaNodeOf(pugi::xml_node object) {
    while (object && textOf(object, "nodeset").empty()) object = object.parent();
    const auto numbers = setOf(object, "nodeset").value_or(CpuSet()).members();
    std::vector<std::size_t> fitting;
    for (std::size_t index = 0; index < placedNodes_; ++index) {
      if (placedNodes_ == 1 || std::ranges::count(numbers, node_.numaNodes[index].number) > 0)
        fitting.push_back(index);
    }
    if (fitting.size() == 1) return fitting.front();
    if (node_.numaNodes.size() == placedNodes_)
      node_.numaNodes.push_back({.cpu = node_.numaNodes.front().cpu});
    return placedNodes_;
  }

  /// The libraries skip root and downstream ports: a function's parent is the bridge two levels up.
  std::size_t place(pugi::xml_node object, std::size_t numaNode) {
    if (const auto known = placed_.find(object); known != placed_.end()) return known->second;
    const auto id = BusId::parse(textOf(object, "pci_busid"));
    if (!id) throw Error("{}: \"{}\" is not a bus id", placeOf(object, file_), textOf(object, "pci_busid"));
    const auto upstream = object.parent().parent();
    const auto parent = isPciBridge(object.parent()) && isPciBridge(upstream)
                            ? std::optional(place(upstream, numaNode))
                            : std::nullopt;
    const auto ids = idsOfObject(object);
    node_.devices.push_back({isPciBridge(object) ? DeviceKind::Switch : ids.kind(), id->str(), ids,
                             parent ? node_.devices[*parent].numaNode : numaNode, parent,
                             linkOfObject(object)});
    return placed_[object] = node_.devices.size() - 1;
  }

  void addDevice(pugi::xml_node object, std::size_t numaNode) {
    auto& device = node_.devices[place(object, numaNode)];
    if (!device.computes()) return addPorts(object, node_.devices.size() - 1);
    device.accelerator.emplace();
    if (device.ids.vendor == kAmdVendor && hasOnlyAmdGpus_) node_.dialect = Inventory::Dialect::Rccl;
    if (device.ids.vendor == kNvidiaVendor) {
      node_.dialect = Inventory::Dialect::Nccl;
      hasOnlyAmdGpus_ = false;
    }
  }

  /// Version 3 has a mask of types where earlier ones number them.
  std::vector<pugi::xml_node> systemDevicesOf(pugi::xml_node pci, unsigned number, unsigned bit) const {
    auto devices = objectsBelow(pci, "OSDev");
    std::erase_if(devices, [&](pugi::xml_node each) {
      const auto type = each.attribute("osdev_type").as_uint();
      return isOfVersion3_ ? (type & bit) == 0 : type != number;
    });
    return devices;
  }

  /// On Ethernet, the first GID is made of the port's MAC address, with ff:fe in its middle.
  static std::optional<std::uint64_t> portGuidIn(std::string_view gid) {
    const auto address = IpAddress::parse(gid);
    if (!address || address->lowerHalf() == 0 || (address->bytes[11] == 0xff && address->bytes[12] == 0xfe))
      return std::nullopt;
    return address->lowerHalf();
  }

  /// An interface of an adapter that has one port need not state its number.
  std::optional<std::string> interfaceOfPort(pugi::xml_node pci, int number) const {
    for (const auto interface : systemDevicesOf(pci, 2, 16)) {
      if (parseInteger(infoOf(interface, "Port")).value_or(1) == number)
        return std::string(textOf(interface, "name"));
    }
    return std::nullopt;
  }

  void addPorts(pugi::xml_node pci, std::size_t device) {
    constexpr std::string_view kActive = "4";
    const auto adapters = systemDevicesOf(pci, 3, 32);
    const Port common{.device = device, .numaNode = node_.devices[device].numaNode};
    for (const auto adapter : adapters) {
      const auto guid = guidOf(std::string(infoOf(adapter, "SysImageGUID")));
      for (int number = 1;; ++number) {
        const auto state = infoOf(adapter, fmt::format("Port{}State", number));
        if (state.empty() && number > 1) break;
        auto& port = node_.ports.emplace_back(common);
        port.name = textOf(adapter, "name");
        port.number = number;
        port.guid = guid;
        port.addresses.guid = portGuidIn(infoOf(adapter, fmt::format("Port{}GID0", number)));
        port.interfaceName = interfaceOfPort(pci, number);
        if (!state.empty()) port.isUp = state == kActive;
      }
    }
    if (!adapters.empty()) return;
    for (const auto interface : systemDevicesOf(pci, 2, 16)) {
      auto& port = node_.ports.emplace_back(common);
      port.name = textOf(interface, "name");
      port.number = 0;
    }
  }

  /// hwloc gives the rate of the moment, and an idle GPU slows its links to one of the first two generations.
  void forgetIdleRates() {
    for (auto& device : node_.devices) {
      if (device.maximumLink.generation <= 2 && leadsToOneGpu(node_, device)) device.maximumLink = {};
    }
  }

  void remarkOnLinks(bool lacksPci, Remarks& remarks) const {
    if (!lacksPci && objectsBelow(machine_, "Bridge").empty())
      remarks.push_back(file_.source().name() +
                        ": it lists no bridge, as under --no-bridges, so any PCIe switches are unknown and "
                        "paths may seem worse than they are");
    if (lacksPci)
      remarks.push_back(file_.source().name() +
                        ": it lists no PCI device; lstopo leaves them out under --no-io");
    if (std::ranges::none_of(node_.devices,
                             [](const Device& each) { return each.maximumLink.generation.has_value(); }))
      return;
    remarks.push_back(file_.source().name() +
                      ": hwloc gives one rate for each PCIe link, usually that of the moment; the "
                      "generations and widths here are guesses that fit it");
  }

  const Document& file_;
  pugi::xml_node machine_;
  bool isOfVersion3_ = false;
  bool hasOnlyAmdGpus_ = true;
  Inventory node_;
  std::size_t placedNodes_ = 0;
  std::map<pugi::xml_node, std::size_t> placed_;
};

}  // namespace

Inventory inventoryFromHwloc(const Document& file, Remarks& remarks) {
  return HwlocReader(file).read(remarks);
}

}  // namespace topo
