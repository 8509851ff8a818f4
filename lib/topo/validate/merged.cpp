#include <algorithm>

#include <map>
#include "topo/base/text.hpp"
#include "topo/fabric/paths.hpp"
#include "topo/inventory/names.hpp"
#include "topo/loader/plugin_nets.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

class MergeJudge {
 public:
  MergeJudge(const FileUnderCheck& subject, const Inventory& machine)
      : subject_(subject),
        merged_(*subject.merged),
        machine_(machine),
        title_(subject.release.title),
        paths_(subject.fabric, subject.release),
        gpus_(subject.fabric.all(NodeKind::Gpu)) {
    for (const auto& [tag, key] : {std::pair(Tag::Pci, Key::BusId), std::pair(Tag::Net, Key::Name)}) {
      for (const auto* element : merged_.outline.all(tag))
        elements_[{tag, element->text(key)}].push_back(element);
    }
    for (const auto kind : {NodeKind::Gpu, NodeKind::Net}) {
      for (const auto id : subject.fabric.all(kind))
        nodes_[{kind, subject.fabric.nodes[id].name}].push_back(id);
    }
  }

  void run() {
    for (const auto* gpu : merged_.gpus) judgeGpu(*gpu);
    for (const auto& net : merged_.nets) {
      if (net.address) judgeNet(net);
    }
    if (!cutOff_.empty()) reportCutOff();
    reportStrayNets();
    judgePortList();
  }

 private:
  /// The `pci` elements with a bus id, or the `net` elements with a name.
  const std::vector<const Element*>& elementsNamed(Tag tag, std::string_view name) {
    return elements_[{tag, name}];
  }

  const std::vector<NodeId>& nodesNamed(NodeKind kind, std::string_view name) { return nodes_[{kind, name}]; }

  /// The highest `pci` above an element whose children the library does not build.
  static const Element* deadEndAbove(const Element& element, const Release& release) {
    const Element* found = nullptr;
    for (const auto* above = element.enclosing(Tag::Pci)->parent; above->tag == Tag::Pci;
         above = above->parent) {
      if (readClass(release, above->text(Key::Class)) != ClassRole::Switch ||
          above->child(Tag::Nic) != nullptr || above->child(Tag::Gpu) != nullptr)
        found = above;
    }
    return found;
  }

  void reportLost(const Element& element, const std::string& name, std::optional<BusId> device) {
    auto& finding =
        subject_.findings.add(Rule::DeviceLost, element.span, "{} silently loses {}", title_, name)
            .on(device);
    if (const auto* deadEnd =
            element.enclosing(Tag::Pci) != nullptr ? deadEndAbove(element, subject_.release) : nullptr)
      finding.note("it lies below {}, which the library does not take for a switch",
                   deadEnd->text(Key::BusId));
  }

  void judgeGpu(const Device& gpu) {
    const auto& elements = elementsNamed(Tag::Pci, gpu.address);
    if (!elements.empty() && !holdsDroppedGpu(*elements.front()) &&
        nodesNamed(NodeKind::Gpu, gpu.address).empty())
      reportLost(*elements.front(), describe(machine_, gpu), gpu.id);
  }

  void judgeNet(const PluginNet& net) {
    const auto& nodes = nodesNamed(NodeKind::Net, net.name);
    const auto& elements = elementsNamed(Tag::Net, net.name);
    if (nodes.empty()) return reportLost(*elements.front(), "net " + net.name, machine_.busIdOf(*net.port));
    if (nodes.size() > 1) return reportDoubled(net, *elements.front(), *elements.back());
    const auto isCutOff = [&](NodeId gpu) {
      return paths_.hardware(gpu, nodes.front()).type == PathType::Dis;
    };
    if (std::ranges::any_of(gpus_, isCutOff)) cutOff_.push_back(elements.front());
  }

