#include "topo/machine/sysfs/iommu.hpp"

namespace topo {

IommuMode readIommuMode(const Machine& machine, const PciFunction& function) {
  const auto type = function.value("iommu_group/type", Need::Detail).value_or("");
  if (type == "identity") return IommuMode::Passthrough;
  if (type.starts_with("DMA")) return IommuMode::Translating;
  // Only a list that can be read and is empty shows that there is none.
  return machine.ask(Topic::Directory, "/sys/kernel/iommu_groups", Need::Detail) == "" ? IommuMode::Off
                                                                                       : IommuMode::Unknown;
}

}  // namespace topo
