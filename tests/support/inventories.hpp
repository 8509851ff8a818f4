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

}  // namespace topo::test
