#pragma once

// The commands that end in a view of a topology: detect, dump and trim.

#include "topo/api/views.hpp"
#include "topo/guest/template.hpp"
#include "topo/loader/given_settings.hpp"
#include "topo/loader/release_choice.hpp"

namespace topo {

struct ViewOptions {
  const View& view;
  ReleaseChoice release{};  ///< by default the node's own
  Style style{};
  bool policy = false;
  GivenSettings settings{};
  std::optional<std::string> against{};  ///< a node in any form
  bool anonymizes = false;
  bool isPinned = false;  ///< the libraries' own full form, and not the one for jobs
};

struct DetectRequest {
  DetectOptions options{};
  std::optional<std::string> from{};  ///< a partial topology to complete
  bool asTemplate = false;
};

std::string showDetected(const OpenedNode& node, DetectRequest request, const ViewOptions& view,
                         Remarks& remarks);

std::string showNode(const OpenedNode& node, const ViewOptions& view, Remarks& remarks);

std::string showTrimmed(const OpenedNode& node, const Selection& selection, bool asTemplate,
                        const ViewOptions& view, Remarks& remarks);

struct ShownGuestTemplate {
  std::string text;
  FileReport check;  ///< of the template against the guest
};

ShownGuestTemplate showGuestTemplate(const OpenedNode& host, const Selection& selection,
                                     const std::string& guest, const DeviceMap& map, const ViewOptions& view,
                                     Remarks& remarks);

}  // namespace topo
