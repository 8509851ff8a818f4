#pragma once

#include <array>

#include "topo/base/cpu_set.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/pcie_link.hpp"
#include "topo/base/vendor.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

/// A link's figures as the kernel spells them.
struct LinkFigures {
  std::string speed;         ///< empty if unknown
  std::optional<int> width;  ///< nothing if there is no such file; the kernel says 0 for unknown

  bool isSilent = false;  ///< it does not answer, so its width says nothing

  PcieLink link() const { return PcieLink::parse(speed, std::to_string(width.value_or(0))); }
};

inline constexpr const char* kPassthroughDriver = "vfio-pci";

/// Whether it holds a device for a virtual machine, or for a program that drives it itself.
inline bool holdsForOthers(std::string_view driver) {
  return contains(driver, "vfio") || driver == "pci-stub" || driver == "igb_uio" ||
         driver == "uio_pci_generic";
}

/// Whether a job can use a device through that driver. The GPUs' other drivers only draw.
inline bool drivesJobs(std::string_view driver) {
  return !holdsForOthers(driver) && driver != "nouveau" && driver != "radeon";
}

/// A PCI function's directory in sysfs.
class PciFunction {
 public:
  PciFunction(const Machine& machine, BusId id, std::string path)
      : machine_(&machine), id_(id), path_(std::move(path)) {}

  BusId id() const { return id_; }
  const std::string& path() const { return path_; }
  Answer value(std::string_view file, Need need = Need::Vital) const;
  /// `class`, `vendor`, `device`, `subsystem_vendor` and `subsystem_device`, as the kernel spells them.
  /// Empty where unknown.
  std::array<std::string, 5> idTexts() const;
  /// Reads only the ids that tell its kind and model.
  const PciIds& ids() const;
  DeviceKind kind() const { return ids().kind(); }
  bool isAcceleratorOf(std::uint32_t vendor) const {
    const auto* maker = vendorOf(ids());
    return maker != nullptr && maker->id == vendor;
  }

  /// The bridge one directory up: the root or downstream port at the other end of this function's link.
  std::optional<PciFunction> port() const;
  /// The switch above, as the libraries find it: two directories up, skipping the port.
  std::optional<PciFunction> upstream() const;

  LinkFigures maximumLink() const;
  /// Unknown for a sleeping device, whose link is not as a job would find it.
  LinkFigures currentLink() const;
  bool isAsleep() const { return value("power/runtime_status") == "suspended"; }
  /// Only root can read it, and only while the function is awake.
  std::optional<std::uint16_t> acsControl() const;
  bool isDataDirectPath() const;

  /// The name of the driver that is bound to it.
  Answer driver() const;
  /// -1 if the firmware does not say.
  int numaNode() const;
  CpuSet localCpus() const;
  /// Whether it is a virtual function of a function that this machine also sees.
  bool hasVisibleParent() const;
  /// The halves of the same Broadcom switch that it has a direct link to.
  std::vector<BusId> linkedSwitches() const;

 private:
  friend std::map<BusId, PciFunction> readPciBus(const Machine& machine);

  std::optional<BusId> portId() const;
  LinkFigures figures(std::string_view which) const;

  const Machine* machine_;
  BusId id_;
  std::string path_;
  mutable std::optional<PciIds> ids_;
};

/// Every function, by address.
using PciBus = std::map<BusId, PciFunction>;
PciBus readPciBus(const Machine& machine);

/// The accelerators of vendors that topo does not know. Servers have co-processors for other work too, so a
/// function of that class counts only if it sits in a slot of a machine without any known accelerator.
std::vector<BusId> findUnknownAccelerators(const PciBus& bus);

/// Whether the bus has an accelerator of that vendor.
bool hasDeviceOf(const PciBus& bus, std::uint32_t vendor);

/// Whether it would show no GPU even if there were some, as under gVisor and WSL 2.
bool hidesGpus(const PciBus& bus);

}  // namespace topo
