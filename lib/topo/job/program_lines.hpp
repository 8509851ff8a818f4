#pragma once

#include <optional>
#include <string_view>

#include "topo/job/job_log.hpp"

namespace topo {

// What the program and its launcher say of a job's end. The failures have no evidence yet.

/// PyTorch's watchdog, and the errors that PyTorch and the tests get from the library.
std::optional<ProgramFailure> parseProgramFailure(std::string_view line);

/// A process that has ended badly, as Slurm, MPI, torchrun or a shell tells of it.
std::optional<ProgramFailure> parseExit(std::string_view line);

/// Whether it says that the job was stopped from outside, or is ending anyway.
bool tellsOfCancellation(std::string_view line);

/// The number in the `[rank3]:` that PyTorch puts before a rank's errors.
std::optional<int> rankBefore(std::string_view line);

}  // namespace topo
