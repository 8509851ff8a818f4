#pragma once

// The rules that are about the hardware itself, and so are the same for `validate` and for `check`.

#include <functional>

#include "topo/findings/finding.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/inventory/slow_links.hpp"

namespace topo {

/// The part of a device that a finding is about.
enum class Aspect : std::uint8_t { PcieLink, Accelerator };

/// Says where a file describes it. For a node that is not being checked as a file, there is no such place.
using Locator = std::function<Span(const Device&, Aspect)>;
inline Span nowhere(const Device& /*device*/, Aspect /*aspect*/) {
  return {};
}

/// PCIe links whose maximum is too low. What they run at now is no property of a file, and is left to
/// `check`.
void checkLinkMaxima(const Inventory& node, const std::vector<SlowLink>& slowLinks, const Locator& locate,
                     Findings& findings);

/// Core counts that contradict the SoC, mixed chips and one-way links. None of it concerns the libraries.
void checkNpus(const Inventory& node, const Locator& locate, Findings& findings);

}  // namespace topo
