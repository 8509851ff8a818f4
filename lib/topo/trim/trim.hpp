#pragma once

// Each of these keeps every `cpu`, even an empty one: RCCL aborts when it has to add a GPU's NUMA node.

#include "topo/base/error.hpp"
#include "topo/trim/selection.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// Removes the GPUs, NPUs and NICs that are not selected, the switches that this leaves empty, and the links
/// to all of them. A selection that names a GPU that is not there, or keeps no NIC, is an Error.
void trimToSelection(Document& document, const Selection& selection, Remarks& remarks);

/// Keeps `cpu`, `pci` and the nets that a library finds only by name, with nothing that belongs to one host
/// or one moment.
void trimToTemplate(Document& document);

/// Leaves to detection the links that a template states as unknown, which a library would take for Gen3 x16.
/// Those above a named net stay, since detection does not fill them in.
void leaveUnknownLinksOut(Document& document);

/// The selection, then the template; with neither, the libraries' rule for `keep="1"`.
void trimAsAsked(Document& document, const Selection& selection, bool asTemplate, Remarks& remarks);

}  // namespace topo
