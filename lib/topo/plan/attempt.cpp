#include "topo/plan/attempt.hpp"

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

/// What is left of each link while channels are stacked on it. Amounts are whole MB/s, so that taking one and
/// giving it back is exact.
class Capacity {
 public:
  /// What a transfer at one speed takes of a link, by its share.
  using Price = std::array<std::int64_t, 3>;

  explicit Capacity(const SearchSpace& space) {
    left_.reserve(space.linkBandwidths.size());
    for (const double bandwidth : space.linkBandwidths) left_.push_back(amountOf(bandwidth));
  }

  static Price priceOf(double speed, const Release& release) {
    Price price{};
    for (std::size_t share = 0; share < price.size(); ++share)
      price[share] = amountOf(speed * factorOf(static_cast<Charge::Share>(share), release));
    return price;
  }

  /// A quick test that ignores that a route may cross a link twice.
  bool mayFit(const Route& route, const Price& price) const {
    for (const auto& toll : route.tolls) {  // NOLINT(readability-use-anyofallof): the search's hottest loop
      if (left_[toll.link] < price[static_cast<std::size_t>(toll.share)]) return false;
    }
    return true;
  }

  /// Takes nothing unless every link of the route has enough.
  bool take(const Route& route, const Price& price) {
    for (auto toll = route.tolls.begin(); toll != route.tolls.end(); ++toll) {
      const auto amount = price[static_cast<std::size_t>(toll->share)];
      if (left_[toll->link] < amount) {
        giveBack({route.tolls.begin(), toll}, price);
        return false;
      }
      left_[toll->link] -= amount;
    }
    return true;
  }

  void giveBack(std::span<const Route::Toll> tolls, const Price& price) {
    for (const auto& toll : tolls) left_[toll.link] += price[static_cast<std::size_t>(toll.share)];
  }

  /// In whole GB/s.
  std::int64_t leftOf(std::uint32_t link) const { return left_[link] / kPerGigabyte; }

 private:
  static constexpr std::int64_t kPerGigabyte = 1000;

  static std::int64_t amountOf(double gigabytes) { return std::llround(gigabytes * kPerGigabyte); }

  std::vector<std::int64_t> left_;
};

constexpr int kStepsWithSameChannels = 256;
constexpr int kSteps = 16384;
constexpr int kStepsOfPlainStart = 1024;

/// How a channel orders its GPUs: 0, 1, 2 and so on, as the channel before it, or in any way that fits.
enum class Order : std::uint8_t { Plain, Repeat, Free };

class Attempt {
 public:
  Attempt(const SearchSpace& space, const AttemptSettings& settings, BestStack& best,
          std::vector<double>& allowances)
      : space_(space),
        settings_(settings),
        best_(best),
        allowances_(allowances),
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
        intraPrice_(Capacity::priceOf(settings.speedIntra, space.release())),
        entryPrice_(Capacity::priceOf(settings.speedInter, space.release())),
        exitPrice_(Capacity::priceOf(settings.speedInter / (isBalanced_ ? 2 : 1), space.release())),
        stack_{settings} {
    const auto most = static_cast<std::size_t>(settings.mostChannels);
    stack_.gpus.resize(most * gpuCount_);
    stack_.entries.resize(most);
    stack_.exits.resize(most);
    rankings_.resize(most * gpuCount_ * gpuCount_);
    findAllowedHops();
  }

  AttemptOutcome run() {
    const int budget = settings_.sameChannels ? kStepsWithSameChannels : kSteps;
    stepsLeft_ = budget;
    startChannel();
    return {budget, budget - stepsLeft_, isPerfect_};
  }

 private:
  /// A channel as far as it has been built.
  struct Chain {
    Order order;
    std::size_t placed = 0;
    GpuSet used{};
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
        if (allowedGpus_[from][to] && capacity_.mayFit(gpu.toGpus[to], intraPrice_))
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
    if (stepsLeft_ == 0 || !capacity_.take(route, price)) return;
    stack_.hops += route.hops;
    next();
    stack_.hops -= route.hops;
    capacity_.giveBack(route.tolls, price);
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
    for (std::size_t i = 0; i < nets.size() && (stepsLeft_ > 0 || number() == 0); ++i) {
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
    const int ownSteps = std::exchange(stepsLeft_, kStepsOfPlainStart);
    enter(net, 0, Order::Plain);
    stepsLeft_ = isPerfect_ ? 0 : ownSteps;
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
    chain.used[gpu] = true;
    const bool exitsHere = usesNetwork_ && (at == lastExitPlace_ || (isBalanced_ && at == 0));
    exitsHere ? exitFrom(gpu, chain) : goOnFrom(gpu, chain);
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
    if (chain.order == Order::Plain) return hop(gpu, static_cast<Slot>(chain.placed), chain);
    if (chain.order == Order::Repeat) return hop(gpu, gpuAt(number() - 1, chain.placed), chain);
    if (space_.hasGpuSwitch) return hopToCyclicNeighbours(gpu, chain);
    const bool hasExitToMake = usesNetwork_ && chain.placed <= lastExitPlace_;
    for (const auto next :
         hasExitToMake ? rankForExit(gpu, chain) : std::span<const Slot>(allowedNeighbours_[gpu]))
      hop(gpu, next, chain);
  }

