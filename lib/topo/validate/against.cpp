#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/loader/reading.hpp"
#include "topo/machine/sysfs/processors.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// Whether two values of an attribute say the same, however each is spelt.
bool saySame(const AttributeRule& rule, std::string_view stated, std::string_view real) {
  if (rule.key == Key::FamilyId) return linuxFamily(readInteger(stated)) == linuxFamily(readInteger(real));
  if (rule.key == Key::Gcn) return gcnName(stated) == gcnName(real);
  switch (rule.type) {
    case ValueType::Integer:
      return readInteger(stated) == readInteger(real) ||
             (rule.key == Key::LinkWidth && readInteger(real) == 0);
    case ValueType::Hex: return readHex(stated) == readHex(real);
    case ValueType::Float: return leadingNumber(stated) == leadingNumber(real);
    case ValueType::LinkSpeed: return PcieLink::parse(stated, "") == PcieLink::parse(real, "");
    default: return stated == real;
  }
}

std::string_view valueIn(const Statements& statements, Key key) {
  const auto found = std::ranges::find(statements, key, &Statement::key);
  return found != statements.end() ? std::string_view(found->value) : std::string_view();
}

class MachineComparer {
 public:
  MachineComparer(const FileUnderCheck& subject, const Inventory& machine)
      : subject_(subject), findings_(subject.findings), machine_(machine) {
    for (const auto& device : machine.devices) functions_.emplace(device.id, &device);
    for (const auto& numaNode : machine.numaNodes) numaNodes_.emplace(numaNode.number, &numaNode);
    for (const auto& port : machine.ports) ports_.emplace(port.name.value_or(""), &port);
  }

  void run() {
    for (const auto& element : subject_.elements()) {
      if (element.is(Tag::Cpu)) compareCpu(element);
      if (element.is(Tag::Pci)) comparePci(element);
      if (element.is(Tag::Net) && element.has(Key::Name)) compareNet(element);
    }
    reportOmitted();
  }

 private:
  const Device& stated(const Element& pci) const {
    return deviceOf(subject_.inventory, subject_.origins, pci);
  }

  /// The machine's device at the address of a `pci`, or null.
  const Device* realOf(const Element& pci) const {
    const auto found = functions_.find(stated(pci).id);
    return found != functions_.end() && found->first ? found->second : nullptr;
  }

  void compareCpu(const Element& cpu) {
    const auto id = numaNodeOf(cpu);
    if (id < 0) return;

    const auto real = numaNodes_.find(id);
    if (real == numaNodes_.end()) {
      if (id == subject_.release.nodeOfUnplacedDevices && numaNodes_.contains(std::nullopt)) return;
      findings_.add(Rule::NumaMismatch, cpu.spanOf(Key::NumaId), "the machine has no NUMA node {}", *id);
      return;
    }
    const auto cpus = cpusOf(cpu);
    const auto& actual = real->second->cpus;
    if (cpus && actual && cpus != actual) {
      findings_
          .add(Rule::AffinityMismatch, cpu.spanOf(Key::Affinity),
               "the file gives NUMA node {} CPUs {}; on the machine it has CPUs {}", *id, cpus->list(),
               actual->list())
          .advise(fmt::format("write affinity=\"{}\"", actual->mask()));
    }
    compareAttributes(cpu, statementsOf(*real->second));
  }

  void comparePci(const Element& pci) {
    const auto& device = stated(pci);
    if (!device.id) return;
    const auto* real = realOf(pci);
    if (real == nullptr && isHomeOfNets(pci)) return;
    if (!mayBeDevice(pci) && device.kind != DeviceKind::Npu) {
      if (real == nullptr) return;  // an invented switch
      if (real->kind == DeviceKind::Switch) return compareAttributes(pci, statementsOf(*real));
    }
    if (real == nullptr || (device.kind != DeviceKind::Other && real->kind != device.kind))
      return reportStale(pci, real);

    listed_.insert(real);
    const auto node = numaNodeOf(pci);
    const auto realNode = machine_.nodeOf(*real).number;
    if (realNode && node && node != realNode && (node < 0 || numaNodes_.contains(node))) {
      findings_.add(Rule::NumaMismatch, pci.spanOf(Key::BusId),
                    "the file puts {} on NUMA node {}; on the machine it is on node {}",
                    describe(machine_, *real), *node, *realNode);
    } else {
      compareSwitches(pci, *real);
    }
    compareAttributes(pci, statementsOf(*real));
    if (pci.child(Tag::Gpu) != nullptr && real->accelerator) compareGpu(*pci.child(Tag::Gpu), *real);
  }

