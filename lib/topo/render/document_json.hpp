#pragma once

#include "topo/xml/document.hpp"

namespace topo {

/// The document as nested `{"element", "attributes", "children"}` objects; comments are `{"comment"}`.
std::string renderDocumentJson(const Document& document);

}  // namespace topo
