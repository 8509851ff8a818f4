#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "topo/base/cpu_set.hpp"
#include "topo/xml/document.hpp"

namespace topo {

// The parts of hwloc's XML that every version spells alike.

std::string_view textOf(pugi::xml_node object, const char* attribute);
inline bool hasType(pugi::xml_node object, std::string_view type) {
  return textOf(object, "type") == type;
}

/// The objects of a type below `top`, in document order.
std::vector<pugi::xml_node> objectsBelow(pugi::xml_node top, std::string_view type);

/// The value of an object's own `info`; empty if it has none.
std::string_view infoOf(pugi::xml_node object, std::string_view name);

/// A `cpuset` or `nodeset`; nothing if it is absent, or infinite.
std::optional<CpuSet> setOf(pugi::xml_node object, const char* attribute);

/// `name:line` of an element.
std::string placeOf(pugi::xml_node element, const Document& file);

}  // namespace topo
