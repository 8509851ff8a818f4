#include "topo/detect/detect.hpp"

#include <algorithm>

#include "topo/detect/file_forms.hpp"
#include "topo/detect/gpus.hpp"
#include "topo/detect/nics.hpp"
#include "topo/detect/npus.hpp"
#include "topo/detect/passing_faults.hpp"
#include "topo/detect/pci_tree.hpp"
#include "topo/inventory/accelerator_facts.hpp"
#include "topo/inventory/machine_facts.hpp"
#include "topo/inventory/port_facts.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/dialect.hpp"
#include "topo/machine/sysfs/platform.hpp"
#include "topo/trim/trim.hpp"
#include "topo/xml/safe_spelling.hpp"

namespace topo {
namespace {

/// The first library that drives any of the GPUs; RCCL if none does.
const Release& defaultReleaseFor(const Machine& machine, const PciBus& bus) {
  for (const auto& release : newestReleases()) {
    if (mayHaveDevicesOf(machine, bus, release.gpuVendor)) return release;
  }
  return *releaseForGpusOf(kAmdVendor);
}

Release releaseToWrite(const Document& document, const Machine& machine, const PciBus& bus,
                       const DetectOptions& options) {
  const auto version = get(document.root(), Key::Version);
  return options.release.over(version ? releaseOfFile(*version) : defaultReleaseFor(machine, bus));
}

bool isSelectedByAddress(const Selection& selection, BusId id) {
  return (selection.gpus && selection.gpus->keeps(std::nullopt, id)) ||
         (selection.nics && selection.nics->asksFor({"", std::nullopt, id}));
}

/// As much of the machine as it takes to tell its passing faults. A sound one needs no more to be read.
Inventory inventoryForFaults(const Document& document, const Machine& machine, const PciBus& bus,
                             const Release& release) {
  auto node = inventoryOf(document);
  node.source = Inventory::Source::Machine;
  node.hidesDevices = findUnlisted(machine, bus, release.gpuVendor).hidesAny;
  addProbedStates(node, machine);
  if (findPassingFaults(node).faults.empty()) return node;
  addPortRoles(node, readNetworkPorts(machine), machine);
  node.isGuest = isGuest(machine);
  return node;
}

}  // namespace

void remarkOnUnknownAccelerators(const std::vector<BusId>& unknown, Remarks& remarks) {
  if (unknown.empty()) return;
  remarks.push_back(fmt::format("left out {} of a vendor that topo does not know: {}",
                                counted(unknown.size(), "accelerator"), listedBusIds(unknown)));
}

Release detectInto(Document& document, const Machine& machine, const DetectOptions& options,
                   Remarks& remarks) {
  const auto bus = readPciBus(machine);
  auto release = releaseToWrite(document, machine, bus, options);
  if (options.marksUnplaced) release.nodeOfUnplacedDevices = -1;
  const ProbeChoice probes{options.probes, options.asksSecondOpinions};
  for (const auto vendor : {release.gpuVendor, kHuaweiVendor}) {
    if (hasDeviceOf(bus, vendor)) startProbes(machine, vendor, probes);
  }
  const AuthorsPart authors(document);
  respellPlainly(document);
  convertTo(release, document, remarks);
  if (options.name) {
    set(document.root(), Key::Name, *options.name);
  } else if (const auto name = machine.hostName()) {
    fill(document.root(), Key::Name, *name);
  }

  for (const auto pci : descendants(document.root(), Tag::Pci)) unset(pci, Key::State);
  PciTree tree(document, machine, bus, release);
  for (const auto& [id, function] : bus) {
    const auto kind = function.kind();
    if (kind == DeviceKind::Switch || (kind == DeviceKind::Other && !function.isDataDirectPath())) continue;
    if (options.everything || !function.hasVisibleParent() || isSelectedByAddress(options.selection, id))
      tree.place(function);
  }
  addGpus(tree, probes, remarks);
  addNpus(tree, probes, options.simulatedSoc, remarks);
  addNics(tree, options.selection.nics, options.everything, remarks);
  tree.finish(remarks);
  if (!tree.withoutNode().empty() && !options.marksUnplaced) {
    remarks.push_back(
        fmt::format("the machine names no NUMA node for {}; written under numaid {}, as {} would",
                    listed(tree.withoutNode()), release.nodeOfUnplacedDevices, release.title));
  }
  remarkOnUnknownAccelerators(findUnknownAccelerators(bus), remarks);
  for (const auto& file : machine.unreadFiles()) remarks.push_back("could not read " + file.str());
  if (options.isForJobs)
    makeSafeForJobs(document, inventoryForFaults(document, machine, bus, release), authors, remarks);
  if (!options.selection.empty()) trimToSelection(document, options.selection, remarks);
  return release;
}

Inventory inventoryOf(const Machine& machine, Listing listing, Remarks& remarks) {
  Document document;
  detectInto(
      document, machine,
      {.everything = listing == Listing::WithVirtualOnes, .marksUnplaced = true, .asksSecondOpinions = true},
      remarks);
  auto node = inventoryOf(document);
  addMachineFacts(node, machine);
  if (listing == Listing::Usual) addNameplates(node, machine);
  if (listing == Listing::WithVirtualOnes) addRestOfBus(node, machine);
  return node;
}

}  // namespace topo
