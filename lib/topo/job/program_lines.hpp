#pragma once

#include <optional>
#include <string_view>

#include "topo/job/job_log.hpp"

namespace topo {

// What the program and its launcher say of a job's end. The failures have no evidence yet.

/// PyTorch's watchdog, and the errors that PyTorch and the tests get from the library.
std::optional<ProgramFailure> parseProgramFailure(std::string_view line);

/// PyTorch puts `[rank3]: ` before each line of an exception that nothing has caught. This takes the line
/// that follows the traceback.
std::optional<ProgramFailure> parseException(std::string_view line);

/// A process that has ended badly, as Slurm, MPI, torchrun or a shell tells of it.
std::optional<ProgramFailure> parseExit(std::string_view line);

/// Some launchers name the host, or its address, on a later line. torchrun names several, and one of them
/// under "Root Cause". Empty if the line names none.
std::string_view hostOfExitIn(std::string_view line, bool isInRootCause);

/// Whether it says that the job was stopped from outside, or is ending anyway.
bool tellsOfCancellation(std::string_view line);

/// The number in the `[rank3]:` that PyTorch puts before a rank's errors.
std::optional<int> rankBefore(std::string_view line);

}  // namespace topo
