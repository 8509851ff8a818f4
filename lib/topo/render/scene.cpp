#include "topo/render/scene.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

class SceneMaker {
 public:
  SceneMaker(const Outline& outline) : outline_(outline), labels_(outline), narrow_(narrowLinks(outline)) {}

  Scene make() {
    scene_.title = printable(outline_.root()->text(Key::Name));
    for (const auto* cpu : outline_.all(Tag::Cpu)) addCpu(*cpu);
    addTies();
    for (auto& box : scene_.boxes) {
      std::erase(box.lines, "");
      for (auto& line : box.lines) line = printable(line);
    }
    return std::move(scene_);
  }

 private:
  std::size_t add(Scene::Box box) {
    scene_.boxes.push_back(std::move(box));
    return scene_.boxes.size() - 1;
  }

  static void addNetLines(const Element& holder, Scene::Box& box) {
    for (const auto* net : netsOf(holder))
      box.lines.emplace_back(trimmed(netName(*net) + ' ' + netText(*net)));
  }

  void addCpu(const Element& cpu) {
    const auto cpus = cpusOf(cpu);
    const auto id =
        add({Scene::Shape::Cpu, {labels_.title(cpu), cpus ? "CPUs " + cpus->list() : "", cpuModelOf(cpu)}});
    addChildren(cpu, id);
    if (cpu.child(Tag::Nic) != nullptr) addNetLines(cpu, scene_.boxes[add({Scene::Shape::Nic, {"NIC"}, id})]);
  }

  void addChildren(const Element& parent, std::size_t parentBox) {
    const Element* lastGpu = nullptr;
    std::size_t partitions = 0;
    for (const auto& pci : parent.children()) {
      if (!pci.is(Tag::Pci)) continue;
      const auto id = busIdOf(pci);
      const bool isGpu = kindOf(pci) == DeviceKind::Gpu && id;
      if (isGpu && lastGpu != nullptr && busIdOf(*lastGpu) == id->firstFunction() && id->function > 0) {
        auto& lines = scene_.boxes[boxes_[&pci] = boxes_[lastGpu]].lines;
        const auto title = labels_.title(pci);
        lines[0] = fmt::format("{}-{}", labels_.title(*lastGpu), title.substr(title.find(' ') + 1));
        lines[2] = counted(++partitions, "partition");
        continue;
      }
      lastGpu = isGpu ? &pci : nullptr;
      partitions = 1;
      addPci(pci, parentBox);
    }
  }

  void addPci(const Element& pci, std::size_t parentBox) {
    const auto kind = kindOf(pci);
    const auto shape = kind == DeviceKind::Switch  ? Scene::Shape::Switch
                       : kind == DeviceKind::Nic   ? Scene::Shape::Nic
                       : kind == DeviceKind::Other ? Scene::Shape::Other
                                                   : Scene::Shape::Accelerator;
    Scene::Box box{shape,
                   {labels_.title(pci), std::string(pci.text(Key::BusId)), ""},
                   parentBox,
                   linkText(pci),
                   narrow_[pci.index]};
    if (const auto* accelerator = acceleratorOf(pci)) {
      box.lines.push_back(acceleratorText(*accelerator));
      box.lines.push_back(cpuLinkText(*accelerator));
    }
    addNetLines(pci, box);
    const auto id = boxes_[&pci] = add(std::move(box));
    addChildren(pci, id);
  }

  void addTies() {
    std::map<std::string_view, std::size_t> byBusId;
    for (const auto* pci : outline_.all(Tag::Pci)) {
      if (boxes_.contains(pci)) byBusId.emplace(pci->text(Key::BusId), boxes_[pci]);
    }
    std::map<std::pair<std::size_t, std::optional<std::size_t>>, std::int64_t> counts;
    for (const auto& link : outline_.elements()) {
      if (!isPeerLink(link) || leadsToCpu(link) || !boxes_.contains(link.parent->parent)) continue;
      scene_.tieName = link.tag == Tag::Nvlink ? "NVLink" : link.tag == Tag::Xgmi ? "XGMI" : "HCCS";
      const auto from = boxes_[link.parent->parent];
      const std::int64_t count = static_cast<std::int32_t>(numberOf(link, Key::Count).value_or(1));
      const auto peer = byBusId.find(link.text(Key::Target));
      if (leadsToGpuSwitch(link)) {
        counts[{from, std::nullopt}] += count;
      } else if (peer != byBusId.end() && peer->second != from &&
                 scene_.boxes[peer->second].shape == Scene::Shape::Accelerator) {
        auto& known = counts[{std::min(from, peer->second), std::max(from, peer->second)}];
        known = std::max(known, count);
      }
    }
    for (const auto& [ends, count] : counts) scene_.ties.push_back({ends.first, ends.second, count});
  }

  const Outline& outline_;
  Labels labels_;
  std::vector<bool> narrow_;
  Scene scene_;
  std::map<const Element*, std::size_t> boxes_;
};

}  // namespace

Scene sceneOf(const Outline& outline) {
  return SceneMaker(outline).make();
}

}  // namespace topo
