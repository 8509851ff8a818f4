#include "topo/validate/known_machine.hpp"

#include <filesystem>

#include "topo/detect/opener.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

Document describeMachine(const Machine& machine, bool everything, Remarks& remarks) {
  Document document;
  Remarks repeated;
  detectInto(document, machine, {.everything = everything, .marksUnplaced = true},
             everything ? repeated : remarks);
  return document;
}

}  // namespace

KnownMachine::KnownMachine(const Machine& machine, Remarks& remarks)
    : usual_(describeMachine(machine, false, remarks)),
      everything_(describeMachine(machine, true, remarks)),
      usualOutline_(usual_),
      everythingOutline_(everything_) {}

KnownMachine::KnownMachine(Document detected)
    : usual_(std::move(detected)), usualOutline_(usual_), everythingOutline_(usual_) {}

KnownMachine KnownMachine::named(const std::string& operand, Remarks& remarks) {
  const auto node = OpenedNode::open(operand, remarks);
  return node.machine() != nullptr ? KnownMachine(*node.machine(), remarks)
                                   : KnownMachine(node.topology({.marksUnplaced = true}, remarks));
}

}  // namespace topo
