#include <algorithm>
#include <map>
#include <memory_resource>
#include <set>

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/validate/link_census.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

class PeerLinkChecker {
 public:
  explicit PeerLinkChecker(const FileUnderCheck& subject) : subject_(subject), findings_(subject.findings) {}

  void run() {
    std::vector<const Element*> gpus;
    for (const auto& element : subject_.elements()) {
      if (element.is(Tag::Pci) && kindOf(element) == DeviceKind::Gpu)
        byAddress_.emplace(addressOf(element, element.text(Key::BusId)), &element);
      if (element.is(Tag::Gpu)) gpus.push_back(&element);
    }
    for (const auto* gpu : gpus) {
      for (const auto& link : gpu->children()) {
        if (isPeerLink(link) && link.has(Key::Target)) checkLink(link);
      }
    }
    checkDirections();
    reportUnknownTargets();
    // A link that is wrong already explains a total that is.
    const auto isAboutLinks = [](const auto& finding) {
      return finding.rule >= Rule::LinkOneWay && finding.rule <= Rule::LinkRepeated;
    };
    const auto isDamage = [&](const auto& finding) {
      return isAboutLinks(finding) || finding.effect != Verdict::Loads;
    };
    if (std::none_of(findings_.all().begin(), findings_.all().end(), isDamage)) checkTotals(gpus);
  }

 private:
  using Address = std::pair<std::uint64_t, std::uint64_t>;

  Address addressOf(const Element& element, std::string_view busId) const {
    return {readBusNumber(busId), readHostHash(subject_.release, element)};
  }

  void checkLink(const Element& link) {
    const auto& own = *link.parent->parent;
    const auto target = link.text(Key::Target);
    const auto found = byAddress_.find(addressOf(link, target));
    const auto* peer = found == byAddress_.end() ? nullptr : found->second;
    if (link.has(Key::TClass) && readClass(subject_.release, link.text(Key::TClass)) != ClassRole::Gpu) {
      if (peer == nullptr || findings_.explains(link.spanOf(Key::TClass))) return;
      if (!reportedClasses_.insert(link.text(Key::TClass)).second) return;
      findings_
          .add(Rule::ClassMisread, link.spanOf(Key::TClass),
               "{} takes tclass=\"{}\" for a switch, but {} is a GPU", subject_.release.title,
               link.text(Key::TClass), target)
          .note("every link with this tclass leads to one shared switch instead");
    } else if (peer == nullptr) {
      if (findings_.explains(link.spanOf(Key::Target))) return;
      if (BusId::parse(target)) return unknownTargets_.push_back(&link);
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
          .as(Severity::Error, Verdict::Loads)
          .note("it is modelled at 0 GB/s, and may still be preferred to PCIe");
    } else if (const auto [entry, isNew] = links_.try_emplace({&own, peer}, &link); !isNew) {
      findings_
          .add(Rule::LinkRepeated, link.spanOf(Key::Target), "{} lists {} again, after line {}",
               describe(own), target, subject_.lineOf(*entry->second))
          .note("the entries add up, to {} GB/s instead of {}",
                formatNumber(bandwidthOf(link) + bandwidthOf(*entry->second)),
                formatNumber(bandwidthOf(*entry->second)));
    }
  }

  double bandwidthOf(const Element& link) const {
    return readInteger(link.text(Key::Count)) * readGpuLinkRate(subject_.release, *link.parent);
  }

  void checkDirections() {
    for (const auto& [ends, link] : links_) {
      const auto back = links_.find({ends.second, ends.first});
      if (back == links_.end() || link->text(Key::Count) == back->second->text(Key::Count)) continue;
      const auto count = readInteger(*link, Key::Count);
      const auto otherCount = readInteger(*back->second, Key::Count);
      if (!count || !otherCount || count >= otherCount || findings_.explains(link->spanOf(Key::Count)))
        continue;
      findings_
          .add(Rule::LinkUneven, link->spanOf(Key::Count),
               "{} counts {} to {}, which counts {} back on line {}", describe(*ends.first),
               counted(*count, "link"), link->text(Key::Target), *otherCount, subject_.lineOf(*back->second))
          .as(Severity::Error, Verdict::Loads)
          .note("one direction is modelled at {} GB/s, the other at {}", formatNumber(bandwidthOf(*link)),
                formatNumber(bandwidthOf(*back->second)));
    }
  }

  /// A mistyped target also leaves its peer's link one-way; it is then a note on that finding.
  void reportUnknownTargets() {
    if (unknownTargets_.empty()) return;
    std::map<std::uint32_t, Diagnostic*> oneWayAt;
    for (auto& finding : findings_.all()) {
      if (finding.rule == Rule::LinkOneWay) oneWayAt.emplace(finding.span.offset, &finding);
    }
    std::map<const Element*, Diagnostic*> oneWayTo;
    for (const auto& [ends, link] : links_) {
      if (const auto found = oneWayAt.find(link->spanOf(Key::Target).offset); found != oneWayAt.end())
        oneWayTo.emplace(ends.second, found->second);
    }
    std::set<std::string> targets;
    const Element* first = nullptr;
    for (const auto* link : unknownTargets_) {
      if (const auto oneWay = oneWayTo.extract(link->parent->parent)) {
        oneWay.mapped()->note("its link on line {} names {}, which the file does not list",
                              subject_.lineOf(*link), link->text(Key::Target));
        continue;
      }
      targets.emplace(link->text(Key::Target));
      if (first == nullptr) first = link;
    }
    if (first == nullptr) return;
    findings_.add(Rule::LinkTargetUnknown, first->spanOf(Key::Target),
                  "the file lists no GPU {}, so {} drops the links there",
                  listed({targets.begin(), targets.end()}), subject_.release.title);
  }

  void checkTotals(const std::vector<const Element*>& gpus) {
    for (const auto& [gpu, links, usual] : findLinkShortfalls(gpus)) {
      const auto rate = readGpuLinkRate(subject_.release, *gpu);
      auto& finding =
          findings_
              .add(Rule::LinkUneven, gpu->span, "{} has {} {} links where its peers have {}", describe(*gpu),
                   links, subject_.release.gpuLinkTitle, usual)
              .note("that is {} GB/s instead of {}", formatNumber(static_cast<double>(links) * rate),
                    formatNumber(static_cast<double>(usual) * rate));
      if (subject_.merge.detects() && subject_.release.addsMissingGpuLinks)
        finding.note("detection adds any peer that the machine has and the file lacks");
    }
  }

  const FileUnderCheck& subject_;
  Findings& findings_;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::map<Address, const Element*> byAddress_{&arena_};
  std::pmr::map<std::pair<const Element*, const Element*>, const Element*> links_{&arena_};
  std::vector<const Element*> unknownTargets_;
  std::set<std::string_view> reportedClasses_;
};

}  // namespace

void checkPeerLinks(const FileUnderCheck& subject) {
  PeerLinkChecker(subject).run();
}

}  // namespace topo
