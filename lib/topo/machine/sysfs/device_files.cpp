#include "topo/machine/sysfs/device_files.hpp"

#include <fmt/format.h>

#include "topo/base/text.hpp"

namespace topo {

Confinement readConfinement(const Machine& machine) {
  const auto answer = machine.ask(Topic::Confinement);
  if (answer == "job") return Confinement::Job;
  if (answer == "container") return Confinement::Container;
  return answer ? Confinement::None : Confinement::Unknown;
}

Access readAccess(const Machine& machine, const std::string& name) {
  const auto answer = machine.ask(Topic::Access, "/dev/" + name, Need::None);
  if (answer == "allowed") return Access::Allowed;
  if (answer == "denied") return Access::Denied;
  return answer ? Access::Absent : Access::Unknown;
}

std::optional<std::vector<std::string>> listDeviceFiles(const Machine& machine) {
  if (!machine.ask(Topic::Directory, "/dev", Need::Detail)) return std::nullopt;
  return machine.list("/dev", Need::Detail);
}

bool isDeviceFileOf(const Vendor& vendor, std::string_view name) {
  return !vendor.deviceNodes.empty() && name.starts_with(vendor.deviceNodes) &&
         parseInteger(name.substr(vendor.deviceNodes.size()));
}

std::optional<std::int64_t> readDeviceMinor(const Machine& machine, BusId id) {
  const auto text =
      machine.value(fmt::format("/proc/driver/nvidia/gpus/{}/information", id.str()), Need::None)
          .value_or("");
  return parseInteger<std::uint16_t>(valueAfter(text, "Device Minor:"));
}

std::optional<bool> hasDeviceFile(const Machine& machine, std::string_view name) {
  const auto names = listDeviceFiles(machine);
  // A capture may keep only some, and an older anonymized snapshot has stand-ins for these names.
  if (!names || std::ranges::count(*names, "null") == 0) return std::nullopt;
  return std::ranges::count(*names, name) > 0;
}

std::optional<bool> hasImexChannel(const Machine& machine) {
  const std::string name = "nvidia-caps-imex-channels";
  const auto hasFolder = hasDeviceFile(machine, name);
  if (hasFolder != true) return hasFolder;
  const auto channels = machine.ask(Topic::Directory, "/dev/" + name, Need::Detail);
  return channels ? std::optional(!channels->empty()) : std::nullopt;
}

}  // namespace topo
