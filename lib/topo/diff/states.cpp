#include <algorithm>
#include <array>
#include <map>

#include "topo/diff/ledger.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

using Relation = DiffOptions::Relation;

/// A fault on one host is a difference even where the other host does not say, since it would otherwise pass
/// for none.
class StateComparer {
 public:
  StateComparer(Ledger& ledger, Relation relation)
      : ledger_(ledger),
        before_(ledger.pairing.before()),
        after_(ledger.pairing.after()),
        relation_(relation),
        mainCliqueBefore_(mainCliqueOf(before_)),
        mainCliqueAfter_(mainCliqueOf(after_)) {
    if (relation == Relation::Pair && before_.name == after_.name) relation_ = Relation::SameHost;
  }

  void run() {
    for (const auto& was : before_.devices) {
      const auto* is = ledger_.pairing.afterOf(was);
      if (is == nullptr) continue;
      if (relation_ == Relation::SameHost) compareWear(was, *is);
      if (!was.isPhysical()) continue;
      compareAvailability(was, *is);
      compareErrors(DifferenceKind::MemoryErrors, was, was.memoryErrors, is->memoryErrors);
      compareErrors(DifferenceKind::BusErrors, was, was.busErrors, is->busErrors);
      compareErrors(DifferenceKind::BlockErrors, was, countOtherErrors(was), countOtherErrors(*is));
      compareRecovery(was, *is);
      if (!was.showsLinks() || !is->showsLinks()) continue;
      compareLinksUp(was, *is);
      compareFabric(was, *is);
      compareDomains(was, *is);
      if (differ(was.accelerator->supportsP2p, is->accelerator->supportsP2p))
        ledger_.add(DifferenceKind::P2p, was, *was.accelerator->supportsP2p, *is->accelerator->supportsP2p);
    }
  }

 private:
  void compareAvailability(const Device& was, const Device& is) {
    const bool wasLost = was.availability == Availability::Lost;
    const bool isLost = is.availability == Availability::Lost;
    // A device that only one host describes has a difference already, and a file describes no NIC without
    // ports.
    const bool bothTell = was.isDescribed() || before_.source == after_.source;
    if (wasLost != isLost && was.isDescribed() == is.isDescribed() && bothTell)
      ledger_.add(DifferenceKind::Lost, was, wasLost, isLost);
  }

  void compareErrors(DifferenceKind kind, const Device& device, std::optional<std::int64_t> was,
                     std::optional<std::int64_t> is) {
    if (!was || !is) return;
    // A count that has fallen was reset, so all of it is new.
    if (relation_ == Relation::SameHost && *is > 0 && is != was)
      ledger_.add(kind, device, *is > *was ? *was : 0, *is);
    if (relation_ != Relation::SameHost && (*was > 0) != (*is > 0))
      ledger_.add(kind, device, *was > 0, *is > 0);
  }

  void compareWear(const Device& was, const Device& is) {
    forEachGrowth(wearOf(was), wearOf(is), [&](const Wear& from, const Wear& to) -> Difference& {
      return ledger_.add(DifferenceKind::Wear, was, from, to);
    });
    for (const auto* former : before_.portsOf(was)) {
      for (const auto* present : after_.portsOf(is)) {
        if (former->label != present->label) continue;
        forEachGrowth(wearOf(*former), wearOf(*present),
                      [&](const Wear& from, const Wear& to) -> Difference& {
                        return ledger_.add(DifferenceKind::Wear, *former, present, from, to);
                      });
      }
    }
  }

  static void forEachGrowth(std::vector<Wear> before, const std::vector<Wear>& after, const auto& add) {
    for (auto& from : before) {
      const auto to =
          std::ranges::find_if(after, [&](const Wear& each) { return each.isOfSameEvents(from); });
      if (to == after.end() || to->count == from.count || to->count <= 0) continue;
      // A count that has fallen was reset, so all of it is new.
      if (to->count < from.count || from.count < 0) from.count = 0;
      auto& difference = add(from, *to);
      difference.direction = Direction::Worse;
      difference.isNote = to->count - from.count < to->many;
    }
  }

  void compareRecovery(const Device& was, const Device& is) {
    if (!was.accelerator || !is.accelerator) return;
    const bool wasAsked = isAskedFor(was.accelerator->recovery);
    if (wasAsked != isAskedFor(is.accelerator->recovery))
      ledger_.add(DifferenceKind::Recovery, was, wasAsked, !wasAsked);
  }

  void compareLinksUp(const Device& was, const Device& is) {
    // Where the lists of links differ, that difference tells it.
    const auto listed = tallyLinks(before_, was).total();
    if (listed != tallyLinks(after_, is).total()) return;
    // AMD's driver lists a link that is down too.
    const auto upOn = [&](const Device& gpu) {
      const std::optional<std::int64_t> up = gpu.accelerator->linksUp;
      return up || gpu.ids.vendor != kAmdVendor ? up : listed;
    };
    const bool isAnyDown = was.hasLinksDown() || is.hasLinksDown();
    if (isAnyDown && differ(upOn(was), upOn(is)))
      ledger_.add(DifferenceKind::LinksUp, was, *upOn(was), *upOn(is));
  }

  void compareFabric(const Device& was, const Device& is) {
    using enum FabricState::Condition;
    const auto former = was.accelerator->fabric.condition();
    const auto present = is.accelerator->fabric.condition();
    if (former.value_or(Sound) == present.value_or(Sound)) return;
    const auto text = [](std::optional<FabricState::Condition> condition) {
      constexpr std::array kWords{"unregistered", "refused", "misconfigured", "unwell", "sound"};
      return std::string(condition ? kWords.at(static_cast<std::size_t>(*condition)) : "unknown");
    };
    ledger_.add(DifferenceKind::Fabric, was, text(former), text(present)).direction =
        present.value_or(Sound) < former.value_or(Sound) ? Direction::Worse : Direction::Better;
  }

  /// Each rack is a domain of its own, so between hosts it counts only whether a GPU is with its neighbours.
  void compareDomains(const Device& was, const Device& is) {
    const auto& former = was.accelerator->clique;
    const auto& present = is.accelerator->clique;
    if (!former || !present) return;
    const bool wasApart = former != mainCliqueBefore_;
    const bool isApart = present != mainCliqueAfter_;
    if (wasApart != isApart) {
      const auto text = [](bool apart) {
        return std::string(apart ? "an NVLink domain of its own" : "the host's NVLink domain");
      };
      ledger_.add(DifferenceKind::NvlinkDomain, was, text(wasApart), text(isApart)).direction =
          isApart ? Direction::Worse : Direction::Better;
    } else if (relation_ != Relation::Peers && former != present) {
      ledger_.add(DifferenceKind::NvlinkDomain, was, "NVLink domain " + *former, "NVLink domain " + *present)
          .isNote = relation_ != Relation::SameHost;
    }
  }

  Ledger& ledger_;
  const Inventory& before_;
  const Inventory& after_;
  Relation relation_;
  std::optional<std::string> mainCliqueBefore_;
  std::optional<std::string> mainCliqueAfter_;
};

}  // namespace

void compareStates(Ledger& ledger, DiffOptions::Relation relation) {
  StateComparer(ledger, relation).run();
}

}  // namespace topo
