#include "topo/plan/attempt.hpp"

#include "topo/plan/capacity.hpp"
#include "topo/plan/search_space.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace topo {
namespace {

constexpr int kStepsWithSameChannels = 256;
constexpr int kSteps = 16384;
constexpr int kStepsOfPlainStart = 1024;

/// How a channel orders its GPUs: 0, 1, 2 and so on, as the channel before it, or in any way that fits.
enum class Order : std::uint8_t { Plain, Repeat, Free };

class Attempt {
 public:
  Attempt(const SearchSpace& space, const AttemptSettings& settings, BestStack& best,
          std::vector<double>& allowances, const Ceiling* ceiling)
      : space_(space),
        settings_(settings),
        best_(best),
        allowances_(allowances),
        ceiling_(ceiling),
        gpuCount_(space.gpus.size()),
        usesNetwork_(space.usesNetwork()),
        isRing_(settings.pattern == GraphPattern::Ring),
        isBalanced_(settings.pattern == GraphPattern::BalancedTree),
        isNvls_(settings.pattern == GraphPattern::Nvls),
        alternates_(settings.crossing == Crossing::Alternating && (isRing_ || space.rules().treesAlternate)),
        lastExitPlace_(isRing_       ? gpuCount_ - 1
                       : isBalanced_ ? 1
                                     : 0),
        capacity_(space),
        intraPrice_(Capacity::priceOf(settings.speedIntra, space)),
        headPrice_(Capacity::priceOf(2 * settings.speedIntra, space)),
        entryPrice_(Capacity::priceOf(settings.speedInter, space)),
        exitPrice_(Capacity::priceOf(settings.speedInter / (isBalanced_ ? 2 : 1), space)),
        stack_{settings} {
    const auto most = static_cast<std::size_t>(settings.mostChannels);
    stack_.gpus.resize(most * gpuCount_);
    stack_.entries.resize(most);
    stack_.exits.resize(most);
    rankings_.resize(most * gpuCount_ * gpuCount_);
    findAllowedHops();
  }

  AttemptOutcome run() {
    const int budget = budgetOf(settings_);
    stepsLeft_ = budget;
    startChannel();
    return {budget, budget - static_cast<int>(stepsLeft_), isPerfect_, isCutShort_ && !isPerfect_};
  }

 private:
  /// A channel as far as it has been built.
  struct Chain {
    Order order;
    std::uint32_t placed = 0;
  };

  /// A tree sends both ways, so the reverse path must be within the limit too.
  void findAllowedHops() {
    const auto allows = [&](const Route& forward, const Route& reverse, PathType limit) {
      return forward.type <= limit && (isRing_ || isNvls_ || reverse.type <= limit);
    };
    const auto slots = static_cast<Slot>(gpuCount_);
    for (Slot from = 0; from < slots; ++from) {
      const auto& gpu = space_.gpus[from];
      for (Slot to = 0; to < slots; ++to) {
        if (allows(gpu.toGpus[to], space_.gpus[to].toGpus[from], settings_.limitIntra))
          allowedGpus_[from].set(to);
      }
      for (const auto to : gpu.neighbours) {
        if (allowedGpus_[from][to] && capacity_.fits(gpu.toGpus[to], intraPrice_))
          allowedNeighbours_[from].push_back(to);
      }
      for (Slot net = 0; net < static_cast<Slot>(space_.nets.size()); ++net) {
        const auto& inbound = space_.nets[net].toGpus[from];
        if (allows(gpu.toNets[net], inbound, settings_.limitInter)) allowedSenders_[net].set(from);
        if (allows(inbound, gpu.toNets[net], settings_.limitInter)) allowedFirstGpus_[net].set(from);
      }
    }
  }

  bool takeStep() {
    if (stepsLeft_ == 0) return false;
    --stepsLeft_;
    return true;
  }

