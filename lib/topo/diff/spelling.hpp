// What can be told of a topology's or an inventory's text without parsing it.
#pragma once

#include <string>
#include <string_view>

namespace topo {

/// A document's text with its GUIDs, hashes and name cut out. Only plain values are cut, so that two texts
/// with the same spelling are both well-formed or both not.
struct Spelling {
  std::string text;
  std::string_view systemName;

  explicit Spelling(std::string_view whole);
};

/// The name in a document that is too damaged to parse, if its first tag is whole.
std::string nameInRemains(std::string_view text);

}  // namespace topo
