#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace topo {

/// What a port is for.
enum class PortRole : std::uint8_t {
  Jobs,
  Management,
  Plane,             ///< a device beside a ConnectX-8's own, through which the fabric's planes are managed
  Representor,       ///< in switchdev mode, it stands for a virtual function
  SwitchManagement,  ///< through it a Blackwell board manages its NVSwitches
  BondMember,
  DataDirect,  ///< a ConnectX-8 as it is reached through its second PCI function, beside the GPU
};

constexpr bool carriesJobs(PortRole role) {
  return role == PortRole::Jobs || role == PortRole::DataDirect;
}

/// An IP interface as it is now.
struct Interface {
  std::string name;
  std::optional<bool> isUp{};
  std::optional<std::int64_t> megabits{};

  friend auto operator<=>(const Interface&, const Interface&) = default;
};

}  // namespace topo
