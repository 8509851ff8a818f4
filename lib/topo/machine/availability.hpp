// What this process cannot see, and whether that is a fault.
#pragma once

#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

/// Why a device that is on the bus is not described.
enum class Availability : std::uint8_t {
  Usual,    ///< it is described, or has no driver
  Hidden,   ///< this process may not use it, as in a container
  Bonded,   ///< its port is a member of a bond
  Lost,     ///< it has a driver that does not offer it, or does not answer
  Unknown,  ///< no source could be asked, or it refused to tell the links
};

/// Why none of a vendor's sources told of its devices, or of some.
struct SourceFailure {
  enum class Kind : std::uint8_t { NotAsked, Absent, NoDriver, Mismatch, Failed, LostDevices };
  Kind kind = Kind::Failed;
  std::string source{};  ///< `NVML`
  std::string cause{};   ///< completes a sentence that starts with the source

  friend auto operator<=>(const SourceFailure&, const SourceFailure&) = default;
};

/// What the probes that have been asked so far leave unsaid of a vendor's accelerators.
struct Unlisted {
  std::set<BusId> devices{};                        ///< on the bus, with a driver, and in no probe's list
  Availability availability = Availability::Usual;  ///< of those
  std::optional<SourceFailure> failure{};
  bool hidesAny = false;  ///< a device, or a partition of one
};
Unlisted findUnlisted(const Machine& machine, const PciBus& bus, std::uint32_t vendor);

/// Of a NIC that shows no port.
Availability availabilityOfPortlessNic(const Machine& machine, const PciFunction& function);

/// Whether a vendor's probes are worth asking: the bus has its devices, or hides them and /dev shows its
/// driver.
bool mayHaveDevicesOf(const Machine& machine, const PciBus& bus, std::uint32_t vendor);

}  // namespace topo
