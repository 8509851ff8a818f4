#pragma once

// What the author of a file means by its elements, whatever a library makes of them.

#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/base/cpu_set.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/pcie_link.hpp"
#include "topo/base/text.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// A whole decimal or `0x` number.
std::optional<std::int64_t> numberOf(std::string_view text);
inline std::optional<std::int64_t> numberOf(const Element& element, Key key) {
  const auto* attribute = element.find(key);
  if (attribute == nullptr) return std::nullopt;
  if (attribute->isPlain) return static_cast<std::int64_t>(attribute->number);
  return numberOf(trimmed(attribute->value));
}

inline std::optional<BusId> busIdOf(const Element& element, Key key = Key::BusId) {
  const auto* attribute = element.find(key);
  if (attribute == nullptr) return std::nullopt;
  return attribute->isPlain ? BusId::fromNumber(attribute->number) : BusId::parseTyped(attribute->value);
}
PciIds idsOf(const Element& pci);
PcieLink linkOf(const Element& pci);
/// What a `pci` holds, or for a template's bare leaf what its class says. Other if neither tells.
DeviceKind kindOf(const Element& pci);

/// A `cpu`'s CPUs, from a mask or a list; nothing if it states none.
std::optional<CpuSet> cpusOf(const Element& cpu);
/// The NUMA node above any element.
std::optional<std::int64_t> numaNodeOf(const Element& element);
/// `gfx90a` for `gfx90a:xnack-` and for the number 910 that older files use.
std::string gcnName(std::string_view gcn);

/// Whether an AMD GPU's `sm` is its architecture's number, 94 for `gfx942`, rather than its count of compute
/// units.
bool isCapabilityOf(std::string_view sm, std::string_view architecture);

bool isDown(const Element& net);
/// The `net` elements of a `pci` or `cpu`.
std::vector<const Element*> netsOf(const Element& holder);

/// The `tclass` of a link to a GPU switch, and of one to a CPU.
inline constexpr std::string_view kGpuSwitchClassText = "0x068000";
inline constexpr std::string_view kLinkedCpuClassText = "0x068001";

/// Whether `element` is an `nvlink`, `xgmi` or `hccs`.
bool isPeerLink(const Element& element);
/// Where a link of an accelerator leads, if not to another accelerator.
bool leadsToGpuSwitch(const Element& link);
bool leadsToCpu(const Element& link);
/// Whether a link with this `tclass` leads to neither of those.
bool leadsToAccelerator(std::string_view targetClass);
/// Whether `element` is a second `gpu` in one `pci`, as NCCL lists the halves of a GPU that MLOPart has
/// split.
bool isLaterPartition(const Element& element);

/// How a message names an element: `GPU 0000:21:00.0`, `net mlx5_0`, `NUMA node 1`.
std::string describe(const Element& element);

}  // namespace topo
