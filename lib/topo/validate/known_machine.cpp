#include "topo/validate/known_machine.hpp"

#include <filesystem>

#include "topo/detect/detect.hpp"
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
  if (namesTopologyFile(operand)) return KnownMachine(readTopology(operand, remarks));
  return {operand == "live" ? Machine::live() : Machine::at(operand), remarks};
}

bool namesTopologyFile(const std::string& operand) {
  std::error_code ignored;
  if (operand == "live" || std::filesystem::is_directory(operand, ignored)) return false;
  // Looking into a pipe would use it up.
  if (!std::filesystem::is_regular_file(operand, ignored)) return true;
  std::string start(256, '\0');
  start.resize(InputFile(operand).read(start.data(), start.size()));
  const auto first = start.find_first_of("{<");
  return first == std::string::npos || start[first] == '<';
}

}  // namespace topo
