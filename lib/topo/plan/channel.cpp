#include "topo/plan/channel.hpp"

#include <algorithm>
#include <cmath>

#include "topo/plan/ceiling.hpp"
#include "topo/plan/ladder.hpp"

namespace topo {

bool BestStack::takeIfBetter(const ChannelStack& offered) {
  if (offered.count < offered.settings.leastChannels || !isBeatenBy(offered)) return false;
  stack_ = offered;
  if (offered.settings.pattern != GraphPattern::Nvls)
    leastToOffer_ = offered.count * offered.settings.speedIntra - kSameSpeed;
  holdsAgainstTies_ = false;
  ++revision_;
  return true;
}

bool BestStack::isBeatenBy(const ChannelStack& offered) const {
  const auto& theirs = offered.settings;
  const auto& ours = stack_.settings;
  if (theirs.pattern == GraphPattern::Nvls)
    return offered.count > stack_.count ||
           offered.count * theirs.speedInter > stack_.count * ours.speedInter + kSameSpeed;
  const double gain = offered.count * theirs.speedIntra - stack_.count * ours.speedIntra;
  if (std::abs(gain) > kSameSpeed) return gain > 0;
  if (holdsAgainstTies_) return false;
  if (theirs.pattern == ours.pattern && theirs.crossing == ours.crossing && offered.hops < stack_.hops)
    return true;
  return space_->rules().prefersMoreGpuLinks && offered.count == stack_.count &&
         gpuLinkHopsOf(offered) > gpuLinkHopsOf(stack_);
}

bool BestStack::isOutOfReach(const AttemptSettings& settings, const Ceiling& ceiling) const {
  const auto& ours = stack_.settings;
  const int most = std::min(ceiling.channels, settings.mostChannels);
  const double gain = most * settings.speedIntra - stack_.count * ours.speedIntra;
  if (most < settings.leastChannels || gain < -kSameSpeed) return true;
  if (gain > kSameSpeed) return false;
  if (holdsAgainstTies_) return true;
  const bool mayHaveFewerHops = settings.pattern == ours.pattern && settings.crossing == ours.crossing &&
                                most * ceiling.hopsOfChannel < stack_.hops;
  return !mayHaveFewerHops && !(space_->rules().prefersMoreGpuLinks && most == stack_.count);
}

/// Every channel is closed for this count, even a tree's.
int BestStack::gpuLinkHopsOf(const ChannelStack& stack) const {
  int hops = 0;
  for (int number = 0; number < stack.count; ++number) {
    const auto channel = stack.channel(number, space_->gpus.size());
    auto previous = channel.back();
    for (const auto gpu : channel) {
      hops += space_->gpus[previous].toGpus[gpu].type == PathType::Nvl ? 1 : 0;
      previous = gpu;
    }
  }
  return hops;
}

void BestStack::doubleChannels() {
  const auto had = static_cast<std::size_t>(stack_.count);
  stack_.count = std::min(2 * stack_.count, stack_.settings.mostChannels);
  const auto added = static_cast<std::size_t>(stack_.count) - had;
  if (added == 0) return;
  const auto repeat = [&](std::vector<Slot>& slots, std::size_t perChannel) {
    std::copy_n(slots.begin(), added * perChannel,
                slots.begin() + static_cast<std::ptrdiff_t>(had * perChannel));
  };
  repeat(stack_.gpus, space_->gpus.size());
  repeat(stack_.entries, 1);
  repeat(stack_.exits, 1);
  stack_.settings.speedIntra /= 2;
  stack_.settings.speedInter /= 2;
  leastToOffer_ = stack_.count * stack_.settings.speedIntra - kSameSpeed;
}

}  // namespace topo
