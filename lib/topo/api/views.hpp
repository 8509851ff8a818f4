#pragma once

#include <span>

#include "topo/base/error.hpp"
#include "topo/detect/opener.hpp"
#include "topo/loader/release.hpp"
#include "topo/render/style.hpp"

namespace topo {

struct ViewRequest {
  const Document& document;
  const Release& release;
  const OpenedNode* source = nullptr;  ///< what the document was made from, which may know more than it holds
  Style style{};
  bool policy = false;  ///< paths after the policy rewrites, not the hardware's
  bool isAsRead =
      false;  ///< the document has not been edited, so its source text is what a library would get
  const Inventory* against = nullptr;  ///< paths are those of the document merged with this machine
  bool anonymizes = false;
};

/// A way to show a topology: a value of `--format` on `detect`, `dump` and `trim`.
struct View {
  std::string_view name;
  std::string (*render)(const ViewRequest& request, Remarks& remarks);
  bool showsPaths = false;
  /// It shows the hardware in no library's terms: nothing is converted, and devices without a NUMA node stay
  /// so.
  bool isOfHardware = false;
  bool isTopologyFile = false;
};

/// The first is the default.
std::span<const View> allViews();

}  // namespace topo