  /// Goes on with `next` while the route is paid for. A hop that does not fit costs no step.
  template <class Next>
  void travel(const Route& route, const Capacity::Price& price, const Next& next) {
    if (stepsLeft_ == 0 || !capacity_.fits(route, price)) return;
    const auto loads = std::exchange(loads_, loads_ + capacity_.take(route, price));
    hops_ += route.hops;
    next();
    loads_ = loads;
    hops_ -= route.hops;
    capacity_.giveBack(route, price);
  }

  std::size_t number() const { return static_cast<std::size_t>(stack_.count); }
  Slot& gpuAt(std::size_t channel, std::size_t place) { return stack_.gpus[channel * gpuCount_ + place]; }
  bool mayStartFreely() const { return number() == 0 || !settings_.sameChannels; }
  bool mustSwapNets() const { return alternates_ && number() % 2 == 1; }

  void startChannel() {
    if (usesNetwork_) return isNvls_ ? startNvlsFromNet() : startFromNets();
    if (isNvls_) return place(static_cast<Slot>(number()), {Order::Free});
    if (number() == 0) {
      place(0, {Order::Plain});
    } else {
      place(gpuAt(number() - 1, 0), {Order::Repeat});
    }
    for (Slot gpu = 0; gpu < gpuCount_ && mayStartFreely(); ++gpu) place(gpu, {Order::Free});
  }

  void startFromNets() {
    const auto nets = space_.entries.upTo(settings_.limitInter);
    const double amount = std::floor(settings_.speedInter);
    // The plain starts of the first channel have steps of their own, and go on when the others are spent.
    for (std::size_t i = 0; i < nets.size() && (stepsLeft_ > 0 || (number() == 0 && !isCutShort_)); ++i) {
      const auto net = nets[(i + number()) % nets.size()];
      if (allowances_[net] < amount || (mustSwapNets() && net != stack_.exits[number() - 1])) continue;
      stack_.entries[number()] = net;
      takeAllowance(net, amount);
      startFrom(net);
      takeAllowance(net, -amount);
    }
  }

  void takeAllowance(Slot net, double amount) {
    for (const auto twin : space_.nets[net].samePort) allowances_[twin] -= amount;
  }

  /// An NVLS channel tries one net only, whose owner is its head.
  void startNvlsFromNet() {
    using enum SearchRules::Heads;
    const auto rule = space_.rules().heads;
    const auto nets = space_.entries.upTo(settings_.limitInter);
    const double amount = std::floor(settings_.speedInter);
    if (number() >= nets.size()) return;
    for (std::size_t i = 0; i < (rule == FirstNet ? std::min<std::size_t>(1, nets.size()) : nets.size());
         ++i) {
      const auto net = nets[(i + number()) % nets.size()];
      const auto owner = space_.nets[net].owner;
      if (allowances_[net] < amount || (!owner && rule == NewOwner)) continue;
      if (!owner) return;
      if (rule != FirstNet && isHead(*owner)) {
        if (rule == NewOwnerLeaking) takeAllowance(net, amount);
        continue;
      }
      stack_.entries[number()] = net;
      takeAllowance(net, amount);
      enter(net, *owner, Order::Free);
      takeAllowance(net, -amount);
      return;
    }
  }

  bool isHead(Slot gpu) {
    for (std::size_t channel = 0; channel < number(); ++channel) {
      if (gpuAt(channel, 0) == gpu) return true;
    }
    return false;
  }

  void startFrom(Slot net) {
    const auto& entry = space_.nets[net];
    if (number() > 0 && (settings_.sameChannels || space_.rules().alwaysTriesRepeat))
      enter(net, gpuAt(number() - 1, 0), Order::Repeat);
    if (!mayStartFreely()) return;
    if (number() == 0 && !space_.hasGpuSwitch) startPlainly(net);
    const auto starts = space_.rules().starts;
    if (starts == SearchRules::Starts::WidestInRotation) return startFromClosestGpus(net);
    const auto first = starts == SearchRules::Starts::OwnerThenNearest ? entry.owner : std::nullopt;
    if (first) enter(net, *first, Order::Free);
    for (const auto gpu : entry.nearestGpus) {
      if (gpu != first) enter(net, gpu, Order::Free);
    }
  }

