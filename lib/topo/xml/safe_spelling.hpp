#pragma once

#include "topo/xml/document.hpp"

namespace topo {

// A file that is given to jobs keeps some facts where the libraries do not look, so that they find those out
// afresh: `number` stands for `dev`, and `<seen>` wraps a `gpu` or `nic`.

/// Whether it is a `<seen>` in its right place, directly below a `pci`.
bool isSeenWrapper(pugi::xml_node element);

/// The `pci` of a `gpu` or `nic`, whether or not a `<seen>` stands between them.
pugi::xml_node holderOf(pugi::xml_node device);

/// Which attribute numbers a `gpu` or `net`. A library's dump may have both, and then its own `dev` counts.
Key numberKeyOf(pugi::xml_node element);

/// Respells the `dev` of a `gpu` or `net` as `number`.
void leaveNumberToLibrary(pugi::xml_node element);

/// Wraps a `gpu` or `nic` that stands directly below a `pci`. Any other stays as it is.
void hideFromLibrary(pugi::xml_node device);

/// Undoes both, in the whole document.
void respellPlainly(Document& document);

}  // namespace topo
