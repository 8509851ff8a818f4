#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/narrow_uplinks.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// What lies at and below a `pci` or `cpu`.
struct Load {
  std::size_t gpus = 0;
  std::size_t fastNics = 0;
  std::size_t nets = 0;
  double widestDevice = 0;  ///< GB/s of the best link of a GPU or fast NIC

  void add(const Load& other) {
    gpus += other.gpus;
    fastNics += other.fastNics;
    nets += other.nets;
    widestDevice = std::max(widestDevice, other.widestDevice);
  }
};

bool statesUnknownSpeed(const Element& pci) {
  const auto speed = pci.text(Key::LinkSpeed);
  return pci.has(Key::LinkSpeed) && (speed.empty() || speed.starts_with("Unknown"));
}

class PerformanceChecker {
 public:
  explicit PerformanceChecker(const FileUnderCheck& subject)
      : subject_(subject), release_(subject.release), findings_(subject.findings) {}

  void run() {
    for (const auto& node : subject_.fabric.nodes) {
      if (node.kind == NodeKind::Net && node.asNet().isDropped) dropped_.insert(node.name);
    }
    if (subject_.merged != nullptr) {
      for (const auto* pci : subject_.merged->outline.all(Tag::Pci)) {
        if (statesUnknownSpeed(*pci)) unknownOnceMerged_.insert(pci->text(Key::BusId));
      }
    }
    const auto elements = subject_.elements();
    checkUplinks();
    std::vector<std::pair<const Element*, Load>> cpus;
    Load total;
    for (const auto& cpu : elements.front().children()) {
      if (cpu.skipped) continue;
      total.add(cpus.emplace_back(&cpu, loadBelow(cpu)).second);
    }
    for (const auto& [cpu, load] : cpus) {
      if (readInteger(*cpu, Key::NumaId) == -1) checkLocality(*cpu, load, total);
    }
    const auto crowded = std::find_if(cpus.begin(), cpus.end(), [](const auto& each) {
      return each.second.gpus > 1 && each.second.fastNics > 1;
    });
    const bool hasC2c =
        std::any_of(elements.begin(), elements.end(), [](const auto& e) { return e.tag == Tag::C2c; });
    if (crowded != cpus.end() && !hasSwitch_ && !hasC2c) reportFlatTree(*crowded->first, crowded->second);
  }

 private:
  Load loadBelow(const Element& holder) {
    Load load;
    for (const auto& child : holder.children()) {
      if (child.is(Tag::Pci)) load.add(visit(child));
    }
    for (const auto* net : netsOf(holder)) load.nets += isUsed(*net) ? 1 : 0;
    return load;
  }

  Load visit(const Element& pci) {
    auto load = loadBelow(pci);
    const auto& device = deviceOf(subject_.inventory, subject_.origins, pci);
    const auto kind = device.kind;
    const bool servesJobs = kind != DeviceKind::Npu && subject_.inventory.servesJobs(device);
    if (kind == DeviceKind::Nic) checkMergedFunctions(pci);
    if (!servesJobs && load.gpus + load.fastNics == 0) return load;

    if (servesJobs) {
      ++(kind == DeviceKind::Gpu ? load.gpus : load.fastNics);
      if (statesLink(pci)) load.widestDevice = readLinkBandwidth(release_, pci);
    }
    hasSwitch_ = hasSwitch_ || kind == DeviceKind::Switch;
    if (!isAbsorbed(release_, pci) && hasUnknownSpeed(pci)) reportUnstatedLink(pci);
    return load;
  }

  bool isUsed(const Element& net) const { return !isDown(net) && !dropped_.contains(net.text(Key::Name)); }
  bool statesLink(const Element& pci) const {
    return readGeneration(release_, pci.text(Key::LinkSpeed)) && pci.has(Key::LinkWidth);
  }

  void checkUplinks() {
    const auto& origins = subject_.origins;
    const auto ofLink = [&](const Device& device) {
      const auto& pci = *origins.devices[device.index];
      return !pci.skipped && statesLink(pci) && !isAbsorbed(release_, pci)
                 ? std::optional(readLinkBandwidth(release_, pci))
                 : std::nullopt;
    };
    const auto ofPort = [&](const Port& port) -> std::optional<double> {
      const auto& net = *origins.ports[port.index];
      if (net.skipped || !isUsed(net)) return std::nullopt;
      return net.has(Key::Speed) ? readNetBandwidth(release_, net) : 0;
    };
    for (const auto& narrow :
         findNarrowUplinks(subject_.inventory, {ofLink, ofPort, release_.usesDataDirect})) {
      const auto& pci = *origins.devices[narrow.device->index];
      auto& finding = findings_
                          .add(Rule::NarrowUplink, pci.spanOf(Key::LinkSpeed),
                               "{} with {} GB/s{} the GPUs only through the {} GB/s link of {}",
                               counted(narrow.ports, "net"), formatNumber(narrow.offered),
                               narrow.ports > 1 ? " together reach" : " reaches",
                               formatNumber(narrow.bandwidth), describe(pci))
                          .note("{} GB/s of network bandwidth add nothing",
                                formatNumber(narrow.offered - narrow.bandwidth))
                          .restsOn(pci.spanOf(Key::LinkWidth));
      for (const auto& net : pci.descendants()) {
        if (net.is(Tag::Net)) finding.restsOn(net.spanOf(Key::Speed));
      }
    }
  }

