#include "topo/detect/gpus.hpp"

#include <algorithm>
#include <set>

#include "topo/detect/numbering.hpp"
#include "topo/detect/survey.hpp"
#include "topo/loader/dialect.hpp"
#include "topo/machine/availability.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// HIP's feature bits are constants of its runtime, the same for every GPU.
constexpr std::int64_t kHipFeatures = 38911;

/// The kernel may know of GPUs that the bus does not show, as in a capture of its files alone.
bool hasGpusOf(const PciTree& tree, std::uint32_t vendor) {
  const auto* kernel = kernelProbeOf(vendor);
  return mayHaveDevicesOf(tree.machine(), tree.bus(), vendor) ||
         (kernel != nullptr && !tree.machine().report(*kernel)->devices.empty());
}

std::string classOfTarget(const PciTree& tree, const ProbedLink& link) {
  if (link.kind == PeerKind::Cpu) return std::string(kLinkedCpuClassText);
  if (link.kind == PeerKind::Device && link.target) {
    if (const auto known = get(tree.find(*link.target), Key::Class)) return std::string(*known);
    const auto function = tree.bus().find(*link.target);
    if (const auto stated = function != tree.bus().end() ? function->second.value("class") : std::nullopt)
      return *stated;
  }
  return std::string(kGpuSwitchClassText);
}

void writeGpuLinks(const PciTree& tree, pugi::xml_node element, std::vector<ProbedLink> links) {
  const auto& release = tree.release();
  std::set<std::string_view> listed;
  for (const auto link : descendants(element, release.gpuLink)) {
    const auto target = get(link, Key::Target).value_or("");
    listed.insert(target);
    if (const auto id = BusId::parse(target)) fill(link, Key::TClass, classOfTarget(tree, {id}));
  }
  // Its peers will list their XGMI links to it, and a link that only one end lists stops the job.
  if (!listed.empty() && release.gpuLink != Tag::Xgmi) return;
  std::stable_sort(links.begin(), links.end(),
                   [](const auto& a, const auto& b) { return a.target < b.target; });
  for (const auto& link : links) {
    if (link.target && listed.contains(link.target->str())) continue;
    const auto child = append(element, release.gpuLink);
    if (link.target) set(child, Key::Target, link.target->str());
    fill(child, Key::Count, link.count);
    set(child, Key::TClass, classOfTarget(tree, link));
  }
}

void writeGpu(const PciTree& tree, const ProbedDevice& gpu, pugi::xml_node element) {
  const auto& release = tree.release();

  fill(element, Key::Sm, release.smIsComputeUnits ? gpu.computeUnits : gpu.capability);
  if (release.readsGcn) {
    if (gpu.model) fill(element, Key::Gcn, gcnFor(release, *gpu.model));
    fill(element, Key::Arch, gpu.features.value_or(kHipFeatures));
  }

  if (gpu.uniqueId) fill(element, Key::UniqueId, *gpu.uniqueId);
  writeGpuLinks(tree, element, gpu.links.value_or(std::vector<ProbedLink>()));
  if (gpu.c2cCount && release.readsC2c && !childOf(element, Tag::C2c)) {
    const auto c2c = append(element, Tag::C2c);
    fill(c2c, Key::Bw, gpu.c2cMegabytes);
    fill(c2c, Key::Count, gpu.c2cCount);
  }
}

void remarkOnBareGpus(const PciTree& tree, Remarks& remarks) {
  std::vector<std::string> silent;
  std::vector<std::string> foreign;
  for (const auto& [id, function] : tree.bus()) {
    const auto element = tree.find(id);
    if (function.kind() != DeviceKind::Gpu || !element || childOf(element, Tag::Gpu) ||
        get(element, Key::State))
      continue;
    const bool driven = function.ids().vendor.value_or(tree.release().gpuVendor) == tree.release().gpuVendor;
    (driven ? silent : foreign).push_back(id.str());
  }
  if (!silent.empty())
    remarks.push_back(fmt::format("no driver describes GPU {}; written as a bare <pci>", listed(silent)));
  if (!foreign.empty()) {
    remarks.push_back(fmt::format("{} does not drive GPU {}; written as a bare <pci>", tree.release().title,
                                  listed(foreign)));
  }
}

}  // namespace

void addGpus(PciTree& tree, const ProbeChoice& probes, Remarks& remarks) {
  const auto& release = tree.release();
  ProbeSurvey survey(tree.machine(), probes, remarks);
  if (hasGpusOf(tree, release.gpuVendor)) {
    survey.askAbout(release.gpuVendor, [&](const ProbedDevice& gpu) {
      return gpu.model && (release.smIsComputeUnits ? gpu.computeUnits : gpu.capability);
    });
  }
  const auto& gpus = survey.devices();
  for (const auto& [id, gpu] : gpus) tree.placeAccelerator(id, DeviceKind::Gpu);
  const bool useIndices = !release.devFollowsBusOrder && survey.isNumbered();
  Numbering devs(tree.root(), Tag::Gpu, Key::Dev);
  Numbering ranks(tree.root(), Tag::Gpu, Key::Rank);
  std::int64_t position = 0;
  for (const auto& [id, gpu] : gpus) {
    const auto element = findOrAppend(tree.find(id), Tag::Gpu);
    devs.give(element, useIndices ? *gpu.index : position);
    ranks.give(element, position++);
    writeGpu(tree, gpu, element);
    if (gpu.linkRefusal)
      remarks.push_back(
          fmt::format("the links of GPU {} are left to the library: {}", id.str(), *gpu.linkRefusal));
  }
  tree.markHidden(release.gpuVendor, remarks);
  remarkOnBareGpus(tree, remarks);
}

}  // namespace topo
