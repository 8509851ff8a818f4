#pragma once

#include "topo/base/diagnostic.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// The attribute of `element` that looks like a slip for `key`, if any.
const Attribute* misspellingOf(const Element& element, Key key);

/// Reports that `element` lacks `key`, at the misspelt attribute if there is one.
Diagnostic& reportMissing(const Release& release, const Element& element, Key key, Verdict effect,
                          Findings& findings);

}  // namespace topo
