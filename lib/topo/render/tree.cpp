#include "topo/render/tree.hpp"

#include <fmt/format.h>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/render/captions.hpp"
#include "topo/render/marks.hpp"

namespace topo {
namespace {

/// A line of the tree, with the lines below it.
struct TreeLine {
  std::string text;
  std::vector<TreeLine> children{};
};

void print(const TreeLine& line, const Branch& branch, std::string& out) {
  out.append(branch.own).append(line.text).append(1, '\n');
  for (const auto& child : line.children) print(child, branch.below(&child == &line.children.back()), out);
}

class TreeMaker {
 public:
  TreeMaker(const Inventory& node, const Style& style)
      : node_(node),
        marks_(node),
        style_(style),
        belowNode_(node.numaNodes.size()),
        belowDevice_(node.devices.size()) {}

  TreeLine make() {
    // From the leaves up, so that each line finds its children ready.
    for (auto port = node_.ports.rbegin(); port != node_.ports.rend(); ++port)
      (port->device ? belowDevice_[*port->device] : belowNode_[port->numaNode]).push_back(portLine(*port));
    for (auto device = node_.devices.rbegin(); device != node_.devices.rend(); ++device) {
      if (device->isPartition() && !device->isPhysical()) continue;
      (device->parent ? belowDevice_[*device->parent] : belowNode_[device->numaNode])
          .push_back(deviceLine(*device));
    }
    TreeLine root{style_(Ink::Bold, node_.name.value_or("system")) + cell(Ink::Plain, summaryOf(node_))};
    const bool showsHosts = node_.hosts.size() > 1;
    for (std::size_t host = 0; showsHosts && host < node_.hosts.size(); ++host)
      root.children.push_back({style_(Ink::Bold, describeHost(node_, host))});
    for (std::size_t index = 0; index < node_.numaNodes.size(); ++index)
      (showsHosts ? root.children[node_.numaNodes[index].host] : root).children.push_back(numaLine(index));
    return root;
  }

 private:
  std::string cell(Ink ink, std::string_view text) const {
    return text.empty() ? "" : "  " + style_(ink, text);
  }
  std::string cell(const Caption& caption) const {
    return cell(caption.isFault ? Ink::Red : Ink::Plain, caption.text);
  }

  static std::vector<TreeLine> inOrder(std::vector<TreeLine>& reversed) {
    return {std::make_move_iterator(reversed.rbegin()), std::make_move_iterator(reversed.rend())};
  }

  TreeLine numaLine(std::size_t index) {
    const auto& numaNode = node_.numaNodes[index];
    return {style_(Ink::Bold, describe(numaNode)) +
                cell(Ink::Plain, numaNode.cpus ? "CPUs " + numaNode.cpus->list() : "") +
                cell(Ink::Dim, describe(numaNode.cpu)),
            inOrder(belowNode_[index])};
  }

  TreeLine deviceLine(const Device& device) {
    const auto ink = device.computes() ? Ink::Green : device.kind == DeviceKind::Nic ? Ink::Cyan : Ink::Plain;
    TreeLine line{style_(ink, physicalTitleOf(node_, device)) + cell(Ink::Plain, device.address) +
                      cell(marks_.pcieLink(device)),
                  inOrder(belowDevice_[device.index])};
    line.text += cell(Ink::Plain, acceleratorText(device)) + cell(Ink::Plain, partitionText(device)) +
                 cell(marks_.peerLinks(device)) + cell(Ink::Plain, cpuLinkText(node_, device));
    if (!device.isPartition()) line.text += cell(Ink::Dim, renderNodeText(device));
    line.text += cell(Ink::Dim, device.model.value_or(""));
    std::size_t position = 0;
    for (const auto* partition : node_.partitionsOf(device))
      line.children.push_back(partitionLine(*partition, position++));
    return line;
  }

  TreeLine partitionLine(const Device& partition, std::size_t position) const {
    const auto units = partition.accelerator ? partition.accelerator->computeUnits : std::nullopt;
    return {fmt::format("partition {}", position) + cell(Ink::Green, titleOf(partition)) +
            cell(Ink::Plain, units ? fmt::format("{} CUs", *units) : "") +
            cell(Ink::Plain, renderNodeText(partition))};
  }

  TreeLine portLine(const Port& port) const {
    return {style_(Ink::Cyan, port.label) + cell(marks_.port(port)) +
            cell(Ink::Dim, port.gpuDirect == true ? "GPUDirect" : "")};
  }

  const Inventory& node_;
  Marks marks_;
  const Style& style_;
  std::vector<std::vector<TreeLine>> belowNode_;
  std::vector<std::vector<TreeLine>> belowDevice_;
};

}  // namespace

std::string renderTree(const Inventory& node, const Style& style) {
  std::string out;
  print(TreeMaker(node, style).make(), {}, out);
  return out;
}

}  // namespace topo
