#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// The same machine under stand-ins: its answers name no host, user or device id, and a question that holds a
/// stand-in is about the real thing. So a recording of it holds only topo's own questions and such answers.
Machine anonymousMachine(const Machine& machine);

}  // namespace topo