  void startPlainly(Slot net) {
    const auto ownSteps = std::exchange(stepsLeft_, kStepsOfPlainStart);
    enter(net, 0, Order::Plain);
    stepsLeft_ = isPerfect_ || isCutShort_ ? 0 : ownSteps;
  }

  void startFromClosestGpus(Slot net) {
    const auto& routes = space_.nets[net].toGpus;
    const auto distance = [](const Route& route) { return std::pair(-route.bandwidth, route.hops); };
    const auto least = distance(*std::ranges::min_element(routes, {}, distance));
    for (std::size_t i = 0; i < gpuCount_; ++i) {
      const auto gpu = static_cast<Slot>((i + number()) % gpuCount_);
      if (distance(routes[gpu]) == least) enter(net, gpu, Order::Free);
    }
  }

  void enter(Slot net, Slot gpu, Order order) {
    if (!allowedFirstGpus_[net][gpu]) return;
    travel(space_.nets[net].toGpus[gpu], entryPrice_, [&] { place(gpu, {order}); });
  }

  void place(Slot gpu, Chain chain) {
    if (!takeStep()) return;
    const auto at = chain.placed++;
    gpuAt(number(), at) = gpu;
    used_[gpu] = true;
    const bool exitsHere = usesNetwork_ && (at == lastExitPlace_ || (isBalanced_ && at == 0));
    exitsHere ? exitFrom(gpu, chain) : goOnFrom(gpu, chain);
    used_[gpu] = false;
  }

  bool mayExitBy(Slot net, const Chain& chain) const {
    if (isBalanced_ && chain.placed == 2) return net == stack_.exits[number()];
    const auto& entry = space_.nets[stack_.entries[number()]];
    if (settings_.crossing == Crossing::None) return entry.mayExitUncrossed[net];
    return entry.mayExitCrossed[net] && (!mustSwapNets() || net == stack_.entries[number() - 1]);
  }

  void exitFrom(Slot gpu, Chain chain) {
    for (const auto net : space_.gpus[gpu].exits.upTo(settings_.limitInter)) {
      if (!allowedSenders_[net][gpu] || !mayExitBy(net, chain)) continue;
      stack_.exits[number()] = net;
      travel(space_.gpus[gpu].toNets[net], exitPrice_, [&] {
        if (takeStep()) goOnFrom(gpu, chain);
      });
    }
  }

  void goOnFrom(Slot gpu, Chain chain) {
    if (isNvls_) return joinThroughSwitch(gpu, 0);
    if (chain.placed == gpuCount_) return isRing_ && !usesNetwork_ ? closeRing(gpu) : complete();
    if (chain.order == Order::Plain) return hopIfAllowed(gpu, static_cast<Slot>(chain.placed), chain);
    if (chain.order == Order::Repeat) return hopIfAllowed(gpu, gpuAt(number() - 1, chain.placed), chain);
    if (space_.hasGpuSwitch) return hopToCyclicNeighbours(gpu, chain);
    if (usesNetwork_ && chain.placed <= lastExitPlace_) {
      for (const auto next : rankForExit(gpu, chain)) hop(gpu, next, chain);
      return;
    }
    for (const auto next : allowedNeighbours_[gpu]) {
      if (!used_[next]) hop(gpu, next, chain);
    }
  }

  void hopIfAllowed(Slot from, Slot to, Chain chain) {
    if (!used_[to] && allowedGpus_[from][to]) hop(from, to, chain);
  }

  void hop(Slot from, Slot to, Chain chain) {
    travel(space_.gpus[from].toGpus[to], intraPrice_, [&] { place(to, chain); });
  }

