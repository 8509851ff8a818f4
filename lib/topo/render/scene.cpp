#include "topo/render/scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/render/captions.hpp"
#include "topo/render/marks.hpp"

namespace topo {
namespace {

Scene::Shape shapeOf(const Device& device) {
  if (device.computes()) return Scene::Shape::Accelerator;
  if (device.kind == DeviceKind::Switch) return Scene::Shape::Switch;
  return device.kind == DeviceKind::Nic ? Scene::Shape::Nic : Scene::Shape::Other;
}

void addLine(Scene::Box& box, const std::string& subject, const Caption& caption) {
  box.lines.emplace_back(std::string(trimmed(subject + ' ' + caption.text + (caption.isFault ? " !" : ""))),
                         caption.isFault ? Scene::Line::Mark::Fault : Scene::Line::Mark::None);
  box.hasFault = box.hasFault || caption.isFault;
}

class SceneMaker {
 public:
  explicit SceneMaker(const Inventory& node) : node_(node), marks_(node), boxOfDevice_(node.devices.size()) {}

  Scene make() {
    scene_.title = printable(node_.name.value_or(""));
    for (const auto& numaNode : node_.numaNodes) addNumaNode(numaNode);
    for (const auto& device : node_.devices) {
      if (device.isPhysical() || !device.isPartition()) addDevice(device);
    }
    addLoosePorts();
    addTies();
    for (auto& box : scene_.boxes) {
      std::erase_if(box.lines, [](const Scene::Line& line) { return line.text.empty(); });
      for (auto& line : box.lines) line.text = printable(line.text);
    }
    return std::move(scene_);
  }

 private:
  /// The boxes of the NUMA nodes come first, so each has its node's index.
  void addNumaNode(const NumaNode& numaNode) {
    scene_.boxes.push_back(
        {.shape = Scene::Shape::Cpu,
         .lines = {describe(numaNode) + hostSuffix(node_, numaNode.host),
                   numaNode.cpus ? "CPUs " + numaNode.cpus->list() : "", describe(numaNode.cpu)},
         .host = numaNode.host});
  }

  void addDevice(const Device& device) {
    const auto link = marks_.pcieLink(device);
    Scene::Box box{
        shapeOf(device),
        {physicalTitleOf(node_, device), device.address, device.computes() ? device.model.value_or("") : "",
         acceleratorText(device), partitionText(device), cpuLinkText(node_, device)},
        device.parent ? boxOfDevice_[*device.parent] : device.numaNode,
        link.text,
        link.isFault};
    std::vector<std::string> renderNodes;
    for (const auto* partition : node_.partitionsOf(device))
      renderNodes.push_back(renderNodeText(*partition));
    std::erase(renderNodes, "");
    box.lines.emplace_back(fmt::format("{}", fmt::join(renderNodes, ", ")));
    addLine(box, "", marks_.peerLinks(device));
    for (const auto* port : node_.portsOf(device)) addLine(box, port->label, marks_.port(*port));
    box.device = &device;
    boxOfDevice_[device.index] = scene_.boxes.size();
    scene_.boxes.push_back(std::move(box));
  }

  void addLoosePorts() {
    std::map<std::size_t, std::size_t> boxOfNode;
    for (const auto& port : node_.ports) {
      if (port.device) continue;
      const auto [entry, isNew] = boxOfNode.try_emplace(port.numaNode, scene_.boxes.size());
      if (isNew) scene_.boxes.push_back({Scene::Shape::Nic, {Scene::Line("NIC")}, port.numaNode});
      addLine(scene_.boxes[entry->second], port.label, marks_.port(port));
    }
  }

  void addTies() {
    std::map<std::pair<std::size_t, std::optional<std::size_t>>, std::int64_t> counts;
    const auto ends = [&](std::size_t one, std::size_t other) {
      return std::pair(std::min(boxOfDevice_[one], boxOfDevice_[other]),
                       std::optional(std::max(boxOfDevice_[one], boxOfDevice_[other])));
    };
    for (const auto& device : node_.devices) {
      const auto tally = tallyLinks(node_, device);
      if (!device.isPhysical() || !tally.technology) continue;
      scene_.tieName = nameOf(*tally.technology);
      if (tally.toSwitch > 0) counts[{boxOfDevice_[device.index], std::nullopt}] = tally.toSwitch;
      for (const auto& [peer, count] : linksToPhysicalPeers(node_, device)) {
        auto& known = counts[ends(device.index, peer)];
        known = std::max(known, count);
      }
    }
    for (const auto& [one, other] : marks_.missingLinks()) counts[ends(one->index, other->index)] = 0;
    for (const auto& [boxes, count] : counts) scene_.ties.push_back({boxes.first, boxes.second, count});
  }

  const Inventory& node_;
  Marks marks_;
  Scene scene_;
  std::vector<std::size_t> boxOfDevice_;
};

}  // namespace

Scene sceneOf(const Inventory& node) {
  return SceneMaker(node).make();
}

}  // namespace topo
