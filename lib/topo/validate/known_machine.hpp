#pragma once

#include "topo/base/error.hpp"
#include "topo/machine/machine.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// A machine to hold files against, as detection describes it.
class KnownMachine {
 public:
  KnownMachine(const Machine& machine, Remarks& remarks);
  /// From a file that `detect` wrote.
  explicit KnownMachine(Document detected);

  /// `live`, a tree, a snapshot or a topology file.
  static KnownMachine named(const std::string& operand, Remarks& remarks);

  /// What `detect` writes, except that a device without a NUMA node is always under -1.
  const Outline& usual() const { return usualOutline_; }
  const Document& document() const { return usual_; }
  /// With the virtual functions and software interfaces too.
  const Outline& everything() const { return everythingOutline_; }

 private:
  Document usual_;
  Document everything_;
  Outline usualOutline_;
  Outline everythingOutline_;
};

}  // namespace topo
