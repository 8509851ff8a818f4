#include "topo/loader/path_type.hpp"

#include <array>

namespace topo {
namespace {

struct PathTypeInfo {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kPathTypes = std::to_array<PathTypeInfo>({
    {"LOC", "the same device"},
    {"NVL", "a direct GPU link, or one through a GPU switch"},
    {"NVB", "two GPU links, relayed by a GPU"},
    {"C2C", "chip-to-chip links, through the CPU"},
    {"PIX", "through one PCIe switch"},
    {"PXB", "through several PCIe switches"},
    {"P2C", "a chip-to-chip link to the CPU, then PCIe"},
    {"PXN", "through a peer GPU that is near the NIC"},
    {"PHB", "through a CPU"},
    {"SYS", "across the link between CPUs"},
    {"DIS", "not connected"},
});

}  // namespace

std::string_view nameOf(PathType type) {
  return kPathTypes.at(static_cast<std::size_t>(type)).name;
}

std::string_view nameOf(PathType type, const Release& release) {
  return type == PathType::Nvl ? release.gpuPathName : nameOf(type);
}

std::string_view meaningOf(PathType type) {
  return kPathTypes.at(static_cast<std::size_t>(type)).meaning;
}

}  // namespace topo
