#include "topo/loader/dialect.hpp"

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/machine/sysfs/processors.hpp"
#include "topo/xml/meaning.hpp"
#include "topo/xml/safe_spelling.hpp"

namespace topo {
namespace {

/// Removes an attribute from all `elements`, and says so if any had it.
void dropAttribute(const std::vector<pugi::xml_node>& elements, Key key, std::string_view reason,
                   Remarks& remarks) {
  std::size_t count = 0;
  for (const auto element : elements) {
    count += get(element, key) ? 1U : 0U;
    unset(element, key);
  }
  if (count > 0)
    remarks.push_back(fmt::format("dropped {} from {}: {}", nameOf(key), counted(count, "GPU"), reason));
}

void dropSm(const std::vector<pugi::xml_node>& gpus, const Release& release, Remarks& remarks) {
  dropAttribute(gpus, Key::Sm,
                fmt::format("it means something else to {}, which will detect it", release.title), remarks);
}

/// To RCCL 2.21 `sm` counts compute units; to older releases and SCCL it is the architecture's number.
void convertSm(const Release& release, pugi::xml_node root, Remarks& remarks) {
  auto gpus = descendants(root, Tag::Gpu);
  std::erase_if(gpus, [&](pugi::xml_node gpu) {
    const auto gcn = gcnName(get(gpu, Key::Gcn).value_or(""));
    return gcn.size() < 6 || isCapabilityOf(get(gpu, Key::Sm).value_or(""), gcn) != release.smIsComputeUnits;
  });
  dropSm(gpus, release, remarks);
}

/// Only spellings that the newest release knows: a wrong one is for `validate` to report.
void respellLinkSpeeds(const Release& release, pugi::xml_node root) {
  for (const auto pci : descendants(root, Tag::Pci)) {
    const auto speed = get(pci, Key::LinkSpeed).value_or("");
    const auto generation =
        readGeneration(release, speed) ? std::nullopt : readGeneration(newestRelease(release.library), speed);
    if (const auto spelling = generation ? spellingFor(release, *generation) : std::nullopt)
      set(pci, Key::LinkSpeed, *spelling);
  }
}

void convertGpus(const Release& release, pugi::xml_node root, Remarks& remarks) {
  const auto gpus = descendants(root, Tag::Gpu);
  dropSm(gpus, release, remarks);
  if (!release.readsGcn) {
    for (const auto key : {Key::Gcn, Key::Arch})
      dropAttribute(gpus, key, release.title + " has no such attribute", remarks);
  } else if (!gpus.empty()) {
    remarks.push_back(fmt::format("the GPUs have no gcn or arch; {} will detect them", release.title));
  }
  // NCCL would take AMD's accelerator class for a switch.
  const auto convertClass = [&](pugi::xml_node element, Key key) {
    if (readClass(release, "0x120000") != ClassRole::Gpu && get(element, key) == "0x120000")
      set(element, key, "0x030200");
  };
  for (const auto gpu : gpus) convertClass(holderOf(gpu), Key::Class);
  const auto links = descendants(root, release.gpuLink == Tag::Xgmi ? Tag::Nvlink : Tag::Xgmi);
  for (auto link : links) {
    link.set_name(nameOf(release.gpuLink).data());
    convertClass(link, Key::TClass);
  }
  if (links.empty()) return;
  remarks.push_back(fmt::format("{} became <{}>: counts carry over, bandwidths do not",
                                counted(links.size(), "GPU link"), nameOf(release.gpuLink)));
}

}  // namespace

void convertTo(const Release& release, Document& document, Remarks& remarks) {
  const auto root = document.root();
  const auto version = get(root, Key::Version);
  const bool isOfOtherVendor = version && releaseOfFile(*version).gpuVendor != release.gpuVendor;
  if (isOfOtherVendor) {
    convertGpus(release, root, remarks);
  } else if (release.readsGcn) {
    convertSm(release, root, remarks);
  }
  set(root, Key::Version, std::to_string(release.fileVersion));
  for (const auto tag : {Tag::C2c, Tag::Pcilink}) {
    const auto elements = descendants(root, tag);
    if (release.reads(tag) || elements.empty()) continue;
    for (auto element = elements.rbegin(); element != elements.rend(); ++element) removeElement(*element);
    remarks.push_back(
        fmt::format("dropped {} <{}>: {} has no such element", elements.size(), nameOf(tag), release.title));
  }
  respellLinkSpeeds(release, root);
  // A library's earlier releases ignore the family that its later ones read. Within a library that has one
  // numbering, a family that is plainly wrong is for `validate` to report.
  const auto& newest = newestRelease(release.library);
  if (isOfOtherVendor || newest.numbersFamiliesAsLinux) renumberFamilies(newest, document);
  if (!release.gcnIsNumber) return;
  for (const auto gpu : descendants(root, Tag::Gpu)) {
    if (const auto gcn = get(gpu, Key::Gcn)) set(gpu, Key::Gcn, gcnFor(release, *gcn));
  }
}

void renumberFamilies(const Release& release, Document& document) {
  for (const auto cpu : descendants(document.root(), Tag::Cpu)) {
    if (const auto family = parseInteger<std::uint16_t>(get(cpu, Key::FamilyId).value_or("")))
      set(cpu, Key::FamilyId, std::to_string(familyIdFor(release, static_cast<int>(linuxFamily(*family)))));
  }
}

std::string gcnFor(const Release& release, std::string_view gcn) {
  auto name = gcnName(gcn);
  if (!release.gcnIsNumber || !name.starts_with("gfx")) return name;
  return name == "gfx90a" ? "910" : name.substr(3);
}

}  // namespace topo
