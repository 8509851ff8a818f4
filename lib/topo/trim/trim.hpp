#pragma once

// Each of these keeps every `cpu`, even an empty one: RCCL aborts when it has to add a GPU's NUMA node.

#include "topo/base/error.hpp"
#include "topo/trim/selection.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// The libraries' rule: `keep="1"` protects a subtree and its ancestors, and is erased. A document without
/// any mark is an Error, since the rule would empty it.
void trimToMarks(Document& document);

/// Removes the GPUs, NPUs and NICs that are not selected, the switches that this leaves empty, and the links
/// to all of them. A selection that names a GPU that is not there, or keeps no NIC, is an Error.
void trimToSelection(Document& document, const Selection& selection, Remarks& remarks);

/// Keeps `cpu`, `pci` and the nets that a library finds only by name, with nothing that belongs to one host
/// or one moment.
void trimToTemplate(Document& document);

/// Leaves to detection the links that a template states as unknown, which a library would take for Gen3 x16.
/// Those above a named net stay, since detection does not fill them in.
void leaveUnknownLinksOut(Document& document);

/// The selection, then the template; with neither, the marks.
void trimAsAsked(Document& document, const Selection& selection, bool asTemplate, Remarks& remarks);

}  // namespace topo
