#pragma once

#include <cmath>
#include <compare>
#include <vector>

#include "topo/plan/search_space.hpp"

namespace topo {

/// What one attempt holds fixed.
struct AttemptSettings {
  GraphPattern pattern = GraphPattern::Ring;
  double speedIntra = 0;
  double speedInter = 0;
  PathType limitIntra = PathType::Loc;  ///< the worst type of path between two GPUs
  PathType limitInter = PathType::Pix;  ///< and between a GPU and a net
  Crossing crossing = Crossing::None;
  bool sameChannels = false;  ///< later channels must repeat the first one's order of GPUs
  int leastChannels = 1;
  int mostChannels = 1;

  friend auto operator<=>(const AttemptSettings&, const AttemptSettings&) = default;
};

/// Channels that fit on the links together.
struct ChannelStack {
  AttemptSettings settings{};
  int count = 0;
  int hops = 0;
  std::vector<Slot>
      gpus{};  ///< channel by channel, all GPUs in each; of an NVLS channel only the first counts
  std::vector<Slot> entries{};  ///< by channel, in network mode
  std::vector<Slot> exits{};

  std::span<const Slot> channel(int number, std::size_t gpuCount) const {
    return std::span(gpus).subspan(static_cast<std::size_t>(number) * gpuCount, gpuCount);
  }
};

struct Ceiling;

/// The best stack that a graph's attempts have found so far.
class BestStack {
 public:
  /// Until something is found, it has no channels and the settings with which the search began.
  BestStack(const SearchSpace& space, const AttemptSettings& first) : space_(&space), stack_{first} {}

  /// Takes the stack if it is better, and returns whether it has.
  bool offer(const ChannelStack& offered) {
    // Nearly all fall short by far.
    return offered.count * offered.settings.speedIntra >= leastToOffer_ && takeIfBetter(offered);
  }
  /// Whether no ring or tree with these settings, which stays within the ceiling, could replace it.
  bool isOutOfReach(const AttemptSettings& settings, const Ceiling& ceiling) const;
  /// From now on nothing is taken.
  void close() { leastToOffer_ = INFINITY; }

  /// Splits each channel in two at half the speeds, as far as there is room.
  void doubleChannels();
  /// From now on a tie does not displace the present stack.
  void holdAgainstTies() { holdsAgainstTies_ = true; }

  const ChannelStack& stack() const { return stack_; }
  bool isFound() const { return stack_.count > 0; }
  /// How often the stack has been replaced.
  int revision() const { return revision_; }

 private:
  bool takeIfBetter(const ChannelStack& offered);
  bool isBeatenBy(const ChannelStack& offered) const;
  int gpuLinkHopsOf(const ChannelStack& stack) const;

  const SearchSpace* space_;
  ChannelStack stack_;
  double leastToOffer_ = 0;
  int revision_ = 0;
  bool holdsAgainstTies_ = false;
};

}  // namespace topo
