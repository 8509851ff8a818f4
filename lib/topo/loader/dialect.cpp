#include "topo/loader/dialect.hpp"

#include "topo/base/text.hpp"
#include "topo/xml/meaning.hpp"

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

void convertGpus(const Release& release, pugi::xml_node root, Remarks& remarks) {
  const auto gpus = descendants(root, Tag::Gpu);
  dropAttribute(gpus, Key::Sm,
                fmt::format("it means something else to {}, which will detect it", release.title), remarks);
  if (!release.readsGcn) {
    for (const auto key : {Key::Gcn, Key::Arch})
      dropAttribute(gpus, key, release.title + " has no such attribute", remarks);
  } else if (!gpus.empty()) {
    remarks.push_back(fmt::format("the GPUs have no gcn or arch; {} will detect them", release.title));
  }
  const auto links = descendants(root, release.gpuLink == Tag::Xgmi ? Tag::Nvlink : Tag::Xgmi);
  for (auto link : links) link.set_name(nameOf(release.gpuLink).data());
  if (links.empty()) return;
  remarks.push_back(fmt::format("{} became <{}>: counts carry over, bandwidths do not",
                                counted(links.size(), "GPU link"), nameOf(release.gpuLink)));
}

}  // namespace

void convertTo(const Release& release, Document& document, Remarks& remarks) {
  const auto root = document.root();
  const auto version = get(root, Key::Version);
  if (version && releaseOfFile(*version).gpuVendor != release.gpuVendor) convertGpus(release, root, remarks);
  set(root, Key::Version, std::to_string(release.fileVersion));
  for (const auto tag : {Tag::C2c, Tag::Pcilink}) {
    const auto elements = descendants(root, tag);
    if (release.reads(tag) || elements.empty()) continue;
    for (auto element = elements.rbegin(); element != elements.rend(); ++element) removeElement(*element);
    remarks.push_back(
        fmt::format("dropped {} <{}>: {} has no such element", elements.size(), nameOf(tag), release.title));
  }
  if (!release.gcnIsNumber) return;
  for (const auto gpu : descendants(root, Tag::Gpu)) {
    if (const auto gcn = get(gpu, Key::Gcn)) set(gpu, Key::Gcn, gcnFor(release, *gcn));
  }
}

std::string gcnFor(const Release& release, std::string_view gcn) {
  auto name = gcnName(gcn);
  if (!release.gcnIsNumber || !name.starts_with("gfx")) return name;
  return name == "gfx90a" ? "910" : name.substr(3);
}

}  // namespace topo
