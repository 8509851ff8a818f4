#pragma once

#include <string>

#include "topo/xml/document.hpp"

namespace topo {

/// The canonical spelling, which is both XML and within the libraries' grammar: one tag a line, two spaces
/// a level, attributes in the schema's order, and no declaration, tab or stray text.
std::string writeXml(const Document& document);

/// Appends `text` as it must stand between double quotes or tags. What XML cannot hold becomes an escape such
/// as `\xe9`.
void appendXmlText(std::string& out, std::string_view text);

}  // namespace topo
