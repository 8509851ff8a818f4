#pragma once

#include <string>
#include <vector>

#include "topo/detect/opener.hpp"
#include "topo/render/binding_views.hpp"

namespace topo {

/// On the live node it stays within this process's CPUs and visible GPUs.
std::string showBinding(const OpenedNode& node, BindOptions options, const BindingView& view,
                        const Style& style, Remarks& remarks);

/// Binds this process as the rank that its launcher has made it, and returns the variables that it should
/// have.
std::vector<Assignment> bindThisProcess(const OpenedNode& node, BindOptions options, Remarks& remarks);

}  // namespace topo
