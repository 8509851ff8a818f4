#pragma once

#include <string_view>

#include "topo/findings/rule.hpp"

namespace topo {

/// One of the library's own warnings, and what to make of it.
struct KnownWarning {
  std::string_view phrase;
  Severity severity;
  std::string_view meaning;
  std::string_view cure;
  bool mayBeInfo = false;  ///< later releases log it as information
};

/// Null if it is none of them.
const KnownWarning* findKnownWarning(std::string_view message);

/// Whether a message that is no warning is one of those that used to be.
bool isFormerWarning(std::string_view message);

}  // namespace topo
