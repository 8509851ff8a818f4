#pragma once

#include <string>

#include "topo/base/error.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// Reads a topology in any well-formed spelling. Bus ids become canonical, and what the libraries' grammar
/// has no place for (stray text, a DOCTYPE) becomes a comment, with a remark. It also takes hwloc's XML.
/// Anything else is an Error.
Document parseNodeXml(std::string name, std::string bytes, Remarks& remarks);
bool isHwloc(const Document& document);

}  // namespace topo
