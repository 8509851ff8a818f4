#pragma once

#include <string>
#include <vector>

#include "topo/plan/subject.hpp"

namespace topo {

// Changes to a subject, as the options name them. A name that fits nothing is an Error.

/// `--without`: a GPU, a NIC, a port, a switch, or the GPU link `A:B`. Returns what it has done, in words.
std::string leaveOut(PlanSubject& subject, std::string_view name);

/// `--set`: `DEVICE=x8`, `DEVICE=gen4` or `PORT=200G`. Returns what it has done, in words.
std::string setLink(PlanSubject& subject, std::string_view assignment);

/// `--degrade`: a PCIe link that has trained below its maximum, which is all that the library reads of it.
std::string degradeLink(PlanSubject& subject, std::string_view assignment);

/// Removes the link between two GPUs, or one of a GPU's links to the GPU switch.
void cutGpuLink(PlanSubject& subject, NodeId gpu, NodeId other);

}  // namespace topo
