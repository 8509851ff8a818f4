#include "topo/machine/sysfs/pci_bus.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topo {

Answer PciFunction::value(std::string_view file, Need need) const {
  return machine_->value(joinPath(path_, file), need);
}

std::array<std::string, 5> PciFunction::idTexts() const {
  // uevent holds all five, and opening files is most of the time that detection takes. But captures often
  // lack it, and an edited tree's may be stale, so it counts only if it agrees with what is known.
  const auto event = value("uevent", Need::None).value_or("");
  std::vector<std::uint32_t> numbers;
  for (const std::string_view label : {"PCI_CLASS=", "PCI_ID=", "PCI_SUBSYS_ID="}) {
    const auto rest = std::string_view(event).substr(std::min(event.find(label), event.size()));
    for (const auto part : split(rest.substr(0, rest.find('\n')), "=:")) {
      if (const auto number = parseInteger<std::uint32_t>(part, 16)) numbers.push_back(*number);
    }
  }
  const auto known = ids_.value_or(PciIds{});
  if (numbers.size() == 5 && known.classCode.value_or(numbers[0]) == numbers[0] &&
      known.vendor.value_or(numbers[1]) == numbers[1] && known.device.value_or(numbers[2]) == numbers[2]) {
    const auto spelt = [&](std::size_t i) { return fmt::format("{:#0{}x}", numbers[i], i == 0 ? 8 : 6); };
    return {spelt(0), spelt(1), spelt(2), spelt(3), spelt(4)};
  }
  const auto read = [&](std::string_view file) { return value(file).value_or(""); };
  return {read("class"), read("vendor"), read("device"), read("subsystem_vendor"), read("subsystem_device")};
}

const PciIds& PciFunction::ids() const {
  if (ids_) return *ids_;
  const auto read = [&](std::string_view file) {
    return parseInteger<std::uint32_t>(value(file).value_or(""), 16);
  };
  auto& ids = ids_.emplace(PciIds{read("class")});
  const auto base = ids.classCode.value_or(0) >> 16U;
  const bool movesData = ids.classCode.value_or(0) >> 8U == 0x0801;
  if (base == 0x03 || base == 0x12 || movesData) ids.vendor = read("vendor");
  if (base == 0x02 || base == 0x03 || base == 0x12 || movesData) ids.device = read("device");
  return ids;
}

std::optional<BusId> PciFunction::portId() const {
  return BusId::parse(baseName(parentPath(path_)));
}

std::optional<PciFunction> PciFunction::port() const {
  const auto id = portId();
  return id ? std::optional(PciFunction(*machine_, *id, std::string(parentPath(path_)))) : std::nullopt;
}

std::optional<PciFunction> PciFunction::upstream() const {
  const auto above = port();
  return above ? above->port() : std::nullopt;
}

LinkFigures PciFunction::figures(std::string_view which) const {
  auto speed = value(std::string(which) + "_link_speed").value_or("");
  if (!leadingNumber(speed)) speed.clear();
  auto width = parseInteger(value(std::string(which) + "_link_width").value_or(""));
  // A function that does not answer reads as all ones: 63 or 255 lanes.
  const bool isSilent = width > 32;
  return {speed, isSilent ? 0 : width, isSilent};
}

LinkFigures PciFunction::maximumLink() const {
  return figures("max");
}

LinkFigures PciFunction::currentLink() const {
  return isAsleep() ? LinkFigures{} : figures("current");
}

std::optional<std::uint16_t> PciFunction::acsControl() const {
  if (isAsleep()) return std::nullopt;
  return parseInteger<std::uint16_t>(machine_->ask(Topic::Acs, path_, Need::None).value_or(""), 16);
}

bool PciFunction::isDataDirectPath() const {
  if (!ids().isDataDirect()) return false;
  const auto above = upstream();
  return ids().device ||
         (above && parseInteger<std::uint32_t>(above->value("vendor").value_or(""), 16) == kMellanoxVendor);
}

Answer PciFunction::driver() const {
  const auto target = machine_->ask(Topic::LinkTarget, path_ + "/driver");
  return target ? Answer(baseName(*target)) : std::nullopt;
}

int PciFunction::numaNode() const {
  return parseInteger(value("numa_node").value_or("")).value_or(-1);
}

CpuSet PciFunction::localCpus() const {
  const auto list = value("local_cpulist");
  return (list ? CpuSet::fromList(*list) : CpuSet::fromMask(value("local_cpus").value_or("")))
      .value_or(CpuSet());
}

bool PciFunction::hasVisibleParent() const {
  return machine_->ask(Topic::LinkTarget, path_ + "/physfn").has_value();
}

std::vector<BusId> PciFunction::linkedSwitches() const {
  std::vector<BusId> peers;
  for (const auto& name : machine_->list("/sys/kernel/pci_switch_link/virtual_switch_links/" + id_.str())) {
    if (const auto peer = BusId::parse(name); peer && *peer != id_) peers.push_back(*peer);
  }
  return peers;
}

bool hasDeviceOf(const PciBus& bus, std::uint32_t vendor) {
  return std::any_of(bus.begin(), bus.end(),
                     [&](const auto& entry) { return entry.second.isAcceleratorOf(vendor); });
}

std::vector<BusId> findUnknownAccelerators(const PciBus& bus) {
  constexpr std::uint32_t kCoprocessorSubclass = 0x0b40;
  constexpr std::uint32_t kControllerWithoutDisplay = 0x0302;
  const bool hasKnown = std::any_of(
      bus.begin(), bus.end(), [](const auto& entry) { return vendorOf(entry.second.ids()) != nullptr; });
  std::vector<BusId> found;
  for (const auto& [id, function] : bus) {
    const auto subclass = function.ids().classCode.value_or(0) >> 8U;
    const bool computes = function.ids().hasAcceleratorClass() || subclass == kControllerWithoutDisplay ||
                          (subclass == kCoprocessorSubclass && !hasKnown && function.port());
    // The Pollara NIC has functions of the accelerators' class beside its Ethernet one.
    const bool isKnownOtherwise =
        function.ids().vendor == kPensandoVendor || function.ids().isParavirtualGpu();
    if (computes && !isKnownOtherwise && function.kind() == DeviceKind::Other) found.push_back(id);
  }
  return found;
}

bool hidesGpus(const PciBus& bus) {
  return bus.empty() ||
         std::ranges::any_of(bus, [](const auto& entry) { return entry.second.ids().isParavirtualGpu(); });
}

PciBus readPciBus(const Machine& machine) {
  const std::string directory = "/sys/bus/pci/devices";
  PciBus bus;
  const auto names = machine.ask(Topic::Directory, directory).value_or("");
  for (const auto name : split(names, "/")) {
    const auto id = BusId::parse(name);
    auto path = id ? machine.realPath(joinPath(directory, name)) : std::nullopt;
    if (path) bus.emplace(*id, PciFunction(machine, *id, std::move(*path)));
  }
  // A function with another below it is a bridge, so most classes need not be read.
  for (const auto& [id, function] : bus) {
    const auto port = function.portId();
    if (const auto bridge = port ? bus.find(*port) : bus.end(); bridge != bus.end())
      bridge->second.ids_ = PciIds{kSwitchClass};
  }
  return bus;
}

}  // namespace topo
