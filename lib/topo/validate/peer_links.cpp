#include <algorithm>
#include <map>
#include <memory_resource>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

class PeerLinkChecker {
 public:
  explicit PeerLinkChecker(const FileUnderCheck& subject) : subject_(subject), findings_(subject.findings) {}

  void run() {
    links_.reserve(subject_.elements().size());
    std::vector<const Element*> gpus;
    for (const auto& element : subject_.elements()) {
      if (element.is(Tag::Pci) && kindOf(element) == DeviceKind::Gpu)
        byAddress_.emplace(addressOf(element, Key::BusId), &element);
      if (element.is(Tag::Gpu)) gpus.push_back(&element);
    }
    for (const auto* gpu : gpus) {
      for (const auto& link : gpu->children()) {
        if (isPeerLink(link) && link.has(Key::Target)) checkLink(link);
      }
    }
    if (!std::ranges::is_sorted(links_, {}, &Listed::ends))
      std::ranges::stable_sort(links_, {}, &Listed::ends);
    checkRepeats();
    checkDirections();
    reportUnknownTargets();
    checkTotals();
  }

 private:
  using Ends = std::pair<const Element*, const Element*>;  ///< the owner's `pci` and the target's
  struct Listed {
    Ends ends;
    const Element* element;
  };
  using Address = std::pair<std::uint64_t, std::uint64_t>;

  Address addressOf(const Element& element, Key key) const {
    return {readBusNumber(element, key), readHostHash(subject_.release, element)};
  }

  void checkLink(const Element& link) {
    const auto& own = *link.parent->parent;
    const auto target = link.text(Key::Target);
    const auto found = byAddress_.find(addressOf(link, Key::Target));
    const auto* peer = found == byAddress_.end() ? nullptr : found->second;
    if (link.has(Key::TClass) && readClass(subject_.release, link.text(Key::TClass)) != ClassRole::Gpu) {
      // A class without its 0x is wrong wherever it leads, and is reported as a value.
      if (peer == nullptr || !link.text(Key::TClass).starts_with("0x")) return;
      findings_
          .add(Rule::ClassMisread, link.spanOf(Key::TClass),
               "{} takes tclass=\"{}\" for a switch, but {} is a GPU", subject_.release.title,
               link.text(Key::TClass), target)
          .note("every link with this tclass leads to one shared switch instead")
          .onceFor(std::string(link.text(Key::TClass)));
    } else if (peer == nullptr) {
      if (BusId::parseTyped(trimmed(target))) return unknownTargets_.push_back(&link);
      findings_.add(Rule::BusIdInvalid, link.spanOf(Key::Target),
                    "\"{}\" is not a bus id, so the link is dropped", target);
    } else if (peer == &own || target == own.text(Key::BusId)) {
      findings_.add(Rule::LinkToSelf, link.spanOf(Key::Target), "{} lists a link to itself", describe(own))
          .note("its {} GB/s connect nothing{}", formatNumber(bandwidthOf(link)),
                link.tag == Tag::Nvlink ? ", and a GPU that lists links has none detected" : "");
    } else if (link.text(Key::Count) == "0") {
      findings_
          .add(Rule::LinkUneven, link.spanOf(Key::Count), "the link from {} to {} has a count of 0",
               describe(own), target)
          .as(Severity::Error, LoadResult::Loads)
          .note("it is modelled at 0 GB/s, and may still be preferred to PCIe");
    } else {
      links_.push_back({{&own, peer}, &link});
    }
  }

  void checkRepeats() {
    for (auto first = links_.begin(), each = first; each != links_.end(); ++each) {
      if (each->ends != first->ends) first = each;
      if (each == first) continue;
      const auto& link = *each->element;
      findings_
          .add(Rule::LinkRepeated, link.spanOf(Key::Target), "{} lists {} again, after line {}",
               describe(*each->ends.first), link.text(Key::Target), subject_.lineOf(*first->element))
          .note("the entries add up, to {} GB/s instead of {}",
                formatNumber(bandwidthOf(link) + bandwidthOf(*first->element)),
                formatNumber(bandwidthOf(*first->element)));
    }
  }

  /// The first link from one GPU to another, or null.
  const Element* linkBetween(const Element* from, const Element* to) const {
    const auto found = std::ranges::lower_bound(links_, Ends(from, to), {}, &Listed::ends);
    return found != links_.end() && found->ends == Ends(from, to) ? found->element : nullptr;
  }

