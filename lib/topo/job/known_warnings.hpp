#pragma once

#include <string_view>

#include "topo/findings/rule.hpp"

namespace topo {

/// One of the library's own warnings, and what to make of it.
struct KnownWarning {
  enum class Role : std::uint8_t {
    Stops,       ///< it ends the job
    MayStop,     ///< it is the cause if the job then fails, and otherwise a warning
    OfTransfer,  ///< it ends the job, and the fault is at either end or between them
    OfPeer,      ///< another rank has gone, or was never there
    Slows,
    Harmless,
  };

  std::string_view phrase;
  Role role;
  std::string_view meaning;
  std::string_view cure;
  std::string_view also{};  ///< another phrase that its line must have
  bool mayBeInfo = false;   ///< later releases log it as information
};

/// `text` is the whole line, whose place in the library's source may tell what it is. Null if it is none of
/// them.
const KnownWarning* findKnownWarning(std::string_view text);

/// Whether a message that is no warning is one of those that used to be.
bool isFormerWarning(std::string_view message);

}  // namespace topo