  /// Whether the library itself puts nets at this address, although no NIC is there.
  bool isHomeOfNets(const Element& pci) const {
    return subject_.merged != nullptr &&
           std::ranges::count(subject_.merged->nets, stated(pci).id, &PluginNet::address) > 0;
  }

  void reportStale(const Element& pci, const Device* real) {
    auto& finding = findings_.add(Rule::BusIdStale, pci.spanOf(Key::BusId), "the machine has no {} at {}",
                                  nameOf(stated(pci).kind), stated(pci).id->str());
    if (real != nullptr) {
      finding.note("it has a {} there", nameOf(real->kind));
    } else {
      finding.note("{} drops this entry, and places the real devices as sysfs shows them",
                   subject_.release.title);
    }
  }

  /// A device may stand below any invented switch, but below a real one only if it does on the machine.
  void compareSwitches(const Element& pci, const Device& real) {
    for (const auto* above = pci.parent; above->is(Tag::Pci); above = above->parent) {
      const auto* realAbove = realOf(*above);
      if (realAbove == nullptr || (realAbove != &real && realAbove->contains(real))) continue;
      findings_.add(Rule::SwitchMismatch, pci.spanOf(Key::BusId),
                    "the file puts {} below {}; on the machine it is below {}", describe(machine_, real),
                    describe(*above), describeParentOf(machine_, real));
      return;
    }
  }

  void compareGpu(const Element& gpu, const Device& real) {
    compareAttributes(gpu, statementsOf(*real.accelerator, real.kind));
    const auto links = tallyLinks(subject_.inventory, stated(*gpu.parent)).total();
    const auto actual = tallyLinks(machine_, real).total();
    if (links == 0 || links == actual || (links < actual && subject_.release.addsMissingGpuLinks)) return;
    findings_.add(Rule::AttributeOverride, gpu.span,
                  "the file gives {} {}, which overrides the {} that the machine reports", describe(gpu),
                  counted(links, "link"), actual);
  }

  void compareNet(const Element& net) {
    // RCCL names two ports that it has joined after both.
    const auto name = net.text(Key::Name);
    const bool isJoined = subject_.merged != nullptr && contains(name, "+") &&
                          std::ranges::count(subject_.merged->nets, name, &PluginNet::name) > 0;
    const auto [first, last] = ports_.equal_range(isJoined ? name.substr(0, name.find('+')) : name);
    const auto* pci = net.enclosing(Tag::Pci);
    if (first == last) {
      auto& finding = findings_.add(Rule::NetStale, net.spanOf(Key::Name), "the machine has no net {}",
                                    net.text(Key::Name));
      if (pci != nullptr) finding.restsOn(pci->spanOf(Key::BusId));
      return;
    }
    const auto* real = first->second;
    for (auto each = first; each != last; ++each) {
      if (each->second->number == numberOf(net, Key::Port)) real = each->second;
    }
    const auto* function = machine_.deviceOf(*real);
    listed_.insert(function);
    if (pci != nullptr && function != nullptr && !isAddressOfAdapter(*pci, *function)) {
      findings_
          .add(Rule::NetStale, net.spanOf(Key::Name), "the file puts {} at {}; on the machine it is at {}",
               net.text(Key::Name), pci->text(Key::BusId), function->address)
          .note("a net that the file names stays where the file puts it")
          .restsOn(pci->spanOf(Key::BusId));
      return;
    }
    if (real->isDown() && net.has(Key::Speed)) {
      findings_.add(Rule::AttributeOverride, net.spanOf(Key::Speed),
                    "the file states a speed for {}, which is down on the machine", describe(net));
    }
    if (readInteger(net, Key::Gdr) > 0 && real->number != 0 && machine_.peerMemory == PeerMemory::None) {
      findings_
          .add(Rule::AttributeOverride, net.spanOf(Key::Gdr),
               "gdr=\"{}\" on {} stands, although the machine shows no peer-memory module",
               net.text(Key::Gdr), describe(net))
          .note("{} then plans for GPUDirect, which works only if DMA-BUF does", subject_.release.title)
          .onceFor("gdr");
    }
    auto facts = statementsOf(*real);
    std::erase_if(facts, [&](const Statement& each) {
      return each.key == Key::Port || (isJoined && each.key == Key::Speed);
    });
    compareAttributes(net, facts);
    comparePortNumber(net);
  }

