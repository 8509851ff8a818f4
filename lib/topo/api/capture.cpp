#include "topo/api/capture.hpp"

#include "topo/detect/detect.hpp"
#include "topo/health/health.hpp"
#include "topo/loader/settings.hpp"
#include "topo/machine/cann.hpp"
#include "topo/machine/installed_library.hpp"
#include "topo/machine/settings.hpp"

namespace topo {

Snapshot captureMachine(const Machine& machine, Remarks& remarks) {
  const auto recorder = std::make_shared<Recorder>(machine.source());
  const Machine recorded(recorder);
  const auto node = inventoryOf(recorded, Listing::Usual, remarks);
  Remarks saidAlready;
  inventoryOf(recorded, Listing::WithVirtualOnes, saidAlready);
  DetectOptions options{.everything = true};
  for (const auto& probe : allProbes()) {
    if (probe.use != Probe::Use::Memory) options.probes.push_back(&probe);
  }
  for (const auto& release : newestReleases()) {
    options.release = release;
    findInstalledLibrary(recorded, release.library);
    Document document;
    detectInto(document, recorded, options, saidAlready);
    checkHealth(node, &recorded, nullptr, {.release = options.release});
  }
  if (hasDeviceOf(readPciBus(recorded), kHuaweiVendor)) {
    for (const auto& soc : listPlatformSocs(recorded)) readPlatformCores(recorded, soc);
  }
  for (const auto& release : newestReleases()) {
    for (const auto& path : settingsFilePaths(recorded, release.settingsFiles))
      recorder->revise(Topic::File, path, onlyKnownSettings);
  }
  return recorder->snapshot();
}

}  // namespace topo
