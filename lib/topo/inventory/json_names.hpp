#pragma once

#include <array>
#include <string_view>

#include "topo/inventory/inventory.hpp"

namespace topo {

// What the stored inventory calls the values of each enumeration, in their order. An empty name stands for
// null.

template <std::size_t kCount>
using StoredNames = std::array<std::string_view, kCount>;

template <class Enum>
inline constexpr StoredNames<0> kStoredNames{};

template <>
inline constexpr StoredNames<2> kStoredNames<Inventory::Dialect>{"nccl", "rccl"};
template <>
inline constexpr StoredNames<2> kStoredNames<Inventory::Source>{"file", "machine"};
template <>
inline constexpr StoredNames<4> kStoredNames<IommuMode>{"", "off", "passthrough", "translating"};
template <>
inline constexpr StoredNames<4> kStoredNames<LinkTechnology>{"nvlink", "xgmi", "c2c", "hccs"};
template <>
inline constexpr StoredNames<3> kStoredNames<FarEnd>{"peer", "switch", "cpu"};
template <>
inline constexpr StoredNames<7> kStoredNames<PortRole>{
    "jobs", "management", "plane", "representor", "switch-management", "bond-member", "data-direct"};
template <>
inline constexpr StoredNames<5> kStoredNames<Availability>{"", "hidden", "bonded", "lost", "unknown"};
template <>
inline constexpr StoredNames<4> kStoredNames<FabricState::Stage>{"", "not-started", "in-progress",
                                                                 "complete"};
template <>
inline constexpr StoredNames<5> kStoredNames<Bridge::Place>{"switch", "root", "data-direct-root",
                                                            "towards-data-direct", "towards-gpu"};
template <>
inline constexpr StoredNames<6> kStoredNames<SourceFailure::Kind>{"not-asked", "absent", "no-driver",
                                                                  "mismatch",  "failed", "lost-devices"};

template <>
inline constexpr StoredNames<8> kStoredNames<Recovery>{
    "", "none", "reset", "reboot", "drain-p2p", "drain-and-reset", "recover-imex", "other"};

template <>
inline constexpr StoredNames<4> kStoredNames<Confinement>{"", "none", "job", "container"};

template <class Enum>
constexpr std::string_view storedNameOf(Enum value) {
  return kStoredNames<Enum>.at(static_cast<std::size_t>(value));
}

/// The list that holds each kind of device.
inline constexpr std::array<const char*, 5> kDeviceLists{"gpus", "npus", "nics", "switches", "other_devices"};

}  // namespace topo