  /// The copies part ways at the highest element that only some ranks have filled in.
  void reportDoubled(const PluginNet& net, const Element& one, const Element& other) {
    const auto* own = &one;
    const auto* theirs = &other;
    while (own->parent != theirs->parent && own->parent->parent != nullptr &&
           theirs->parent->parent != nullptr) {
      own = own->parent;
      theirs = theirs->parent;
    }
    std::vector<std::string> absent;
    for (const auto& rule : ruleFor(own->tag).attributes) {
      if (own->has(rule.key) != theirs->has(rule.key)) absent.emplace_back(nameOf(rule.key));
    }
    auto& finding = subject_.findings
                        .add(Rule::NetDoubled, own->span,
                             "{} gets net {} twice, and cannot reach one of the two", title_, net.name)
                        .on(machine_.busIdOf(*net.port))
                        .onceFor(std::to_string(own->span.offset));
    if (absent.empty()) {
      finding.note("the ranks' copies of {} differ, so they are not fused", describe(*own));
    } else {
      finding
          .note("{} has no {}, which only the ranks below it fill in, so their trees are not fused",
                describe(*own), listed(absent))
          .advise("state them, or remove the <nic> and keep its <pci>");
    }
  }

  void judgePortList() {
    if (!selectsNoRdmaPort(machine_, subject_.release.settings)) return;
    subject_.findings
        .add(Rule::SettingIgnored, subject_.elements().front().span,
             "NCCL_IB_HCA selects none of the machine's RDMA ports")
        .note("{} then falls back on sockets", title_);
  }

  void reportCutOff() {
    std::vector<std::string> names;
    names.reserve(cutOff_.size());
    for (const auto* net : cutOff_) names.emplace_back(net->text(Key::Name));
    auto& finding = subject_.findings
                        .add(Rule::NetDisconnected, cutOff_.front()->span,
                             "{} finds no path from some GPUs to {}", title_, listed(names))
                        .note(
                            "it takes their NUMA nodes for different hosts: an absent host_hash counts as 0, "
                            "and an added cpu has the machine's own");
    if (cutOff_.size() == merged_.nets.size() && subject_.release.isolatesUnknownNumaNode)
      finding.as(Severity::Error, LoadResult::Crashes).note("that leaves it no net, and it crashes");
  }

  void reportStrayNets() {
    if (merged_.strayNets.empty()) return;
    std::vector<std::string> names;
    bool losesSwitch = false;
    for (const auto& [net, entry] : merged_.strayNets) {
      names.push_back(merged_.nets[net].name);
      losesSwitch = losesSwitch || entry->parent->tag == Tag::Pci;
    }
    const auto& [firstNet, entry] = merged_.strayNets.front();
    const auto& first = merged_.nets[firstNet];
    const bool namingHelps = first.name == first.port->name;
    auto& finding = subject_.findings
                        .add(Rule::NicMisplaced, entry->spanOf(Key::BusId), "the file's {} not apply to {}",
                             losesSwitch ? "switches do" : "NUMA nodes do", listed(names))
                        .note("{} looks for the NIC of a net that the file does not name at {}, not at {}",
                              title_, first.address->str(), entry->text(Key::BusId))
                        .advise(namingHelps ? fmt::format("name each net in its <pci>, as <nic><net "
                                                          "name=\"{}\"/></nic>, or set NCCL_IB_MERGE_VFS=0",
                                                          first.name)
                                            : "set NCCL_IB_MERGE_VFS=0");
    if (!losesSwitch) finding.as(Severity::Warning, LoadResult::Loads);
  }

  const FileUnderCheck& subject_;
  const MergedTopology& merged_;
  const Inventory& machine_;
  const std::string& title_;
  Paths paths_;
  std::vector<NodeId> gpus_;
  std::vector<const Element*> cutOff_;
  std::map<std::pair<Tag, std::string_view>, std::vector<const Element*>> elements_;
  std::map<std::pair<NodeKind, std::string_view>, std::vector<NodeId>> nodes_;
};

}  // namespace

void checkMerged(const FileUnderCheck& subject, const Inventory& machine) {
  // A job that stops has no result to judge.
  if (!isFatal(subject.findings.verdict())) MergeJudge(subject, machine).run();
}

}  // namespace topo
