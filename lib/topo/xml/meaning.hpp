#pragma once

// What the author of a file means by its elements, whatever a library makes of them.

#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/base/cpu_set.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/pcie_link.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// A whole decimal or `0x` number.
std::optional<std::int64_t> numberOf(std::string_view text);
std::optional<std::int64_t> numberOf(const Element& element, Key key);

std::optional<BusId> busIdOf(const Element& pci);
PciIds idsOf(const Element& pci);
PcieLink linkOf(const Element& pci);
/// The link as it was trained at detection: the maximum, where the file states nothing lower.
PcieLink currentLinkOf(const Element& pci);

/// What a `pci` holds, or for a template's bare leaf what its class says. Other if neither tells.
DeviceKind kindOf(const Element& pci);

/// A `cpu`'s CPUs, from a mask or a list; nothing if it states none.
std::optional<CpuSet> cpusOf(const Element& cpu);
/// The NUMA node above any element.
std::optional<std::int64_t> numaNodeOf(const Element& element);
/// `GenuineIntel family 6 model 143`, with what is unknown left out.
std::string cpuModelOf(const Element& cpu);

/// `gfx90a` for `gfx90a:xnack-` and for the number 910 that older files use.
std::string gcnName(std::string_view gcn);

/// Whether an AMD GPU's `sm` is its architecture's number, 94 for `gfx942`, rather than its count of compute
/// units.
bool isCapabilityOf(std::string_view sm, std::string_view architecture);

bool isDown(const Element& net);
/// A net's name, with the port if an adapter's ports share the name: `mlx4_0:2`.
std::string netName(const Element& net);
/// The `net` elements of a `pci` or `cpu`.
std::vector<const Element*> netsOf(const Element& holder);

/// Whether a `pci` is a GPU, or a switch that leads to nothing but one GPU: such links slow down when idle.
bool leadsToOneGpu(const Element& pci);

/// Whether `element` is an `nvlink`, `xgmi` or `hccs`.
bool isPeerLink(const Element& element);
/// Where a link of an accelerator leads, if not to another accelerator.
bool leadsToGpuSwitch(const Element& link);
bool leadsToCpu(const Element& link);
/// Whether `element` is a second `gpu` in one `pci`, as NCCL lists the halves of a GPU that MLOPart has
/// split.
bool isLaterPartition(const Element& element);

/// The `gpu` or `npu` of a `pci`.
const Element* acceleratorOf(const Element& pci);

struct NumberedDevice {
  const Element* pci;
  std::int64_t number;
};
/// The GPUs or NPUs, bare leaves too, in the order of their numbers. A number is the `dev`;
/// devices without one follow in bus order, and if two share one, all are numbered in bus order.
std::vector<NumberedDevice> numberedDevices(const Outline& outline, DeviceKind kind);

/// Whether a file names no host and lists no `gpu`, `npu` or `net`, and so says nothing of them.
bool isTemplate(const Outline& outline);

/// How a message names an element: `GPU 0000:21:00.0`, `net mlx5_0`, `NUMA node 1`.
std::string describe(const Element& element);

}  // namespace topo
