#pragma once

#include <optional>

#include "topo/render/report/host_rows.hpp"
#include "topo/render/scene.hpp"

namespace topo {

/// The picture of a host that was read, with its findings marked, and with the devices of its design that it
/// has lost. Nothing if no fault shows in it.
std::optional<Scene> sceneWithFaults(const HostRow& host, const Inventory& node);

}  // namespace topo
