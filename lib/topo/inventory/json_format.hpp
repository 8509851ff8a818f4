#pragma once

// The stored form of an inventory, which docs/inventory.md describes.

#include <nlohmann/json_fwd.hpp>

#include "topo/base/json_input.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

inline constexpr std::string_view kInventoryFormat = "topo-inventory";
inline constexpr int kInventoryVersion = 1;

/// For each device, the labels of its nearest ports. They take a fabric to find, so they come from outside.
using NearestNics = std::vector<std::vector<std::string>>;

nlohmann::ordered_json jsonOf(const Inventory& node, const NearestNics& nearestNics);

/// A key that is absent is unknown, and one that is not known is passed over. Anything else is an Error that
/// names the file and the key.
Inventory inventoryFromJson(const JsonFile& file);

}  // namespace topo
