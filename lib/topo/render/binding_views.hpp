#pragma once

#include <span>
#include <string>

#include "topo/bind/binding.hpp"
#include "topo/health/caveats.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `bind --format`.
struct BindingView {
  std::string_view name;
  std::string (*render)(const Binder& binder, const Caveats& caveats, const Style& style, Remarks& remarks);
  bool isOfWholeNode = false;  ///< the CPUs and GPUs that this process was given do not count
};

/// The first is the default.
std::span<const BindingView> allBindingViews();

}  // namespace topo