  /// Whether the library ends up without a link's speed, from the file and the machine together.
  bool hasUnknownSpeed(const Element& pci) const {
    if (pci.has(Key::LinkSpeed)) return statesUnknownSpeed(pci);
    return subject_.merge.isInvented(pci) || unknownOnceMerged_.contains(pci.text(Key::BusId));
  }

  void checkMergedFunctions(const Element& pci) {
    if (!pci.text(Key::Class).starts_with("0x0600")) return;
    std::set<std::string_view> guids;
    for (const auto* net : netsOf(pci)) guids.insert(net->text(Key::Guid));
    if (guids.size() < 2) return;
    findings_
        .add(Rule::MergedFunctions, pci.spanOf(Key::Class),
             "{} adapters with different guids hang off the host bridge {} and share its {} GB/s",
             guids.size(), pci.text(Key::BusId), formatNumber(readLinkBandwidth(release_, pci)))
        .note("this is the sign of virtual functions that the library merged")
        .advise("set NCCL_IB_MERGE_VFS=0");
  }

  void checkLocality(const Element& cpu, const Load& load, const Load& total) {
    const bool strandsNets = load.nets > 0 && load.gpus < total.gpus;
    if (!strandsNets && load.gpus + load.fastNics == 0) return;
    std::vector<std::string> devices;
    for (const auto& element : cpu.descendants()) {
      if (element.is(Tag::Pci) && mayBeDevice(element)) devices.push_back(describe(element));
    }
    auto& finding =
        findings_
            .add(Rule::NoNumaLocality, cpu.spanOf(Key::NumaId), "numaid -1 leaves {} without NUMA locality",
                 devices.empty() ? "its nets" : listed(devices))
            .advise("list each device under its real NUMA node");
    if (strandsNets && release_.isolatesUnknownNumaNode &&
        (subject_.merged == nullptr || subject_.merge.keeps(cpu))) {
      finding.as(Severity::Error, LoadResult::Crashes)
          .note("{} finds no path from the GPUs on other nodes to a NIC here, and crashes", release_.title);
    } else if (load.gpus < total.gpus) {
      finding.note("every path from the GPUs on other nodes is SYS, at no more than {} GB/s",
                   formatNumber(readCpuBandwidth(release_, cpu)));
    }
  }

  void reportFlatTree(const Element& cpu, const Load& load) {
    auto& finding = findings_
                        .add(Rule::FlatTree, cpu.span, "the tree is flat: {} and {} hang directly off {}",
                             counted(load.gpus, "GPU"), counted(load.fastNics, "NIC"), describe(cpu))
                        .note(
                            "every GPU-NIC path is PHB or worse: no NIC is nearest, and GPUDirect RDMA is "
                            "off by default");
    if (load.widestDevice > 0)
      finding.note("each transfer of up to {} GB/s is staged through host memory",
                   formatNumber(load.widestDevice));
  }

  void reportUnstatedLink(const Element& pci) {
    findings_
        .add(Rule::LinkUnstated, pci.spanOf(Key::LinkSpeed), "the link speed of {} is unknown", describe(pci))
        .note("{} assumes Gen{}, here {} GB/s; Gen5 x16 would be {}", release_.title,
              release_.assumedGeneration, formatNumber(readLinkBandwidth(release_, pci)),
              pcieBandwidth(5, 16))
        .restsOn(pci.spanOf(Key::Class))
        .onceFor("");
  }

  const FileUnderCheck& subject_;
  const Release& release_;
  Findings& findings_;
  std::set<std::string_view> dropped_;  ///< the nets that the library never uses
  /// The bus ids whose link speed the machine does not supply.
  std::set<std::string_view> unknownOnceMerged_;

  bool hasSwitch_ = false;
};

}  // namespace

void checkPerformance(const FileUnderCheck& subject) {
  PerformanceChecker(subject).run();
}

}  // namespace topo