  /// The library numbers the ports of an adapter through, whatever each function calls its own.
  void comparePortNumber(const Element& net) {
    if (subject_.merged == nullptr) return;
    const auto& nets = subject_.merged->nets;
    const auto offered = std::ranges::find(nets, net.text(Key::Name), &PluginNet::name);
    if (offered == nets.end() || !subject_.merge.fills(net)) return;
    const auto isOfSameAdapter = [&](const PluginNet& other) {
      return other.port->guid == offered->port->guid;
    };
    if (offered->portNumber > 0 && std::ranges::count_if(nets, isOfSameAdapter) > 1)
      compareAttributes(net, {{Key::Port, std::to_string(offered->portNumber)}});
  }

  /// The libraries list an adapter's ports under its first function, or under the first function on its bus.
  bool isAddressOfAdapter(const Element& pci, const Device& function) const {
    const auto id = stated(pci).id;
    return function.id && id && (id->isInSlotOf(*function.id) || id == function.id->firstOnBus());
  }

  void compareAttributes(const Element& element, const Statements& real) {
    for (const auto& rule : ruleFor(element.tag).attributes) {
      const auto* attribute = element.find(rule.key);
      const auto actual = valueIn(real, rule.key);
      if (attribute == nullptr || actual.empty() || rule.atRunTime != AtRunTime::Filled ||
          rule.key == Key::Affinity)
        continue;
      // The machine was described for the newest release, to which an AMD GPU's sm means something else.
      if (rule.key == Key::Sm && subject_.release.readsGcn && !subject_.release.smIsComputeUnits) continue;
      if (saySame(rule, attribute->value, actual)) continue;
      findings_
          .add(Rule::AttributeOverride, attribute->span,
               "{}=\"{}\" on {} overrides the \"{}\" that the machine reports", attribute->name,
               attribute->value, describe(element), actual)
          .note("{} fills in only the attributes that the file leaves unset", subject_.release.title);
    }
  }

  void reportOmitted() {
    constexpr std::size_t kMostSaidApart = 2;
    const auto& root = subject_.elements().front();
    std::map<DeviceKind, std::vector<const Device*>> omitted;
    for (const auto& device : machine_.devices) {
      if (device.kind != DeviceKind::Npu && !device.isOnRequestOnly && machine_.servesJobs(device) &&
          !listed_.contains(functions_.at(device.id)))
        omitted[device.kind].push_back(&device);
    }
    for (const auto& [kind, devices] : omitted) {
      if (devices.size() > kMostSaidApart) {
        findings_
            .add(Rule::DeviceOmitted, root.span, "the file omits {} of the machine: {}",
                 counted(devices.size(), nameOf(kind)), listedAddresses(devices, 8))
            .on(devices.front()->id);
        continue;
      }
      for (const auto* device : devices)
        findings_
            .add(Rule::DeviceOmitted, root.span, "the file omits the machine's {}",
                 describe(machine_, *device))
            .on(device->id);
    }
  }

  const FileUnderCheck& subject_;
  Findings& findings_;
  const Inventory& machine_;
  std::map<std::optional<BusId>, const Device*> functions_;
  std::map<std::optional<std::int64_t>, const NumaNode*> numaNodes_;
  std::multimap<std::string, const Port*, std::less<>> ports_;
  std::set<const Device*> listed_;
};

}  // namespace

void checkAgainst(const FileUnderCheck& subject, const Inventory& machine) {
  MachineComparer(subject, machine).run();
}

}  // namespace topo