  void hopToCyclicNeighbours(Slot gpu, Chain chain) {
    const auto next = static_cast<Slot>((gpu + 1) % gpuCount_);
    const auto previous = static_cast<Slot>((gpu + gpuCount_ - 1) % gpuCount_);
    hopIfAllowed(gpu, isRing_ ? previous : next, chain);
    if (next != previous && (isRing_ || isBalanced_)) hopIfAllowed(gpu, isRing_ ? next : previous, chain);
  }

  /// The GPUs that can come next, best placed for the exit first. While the exit is still some GPUs away and
  /// nothing else tells the unused ones apart, the worst placed come first, which saves the best for last.
  std::span<const Slot> rankForExit(Slot gpu, const Chain& chain) {
    const auto& own = space_.gpus[gpu];
    auto* const ranking = &rankings_[(number() * gpuCount_ + chain.placed) * gpuCount_];
    std::size_t count = 0;
    for (const auto other : allowedNeighbours_[gpu]) {
      if (!used_[other] && capacity_.fits(own.toGpus[other], intraPrice_)) ranking[count++] = other;
    }
    if (count < 2) return {ranking, count};

    // An insertion keeps the order of the neighbours among equals.
    for (std::size_t sorted = 0; sorted < count; ++sorted) {
      const auto other = ranking[sorted];
      merits_[other] = meritForExit(other);
      auto at = sorted;
      for (; at > 0 && merits_[ranking[at - 1]] < merits_[other]; --at) ranking[at] = ranking[at - 1];
      ranking[at] = other;
    }
    const bool areAllAsNear = (own.reached & ~used_ & ~own.asNearAs[ranking[0]]).none();
    if (chain.placed < lastExitPlace_ && areAllAsNear) std::reverse(ranking, ranking + count);
    return {ranking, count};
  }

  /// More bandwidth from the entry, then more left of its PCI link, then fewer hops from the entry.
  std::int64_t meritForExit(Slot gpu) const {
    constexpr std::int64_t kPlace = 1 << 20U;
    const auto& fromEntry = space_.nets[stack_.entries[number()]].toGpus[gpu];
    const auto& pci = space_.gpus[gpu].pciLink;
    const auto left = pci ? std::min(capacity_.leftOf((*pci)[0]), capacity_.leftOf((*pci)[1])) : 0;
    return (static_cast<std::int64_t>(fromEntry.bandwidth) * kPlace + left) * kPlace - fromEntry.hops;
  }

  void closeRing(Slot last) {
    const auto first = gpuAt(number(), 0);
    if (!allowedGpus_[last][first]) return;
    travel(space_.gpus[last].toGpus[first], intraPrice_, [&] { complete(); });
  }

  /// Pays for both directions between the switch and each GPU from `gpu` on. The head sends twice as much.
  void joinThroughSwitch(Slot head, Slot gpu) {
    if (gpu == gpuCount_) return complete();
    const auto& each = space_.gpus[gpu];
    if (std::max(each.fromSwitch.type, each.toSwitch.type) > settings_.limitIntra) return;
    const auto& price = gpu == head ? headPrice_ : intraPrice_;
    travel(each.fromSwitch, price,
           [&] { travel(each.toSwitch, price, [&] { joinThroughSwitch(head, gpu + 1); }); });
  }

  /// Many orders of the same channels, and many ways round a switch, leave the links alike. What follows then
  /// takes as many steps as it did the first time, and finds nothing new.
  void stackOnUnlessTried() {
    const auto state = fingerprintOfStack();
    if (tried_.empty()) tried_.resize(kStatesKept);
    auto& tried = tried_[(state >> 32U) % kStatesKept];
    if (tried.state == state) {
      stepsLeft_ = std::max<std::int64_t>(stepsLeft_ - tried.steps, 0);
      return;
    }
    const auto before = stepsLeft_;
    startChannel();
    if (stepsLeft_ > 0) tried = {state, before - stepsLeft_};
  }