  double bandwidthOf(const Element& link) const {
    return readInteger(link, Key::Count).value_or(0) * readGpuLinkRate(subject_.release, *link.parent);
  }

  void checkDirections() {
    const Ends* previous = nullptr;
    for (const auto& [ends, link] : links_) {
      const bool isRepeat = previous != nullptr && *previous == ends;
      previous = &ends;
      const auto* back = isRepeat ? nullptr : linkBetween(ends.second, ends.first);
      if (back == nullptr) continue;
      const auto count = readInteger(*link, Key::Count);
      const auto otherCount = readInteger(*back, Key::Count);
      if (!count || !otherCount || count >= otherCount) continue;
      findings_
          .add(Rule::LinkUneven, link->spanOf(Key::Count),
               "{} counts {} to {}, which counts {} back on line {}", describe(*ends.first),
               counted(*count, "link"), link->text(Key::Target), *otherCount, subject_.lineOf(*back))
          .as(Severity::Error, LoadResult::Loads)
          .note("one direction is modelled at {} GB/s, the other at {}", formatNumber(bandwidthOf(*link)),
                formatNumber(bandwidthOf(*back)))
          .restsOn(back->spanOf(Key::Count));
    }
  }

  /// The links that lead to a GPU.
  const std::vector<const Element*>& linksTo(const Element& pci) {
    if (byTarget_.empty()) {
      for (const auto& [ends, link] : links_) byTarget_[ends.second].push_back(link);
    }
    return byTarget_[&pci];
  }

  void reportUnknownTargets() {
    std::set<std::string> targets;
    const Element* first = nullptr;
    const auto report = [&](const Element& link, const std::string& names) -> Finding& {
      return findings_.add(Rule::LinkTargetUnknown, link.spanOf(Key::Target),
                           "the file lists no GPU {}, so {} drops the links there", names,
                           subject_.release.title);
    };
    for (const auto* link : unknownTargets_) {
      // A mistyped target leaves a peer's link unanswered. The others name GPUs that the file leaves out.
      const auto& own = *link->parent->parent;
      const auto& incoming = linksTo(own);
      const auto unanswered = std::ranges::find_if(
          incoming, [&](const auto* each) { return linkBetween(&own, each->parent->parent) == nullptr; });
      if (unanswered != incoming.end()) {
        report(*link, std::string(link->text(Key::Target))).restsOn((*unanswered)->spanOf(Key::Target));
        continue;
      }
      targets.emplace(link->text(Key::Target));
      if (first == nullptr) first = link;
    }
    if (first != nullptr) report(*first, listed({targets.begin(), targets.end()}));
  }

  void checkTotals() {
    for (const auto& [device, technology, links, usual] : findLinkShortfalls(subject_.inventory)) {
      if (device->kind != DeviceKind::Gpu) continue;
      const auto* gpu = subject_.origins.accelerators[device->index];
      const auto rate = readGpuLinkRate(subject_.release, *gpu);
      auto& finding =
          findings_
              .add(Rule::LinkUneven, gpu->span, "{} has {} where its peers have {}",
                   describe(subject_.inventory, *device), countedLinks(links, technology), usual)
              .note("that is {} GB/s instead of {}", formatNumber(static_cast<double>(links) * rate),
                    formatNumber(static_cast<double>(usual) * rate));
      for (const auto& inside : gpu->parent->descendants()) {
        if (&inside != gpu) finding.restsOn(inside.tagSpan());
      }
      for (const auto* link : linksTo(*gpu->parent)) finding.restsOn(link->tagSpan());
      if (subject_.merge.detects() && subject_.release.addsMissingGpuLinks)
        finding.note("detection adds any peer that the machine has and the file lacks");
    }
  }

  const FileUnderCheck& subject_;
  Findings& findings_;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::map<Address, const Element*> byAddress_{&arena_};
  std::vector<Listed> links_;  ///< sorted by their ends, once all are known
  std::map<const Element*, std::vector<const Element*>> byTarget_;  ///< made when first needed
  std::vector<const Element*> unknownTargets_;
};

}  // namespace

void checkPeerLinks(const FileUnderCheck& subject) {
  PeerLinkChecker(subject).run();
}

}  // namespace topo
