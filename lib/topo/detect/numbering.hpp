#pragma once

#include <set>

#include "topo/base/text.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// Hands out one attribute's numbers, around those that the document already uses.
class Numbering {
 public:
  Numbering(pugi::xml_node root, Tag tag, Key key) : key_(key) {
    for (const auto element : descendants(root, tag)) {
      if (const auto number = parseInteger(get(element, key).value_or(""))) taken_.insert(*number);
    }
  }

  /// Gives `element` the number `wanted`, or if that is taken the lowest free one, unless it has its own.
  void give(pugi::xml_node element, std::int64_t wanted) {
    if (get(element, key_)) return;
    while (!taken_.insert(wanted).second) wanted = lowestUntried_++;
    fill(element, key_, wanted);
  }

 private:
  Key key_;
  std::set<std::int64_t> taken_;
  std::int64_t lowestUntried_ = 0;
};

}  // namespace topo