  void hop(Slot from, Slot to, Chain chain) {
    if (chain.used[to] || !allowedGpus_[from][to]) return;
    travel(space_.gpus[from].toGpus[to], intraPrice_, [&] { place(to, chain); });
  }

  void hopToCyclicNeighbours(Slot gpu, Chain chain) {
    const auto next = static_cast<Slot>((gpu + 1) % gpuCount_);
    const auto previous = static_cast<Slot>((gpu + gpuCount_ - 1) % gpuCount_);
    hop(gpu, isRing_ ? previous : next, chain);
    if (next != previous && (isRing_ || isBalanced_)) hop(gpu, isRing_ ? next : previous, chain);
  }

  /// The GPUs that can come next, best placed for the exit first. While the exit is still some GPUs away and
  /// nothing else tells the unused ones apart, the worst placed come first, which saves the best for last.
  std::span<const Slot> rankForExit(Slot gpu, const Chain& chain) {
    const auto& own = space_.gpus[gpu];
    auto* const ranking = &rankings_[(number() * gpuCount_ + chain.placed) * gpuCount_];
    std::size_t count = 0;
    for (const auto other : allowedNeighbours_[gpu]) {
      if (!chain.used[other] && capacity_.mayFit(own.toGpus[other], intraPrice_)) ranking[count++] = other;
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
    const bool areAllAsNear = (own.reached & ~chain.used & ~own.asNearAs[ranking[0]]).none();
    if (chain.placed < lastExitPlace_ && areAllAsNear) std::reverse(ranking, ranking + count);
    return {ranking, count};
  }

  /// More bandwidth from the entry, then more left of its PCI link, then fewer hops from the entry.
  std::tuple<int, std::int64_t, int> meritForExit(Slot gpu) const {
    const auto& fromEntry = space_.nets[stack_.entries[number()]].toGpus[gpu];
    const auto& pci = space_.gpus[gpu].pciLink;
    return {static_cast<int>(fromEntry.bandwidth),
            pci ? std::min(capacity_.leftOf((*pci)[0]), capacity_.leftOf((*pci)[1])) : 0, -fromEntry.hops};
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
    const auto price = Capacity::priceOf(settings_.speedIntra * (gpu == head ? 2 : 1), space_.release());
    travel(each.fromSwitch, price,
           [&] { travel(each.toSwitch, price, [&] { joinThroughSwitch(head, gpu + 1); }); });
  }

  void complete() {
    if (!takeStep()) return;
    const bool isFull = ++stack_.count == settings_.mostChannels;
    if (best_.offer(stack_) && isFull) {
      isPerfect_ = true;
      stepsLeft_ = 0;
    }
    if (!isFull) startChannel();
    --stack_.count;
  }

  const SearchSpace& space_;
  const AttemptSettings settings_;
  BestStack& best_;
  std::vector<double>& allowances_;
  const std::size_t gpuCount_;
  const bool usesNetwork_;
  const bool isRing_;
  const bool isBalanced_;
  const bool isNvls_;
  const bool alternates_;
  const std::size_t lastExitPlace_;  ///< in a channel, of the last GPU that sends to a net

  Capacity capacity_;
  const Capacity::Price intraPrice_;
  const Capacity::Price entryPrice_;
  const Capacity::Price exitPrice_;
  std::vector<GpuSet> allowedGpus_ = std::vector<GpuSet>(gpuCount_);  ///< by GPU, as is the next
  std::vector<std::vector<Slot>> allowedNeighbours_{gpuCount_};       ///< in their order
  std::vector<GpuSet> allowedFirstGpus_ =
      std::vector<GpuSet>(space_.nets.size());  ///< by net, as is the next
  std::vector<GpuSet> allowedSenders_ = std::vector<GpuSet>(space_.nets.size());

  ChannelStack stack_;
  std::vector<Slot> rankings_;  ///< one for each place of each channel
  std::array<std::tuple<int, std::int64_t, int>, kMostGpusOfSearch> merits_{};
  int stepsLeft_ = 0;
  bool isPerfect_ = false;
};

}  // namespace

AttemptOutcome attempt(const SearchSpace& space, const AttemptSettings& settings, BestStack& best,
                       std::vector<double>& allowances) {
  return Attempt(space, settings, best, allowances).run();
}

}  // namespace topo
