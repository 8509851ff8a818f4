#include "topo/render/tree.hpp"

#include <fmt/ranges.h>

#include "topo/base/text.hpp"
#include "topo/render/labels.hpp"

namespace topo {
namespace {

/// `xgmi to 7 peers`, `nvlink x18 to NVSwitch`.
std::string peerLinkSummary(const Element& accelerator) {
  std::size_t peers = 0;
  std::int64_t toSwitches = 0;
  std::string_view kind;
  std::vector<std::string> parts;
  for (const auto& link : accelerator.children()) {
    if (!isPeerLink(link) || leadsToCpu(link)) continue;
    kind = link.name;
    if (leadsToGpuSwitch(link)) {
      toSwitches += static_cast<std::int32_t>(numberOf(link, Key::Count).value_or(1));
    } else {
      ++peers;
    }
  }
  if (peers > 0) parts.push_back(fmt::format("{} to {}", kind, counted(peers, "peer")));
  if (toSwitches > 0) parts.push_back(fmt::format("{} x{} to NVSwitch", kind, toSwitches));
  return fmt::format("{}", fmt::join(parts, ", "));
}

class TreePrinter {
 public:
  TreePrinter(const Outline& outline, const PciNames& names, const Style& style)
      : labels_(outline), names_(names), narrow_(narrowLinks(outline)), style_(style) {}

  std::string print(const Element& root) {
    std::map<DeviceKind, std::size_t> counts;
    std::size_t nodes = 0;
    for (const auto& element : root.descendants()) {
      if (element.is(Tag::Pci)) ++counts[kindOf(element)];
      if (element.is(Tag::Net) && element.enclosing(Tag::Pci) == nullptr) ++counts[DeviceKind::Nic];
      if (element.is(Tag::Cpu) && numberOf(element, Key::NumaId) != -1) ++nodes;
    }
    const auto npus = counts[DeviceKind::Npu];
    out_ = style_(Ink::Bold, root.has(Key::Name) ? root.text(Key::Name) : "system");
    cell(Ink::Plain,
         fmt::format("{}, {}, {}{}", counted(nodes, "NUMA node"), counted(counts[DeviceKind::Gpu], "GPU"),
                     npus > 0 ? counted(npus, "NPU") + ", " : "", counted(counts[DeviceKind::Nic], "NIC")));
    out_ += '\n';
    printChildren(root, {});
    return std::move(out_);
  }

 private:
  void cell(Ink ink, std::string_view text) {
    if (!text.empty()) out_ += "  " + style_(ink, text);
  }

  void printChildren(const Element& parent, const Branch& branch) {
    std::vector<const Element*> shown;
    for (const auto& child : parent.children()) {
      if (child.is(Tag::Cpu) || child.is(Tag::Pci)) shown.push_back(&child);
    }
    const auto nets = netsOf(parent);
    shown.insert(shown.end(), nets.begin(), nets.end());
    for (const auto* element : shown) {
      const auto below = branch.below(element == shown.back());
      out_ += below.own;
      if (element->tag == Tag::Cpu) printCpu(*element);
      if (element->tag == Tag::Pci) printPci(*element);
      if (element->tag == Tag::Net) printNet(*element);
      out_ += '\n';
      printChildren(*element, below);
    }
  }

  void printCpu(const Element& cpu) {
    out_ += style_(Ink::Bold, labels_.title(cpu));
    if (const auto cpus = cpusOf(cpu)) cell(Ink::Plain, "CPUs " + cpus->list());
    cell(Ink::Dim, cpuModelOf(cpu));
  }

  void printPci(const Element& pci) {
    const auto kind = kindOf(pci);
    const bool computes = kind == DeviceKind::Gpu || kind == DeviceKind::Npu;
    out_ += style_(computes                  ? Ink::Green
                   : kind == DeviceKind::Nic ? Ink::Cyan
                                             : Ink::Plain,
                   labels_.title(pci));
    cell(Ink::Plain, pci.text(Key::BusId));
    const bool markNarrow = narrow_[pci.index] && linkOf(pci) == currentLinkOf(pci);
    cell(narrow_[pci.index] ? Ink::Yellow : Ink::Plain, linkText(pci) + (markNarrow ? " (narrow)" : ""));
    if (const auto* accelerator = acceleratorOf(pci)) {
      cell(Ink::Plain, acceleratorText(*accelerator));
      cell(Ink::Plain, peerLinkSummary(*accelerator));
      cell(Ink::Plain, cpuLinkText(*accelerator));
    }
    cell(Ink::Dim, names_.nameOf(idsOf(pci)));
  }

  void printNet(const Element& net) {
    out_ += style_(Ink::Cyan, netName(net));
    cell(isDown(net) ? Ink::Red : Ink::Plain, netText(net));
    if (numberOf(net, Key::Gdr) == 1) cell(Ink::Dim, "GPUDirect");
  }

  Labels labels_;
  const PciNames& names_;
  std::vector<bool> narrow_;
  const Style& style_;
  std::string out_;
};

}  // namespace

std::string renderTree(const Outline& outline, const PciNames& names, const Style& style) {
  return TreePrinter(outline, names, style).print(*outline.root());
}

}  // namespace topo
