#pragma once

#include "topo/machine/snapshot.hpp"

namespace topo {

/// Replaces host names, GUIDs, unique ids and MAC addresses wherever they stand, each always by the same
/// stand-in. Stand-ins are numbered in order of appearance, so they say nothing of what they replace.
/// Comments in the files in use, and the settings that topo does not read, are blanked.
/// Of a file of settings, only the lines that set a file or one of `keptVariables` stay.
Snapshot anonymized(const Snapshot& snapshot, const std::vector<std::string_view>& keptVariables);

/// Whether an id is such a stand-in. Two snapshots use the same ones for different devices.
bool isStandInId(std::string_view id);

}  // namespace topo
