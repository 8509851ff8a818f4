#pragma once

#include <optional>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/render/scene.hpp"

namespace topo {

/// A host's picture with its findings marked, and with the devices of `best` that it has lost. Nothing if
/// no fault shows in it.
std::optional<Scene> sceneWithFaults(const Inventory& host, const std::vector<const Finding*>& findings,
                                     const Inventory& best);

}  // namespace topo