  /// Of all on which the next channels, and the score of a stack with them, depend.
  std::uint64_t fingerprintOfStack() {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    auto state = loads_;
    const auto add = [&](auto value) {
      state = (state ^ state >> 32U ^ static_cast<std::uint64_t>(value)) * kOdd;
    };
    const auto last = number() - 1;
    add(stack_.count);
    add(hops_);
    if (mustSwapNets()) add(stack_.entries[last] * kMostNetsOfSearch + stack_.exits[last]);
    const bool triesRepeat = !usesNetwork_ || space_.rules().alwaysTriesRepeat;
    for (std::size_t place = 0; triesRepeat && place < gpuCount_; ++place) add(gpuAt(last, place));
    int closedByGpuLinks = 0;
    for (std::size_t channel = 0; space_.rules().prefersMoreGpuLinks && channel <= last; ++channel)
      closedByGpuLinks +=
          space_.gpus[gpuAt(channel, gpuCount_ - 1)].toGpus[gpuAt(channel, 0)].type == PathType::Nvl ? 1 : 0;
    add(closedByGpuLinks);
    return state;
  }

  void complete() {
    if (!takeStep()) return;
    const bool isFull = ++stack_.count == settings_.mostChannels;
    stack_.hops = static_cast<int>(hops_);
    if (best_.offer(stack_)) {
      isPerfect_ = isPerfect_ || isFull;
      isCutShort_ = ceiling_ != nullptr && best_.isOutOfReach(settings_, *ceiling_);
      if (isFull || isCutShort_) stepsLeft_ = 0;
    }
    if (!isFull) {
      const auto used = std::exchange(used_, {});
      isNvls_ || settings_.sameChannels ? startChannel() : stackOnUnlessTried();
      used_ = used;
    }
    --stack_.count;
  }

  const SearchSpace& space_;
  const AttemptSettings settings_;
  BestStack& best_;
  std::vector<double>& allowances_;
  const Ceiling* ceiling_;
  const std::size_t gpuCount_;
  const bool usesNetwork_;
  const bool isRing_;
  const bool isBalanced_;
  const bool isNvls_;
  const bool alternates_;
  const std::size_t lastExitPlace_;  ///< in a channel, of the last GPU that sends to a net

  Capacity capacity_;
  const Capacity::Price intraPrice_;
  const Capacity::Price headPrice_;
  const Capacity::Price entryPrice_;
  const Capacity::Price exitPrice_;
  std::vector<GpuSet> allowedGpus_ = std::vector<GpuSet>(gpuCount_);  ///< by GPU, as is the next
  std::vector<std::vector<Slot>> allowedNeighbours_{gpuCount_};       ///< in their order
  std::vector<GpuSet> allowedFirstGpus_ =
      std::vector<GpuSet>(space_.nets.size());  ///< by net, as is the next
  std::vector<GpuSet> allowedSenders_ = std::vector<GpuSet>(space_.nets.size());

  ChannelStack stack_;
  std::vector<Slot> rankings_;  ///< one for each place of each channel
  std::array<std::int64_t, kMostGpusOfSearch> merits_{};
  GpuSet used_;  ///< by the channel in hand
  std::int64_t hops_ = 0;
  std::uint64_t loads_ = 0;  ///< their fingerprint
  struct Tried {
    std::uint64_t state = 0;
    std::int64_t steps = 0;
  };
  static constexpr std::size_t kStatesKept = 1024;
  std::vector<Tried> tried_;
  std::int64_t stepsLeft_ = 0;
  bool isPerfect_ = false;
  bool isCutShort_ = false;
};

}  // namespace

int budgetOf(const AttemptSettings& settings) {
  return settings.sameChannels ? kStepsWithSameChannels : kSteps;
}

AttemptOutcome attempt(const SearchSpace& space, const AttemptSettings& settings, BestStack& best,
                       std::vector<double>& allowances, const Ceiling* ceiling) {
  if (ceiling != nullptr && best.isOutOfReach(settings, *ceiling))
    return {.budget = budgetOf(settings), .isCutShort = true};
  return Attempt(space, settings, best, allowances, ceiling).run();
}

}  // namespace topo
