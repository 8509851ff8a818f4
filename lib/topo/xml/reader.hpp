#pragma once

#include <string>

#include "topo/base/error.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// Reads a topology in any well-formed spelling. Bus ids become canonical, and what the libraries' grammar
/// has no place for (stray text, a DOCTYPE) becomes a comment, with a remark. Anything else is an Error.
Document parseTopology(std::string name, std::string bytes, Remarks& remarks);

/// The same, but it also takes hwloc's XML.
Document parseNodeXml(std::string name, std::string bytes, Remarks& remarks);
bool isHwloc(const Document& document);

/// `parseTopology` for a path, or standard input for `-`.
Document readTopology(const std::string& path, Remarks& remarks);

}  // namespace topo
