#pragma once

#include <string>

#include "topo/inventory/topology_reader.hpp"
#include "topo/xml/reader.hpp"

namespace topo::test {

inline Document documentIn(const std::string& xml) {
  Remarks remarks;
  return parseNodeXml("sample", xml, remarks);
}

inline Inventory inventoryIn(const std::string& xml) {
  return inventoryOf(documentIn(xml));
}

/// A file of one NUMA node with these elements in it.
inline std::string nodeWith(const std::string& devices) {
  return R"(<system version="1"><cpu numaid="0">)" + devices + "</cpu></system>";
}

}  // namespace topo::test
