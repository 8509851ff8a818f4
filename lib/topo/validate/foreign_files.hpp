#pragma once

#include <optional>
#include <string>

#include "topo/validate/input.hpp"

namespace topo {

// A repository has other XML beside its topology and graph files, which is none of topo's business.

/// The name of its root if it is plainly another kind of XML. A topology or graph file is not, however
/// damaged.
std::optional<std::string> rootOfForeignFile(const Input& input);

/// Whether it is surely a topology or graph file, so that `--fix` may rewrite it.
bool isSurelyLibraryFile(const Input& input);

}  // namespace topo
