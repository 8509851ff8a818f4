#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// Whether two values of an attribute say the same, however each is spelt.
bool saySame(const AttributeRule& rule, std::string_view stated, std::string_view real) {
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

class MachineComparer {
 public:
  MachineComparer(const FileUnderCheck& subject, const KnownMachine& machine)
      : subject_(subject), findings_(subject.findings), machine_(machine) {
    real_ = inventoryOf(machine.everything(), realOrigins_);
    for (const auto& element : machine.everything().elements()) {
      if (element.is(Tag::Pci)) functions_.emplace(busIdOf(element), &element);
      if (element.is(Tag::Cpu)) nodes_.emplace(numaNodeOf(element), &element);
      if (element.is(Tag::Net)) nets_.emplace(element.text(Key::Name), &element);
    }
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
  void compareCpu(const Element& cpu) {
    const auto id = numaNodeOf(cpu);
    if (id < 0) return;
    listedNodes_.insert(*id);
    const auto real = nodes_.find(id);
    const auto stated = cpusOf(cpu);
    if (real == nodes_.end()) {
      findings_.add(Rule::NumaMismatch, cpu.spanOf(Key::NumaId), "the machine has no NUMA node {}", *id);
      return;
    }
    const auto actual = cpusOf(*real->second);
    if (stated && actual && stated != actual) {
      findings_
          .add(Rule::AffinityMismatch, cpu.spanOf(Key::Affinity),
               "the file gives NUMA node {} CPUs {}; on the machine it has CPUs {}", *id, stated->list(),
               actual->list())
          .advise(fmt::format("affinity=\"{}\"", real->second->text(Key::Affinity)));
    }
    compareAttributes(cpu, *real->second);
  }

  void comparePci(const Element& pci) {
    const auto id = BusId::parseTyped(pci.text(Key::BusId));
    if (!id) return;
    const auto found = functions_.find(id);
    const auto* real = found == functions_.end() ? nullptr : found->second;
    const auto kind = kindOf(pci);
    if (!mayBeDevice(pci) && kind != DeviceKind::Npu) {
      if (real == nullptr) return;  // an invented switch
      if (kindOf(*real) == DeviceKind::Switch) return compareAttributes(pci, *real);
    }
    if (real == nullptr || (kind != DeviceKind::Other && kindOf(*real) != kind)) {
      auto& finding = findings_.add(Rule::BusIdStale, pci.spanOf(Key::BusId), "the machine has no {} at {}",
                                    nameOf(kind), id->str());
      if (real != nullptr) {
        finding.note("it has a {} there", nameOf(kindOf(*real)));
      } else {
        finding.note("{} drops this entry, and places the real devices as sysfs shows them",
                     subject_.release.title);
      }
      return;
    }
    listed_.insert(real);
    const auto node = numaNodeOf(pci);
    const auto realNode = numaNodeOf(*real);
    if (realNode >= 0 && node && node != realNode && (node < 0 || nodes_.contains(node))) {
      findings_.add(Rule::NumaMismatch, pci.spanOf(Key::BusId),
                    "the file puts {} on NUMA node {}; on the machine it is on node {}", describe(*real),
                    *node, *realNode);
    } else {
      compareSwitches(pci, *real);
    }
    compareAttributes(pci, *real);
    if (pci.child(Tag::Gpu) != nullptr && real->child(Tag::Gpu) != nullptr)
      compareGpu(*pci.child(Tag::Gpu), *real->child(Tag::Gpu));
  }

  /// A device may stand below any invented switch, but below a real one only if it does on the machine.
  void compareSwitches(const Element& pci, const Element& real) {
    for (const auto* above = pci.parent; above->is(Tag::Pci); above = above->parent) {
      const auto found = functions_.find(busIdOf(*above));
      if (found == functions_.end() || (&real != found->second && found->second->contains(real))) continue;
      findings_.add(Rule::SwitchMismatch, pci.spanOf(Key::BusId),
                    "the file puts {} below {}; on the machine it is below {}", describe(real),
                    describe(*above), describe(*real.parent));
      return;
    }
  }

  void compareGpu(const Element& gpu, const Element& real) {
    compareAttributes(gpu, real);
    const auto stated = tallyLinks(deviceOf(subject_.inventory, subject_.origins, *gpu.parent)).total();
    const auto actual = tallyLinks(deviceOf(real_, realOrigins_, *real.parent)).total();
    if (stated == 0 || stated == actual || (stated < actual && subject_.release.addsMissingGpuLinks)) return;
    findings_.add(Rule::AttributeOverride, gpu.span,
                  "the file gives {} {}, which overrides the {} that the machine reports", describe(gpu),
                  counted(stated, "link"), actual);
  }

  void compareNet(const Element& net) {
    const auto [first, last] = nets_.equal_range(net.text(Key::Name));
    const auto* pci = net.enclosing(Tag::Pci);
    if (first == last) {
      auto& finding = findings_.add(Rule::NetStale, net.spanOf(Key::Name), "the machine has no net {}",
                                    net.text(Key::Name));
      if (pci != nullptr) finding.restsOn(pci->spanOf(Key::BusId));
      return;
    }
    const auto* real = first->second;
    for (auto each = first; each != last; ++each) {
      if (numberOf(*each->second, Key::Port) == numberOf(net, Key::Port)) real = each->second;
    }
    const auto* realPci = real->enclosing(Tag::Pci);
    listed_.insert(realPci);
    // The libraries list all of an adapter's ports under its first function.
    const auto adapterOf = [](const Element& function) {
      return busIdOf(function).value_or(BusId{}).firstFunction();
    };
    if (pci != nullptr && realPci != nullptr && adapterOf(*pci) != adapterOf(*realPci)) {
      findings_
          .add(Rule::NetStale, net.spanOf(Key::Name), "the file puts {} at {}; on the machine it is at {}",
               net.text(Key::Name), pci->text(Key::BusId), realPci->text(Key::BusId))
          .note("a net that the file names stays where the file puts it")
          .restsOn(pci->spanOf(Key::BusId));
      return;
    }
    if (isDown(*real) && net.has(Key::Speed)) {
      findings_.add(Rule::AttributeOverride, net.spanOf(Key::Speed),
                    "the file states a speed for {}, which is down on the machine", describe(net));
    }
    compareAttributes(net, *real);
  }

  void compareAttributes(const Element& element, const Element& real) {
    for (const auto& rule : ruleFor(element.tag).attributes) {
      const auto* stated = element.find(rule.key);
      const auto actual = real.text(rule.key);
      if (stated == nullptr || actual.empty() || rule.atRunTime != AtRunTime::Filled ||
          rule.key == Key::Affinity)
        continue;
      // The machine was described for the newest release, to which an AMD GPU's sm means something else.
      if (rule.key == Key::Sm && subject_.release.readsGcn && !subject_.release.smIsComputeUnits) continue;
      if (saySame(rule, stated->value, actual)) continue;
      findings_
          .add(Rule::AttributeOverride, stated->span,
               "{}=\"{}\" on {} overrides the \"{}\" that the machine reports", stated->name, stated->value,
               describe(element), actual)
          .note("{} fills in only the attributes that the file leaves unset", subject_.release.title);
    }
  }

  void reportOmitted() {
    const auto& root = subject_.elements().front();
    for (const auto* pci : machine_.usual().all(Tag::Pci)) {
      if ((kindOf(*pci) == DeviceKind::Npu ||
           !real_.servesJobs(deviceOf(real_, realOrigins_, *functions_[busIdOf(*pci)]))) ||
          listed_.contains(functions_[busIdOf(*pci)]))
        continue;
      auto& finding =
          findings_.add(Rule::DeviceOmitted, root.span, "the file omits the machine's {}", describe(*pci));
      const auto* gpu = pci->child(Tag::Gpu);
      const bool addsNode =
          root.child(Tag::Cpu) != nullptr && !listedNodes_.contains(numaNodeOf(*pci).value_or(0));
      if (addsNode && gpu != nullptr && gpu->child(Tag::Xgmi) != nullptr &&
          !subject_.release.linksGpusOfLaterHosts && !subject_.release.overwritesHostHash) {
        finding.as(Severity::Error, Verdict::Rejected)
            .note("it omits that GPU's NUMA node too, which {} then adds as another host",
                  subject_.release.title)
            .quote("{}", subject_.release.unbuiltGpuMessage);
      }
    }
  }

  const FileUnderCheck& subject_;
  Findings& findings_;
  const KnownMachine& machine_;
  Inventory real_;
  Origins realOrigins_;
  std::map<std::optional<BusId>, const Element*> functions_;
  std::map<std::optional<std::int64_t>, const Element*> nodes_;
  std::multimap<std::string_view, const Element*> nets_;
  std::set<const Element*> listed_;
  std::set<std::int64_t> listedNodes_;
};

}  // namespace

void checkAgainst(const FileUnderCheck& subject, const KnownMachine& machine) {
  MachineComparer(subject, machine).run();
}

}  // namespace topo
