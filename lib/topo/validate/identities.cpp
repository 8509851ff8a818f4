#include <algorithm>
#include <map>
#include <memory_resource>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

class IdentityChecker {
 public:
  explicit IdentityChecker(const FileUnderCheck& subject) : subject_(subject) {}

  void visit(const Element& element) {
    const auto number = [&](Key key) {
      return static_cast<std::uint32_t>(readInteger(element, key).value_or(0));
    };
    switch (element.tag) {
      case Tag::Cpu:
        host_ = readHostHash(subject_.release, element);
        if (claim(Rule::NumaIdRepeated, element, Key::NumaId, number(Key::NumaId))) checkOverlap(element);
        break;
      case Tag::Pci: {
        const auto* gpu = element.child(Tag::Gpu);
        // Partitions of one NVIDIA GPU share its bus id.
        claim(Rule::BusIdRepeated, element, Key::BusId, readBusNumber(element, Key::BusId),
              gpu != nullptr ? gpu->text(Key::MloPart) : "");
        if (gpu != nullptr && element.child(Tag::Nic) != nullptr) reportGpuWithNic(element);
        break;
      }
      case Tag::Gpu:
        if (element.text(Key::Dev) != "-1")
          claim(Rule::DevRepeated, element, Key::Dev, number(Key::Dev), element.text(Key::MloPart));
        claim(Rule::RankRepeated, element, Key::Rank, number(Key::Rank));
        break;
      case Tag::Net:
        if (isRepeatOfLoosePort(element)) return reportRepeatedPort(element);
        claim(Rule::DevRepeated, element, Key::Dev, number(Key::Dev));
        claim(Rule::NetNameRepeated, element, Key::Name, number(Key::Port), element.text(Key::Name));
        break;
      default: break;
    }
  }

 private:
  /// The inventory has one port for all the identical copies of a net.
  bool isRepeatOfLoosePort(const Element& net) const {
    return !std::ranges::binary_search(subject_.origins.ports, &net);
  }

  void reportRepeatedPort(const Element& net) {
    subject_.findings
        .add(Rule::NetNameRepeated, net.spanOf(Key::Name), "{} is listed again, with the same values",
             describe(net))
        .as(Severity::Note, LoadResult::Loads)
        .note(
            "each rank hangs an interface without a PCI device off its own CPU, so the library's own dumps "
            "do this")
        .onceFor("identical");
  }

  /// Returns whether the element is the first with that identity.
  bool claim(Rule rule, const Element& element, Key key, std::uint64_t number, std::string_view text = "") {
    const auto* attribute = element.find(key);
    if (attribute == nullptr) return true;
    const auto host = rule == Rule::RankRepeated ? 0 : host_;
    const auto [entry, isNew] = owners_.try_emplace({number, element.tag, key, host, text}, &element);
    if (isNew) return true;
    auto& finding = subject_.findings
                        .add(rule, attribute->span, "{}=\"{}\" is taken by the <{}> of line {}",
                             attribute->name, attribute->value, element.name, subject_.lineOf(*entry->second))
                        .restsOn(entry->second->spanOf(key));
    if (element.tag == Tag::Net && key == Key::Dev) {
      // Sockets, which have port 0, and RDMA ports come from two plugins that each count from 0.
      const bool twoPlugins =
          (readInteger(element, Key::Port) == 0) != (readInteger(*entry->second, Key::Port) == 0);
      if (twoPlugins && subject_.merge.detects()) finding.severity = Severity::Warning;
      finding.note("{}", subject_.merge.detects()
                             ? "a job renumbers the nets; read alone, this one cannot be reached"
                             : "this net cannot be reached");
    }
    return false;
  }

  void checkOverlap(const Element& cpu) {
    if (readInteger(cpu, Key::NumaId) == -1) return;
    const auto& origins = subject_.origins.numaNodes;
    const auto& cpus =
        subject_.inventory.numaNodes[std::ranges::lower_bound(origins, &cpu) - origins.begin()].cpus;
    if (!cpus || cpus->empty()) return;
    auto& earlier = masks_[host_];
    for (const auto& [other, otherCpus] : earlier) {
      const auto shared = *cpus & otherCpus;
      if (shared.empty()) continue;
      subject_.findings.add(Rule::AffinityOverlap, cpu.spanOf(Key::Affinity),
                            "NUMA nodes {} and {} both claim CPUs {}", other->text(Key::NumaId),
                            cpu.text(Key::NumaId), shared.list());
      return;
    }
    earlier.emplace_back(&cpu, *cpus);
  }

  void reportGpuWithNic(const Element& pci) {
    auto& finding = subject_.findings
                        .add(Rule::GpuAndNic, pci.child(Tag::Nic)->span, "{} holds both a gpu and a nic",
                             pci.text(Key::BusId))
                        .note("the NIC is probably attached to the wrong PCI device");
    if (subject_.release.crashesOnGpuWithNic &&
        (subject_.merged == nullptr || subject_.merge.keeps(*pci.child(Tag::Nic)))) {
      finding.as(Severity::Error, LoadResult::Crashes)
          .note("{} finds no path between them, and crashes", subject_.release.title);
    }
  }

  const FileUnderCheck& subject_;
  std::uint64_t host_ = 0;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::map<std::tuple<std::uint64_t, Tag, Key, std::uint64_t, std::string_view>, const Element*> owners_{
      &arena_};
  std::map<std::uint64_t, std::vector<std::pair<const Element*, CpuSet>>> masks_;
};

}  // namespace

void checkIdentities(const FileUnderCheck& subject) {
  IdentityChecker checker(subject);
  for (const auto& element : subject.elements()) {
    if (!element.skipped) checker.visit(element);
  }
}

}  // namespace topo
