#pragma once

#include "topo/base/error.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

struct DetectOptions {
  /// By default that of the file being completed; else the machine's default.
  ReleaseChoice release{};
  std::optional<std::string> name{};
  /// None means all that apply.
  std::vector<const Probe*> probes{};
  Selection selection{};
  /// The Ascend SoC whose core counts stand in for the runtime's.
  std::optional<std::string> simulatedSoc{};
  /// Also the virtual functions and software interfaces that are otherwise written only if selected.
  bool everything = false;
  /// Puts devices without a NUMA node under -1 whatever the library would do, and makes no remark of it.
  bool marksUnplaced = false;
  /// Also asks the libraries that add only the state of the moment, which an inventory holds.
  bool asksSecondOpinions = false;
  /// Keeps this moment's numbers and faults out of the library's sight, and remarks on the faults.
  bool isForJobs = false;
};

void remarkOnUnknownAccelerators(const std::vector<BusId>& unknown, Remarks& remarks);

/// Adds the machine to `document`. What the document already says stays, as when a library loads a file.
/// Returns the release that it was written for.
Release detectInto(Document& document, const Machine& machine, const DetectOptions& options,
                   Remarks& remarks);

/// Which of a machine's devices and ports an inventory lists.
enum class Listing : std::uint8_t {
  Usual,
  WithVirtualOnes,
  WithoutNameplates,  ///< the usual ones, as fast as can be
};

/// All that a machine tells of itself.
Inventory inventoryOf(const Machine& machine, Listing listing, Remarks& remarks);

}  // namespace topo
