#include "topo/plan/sequence.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/plan/attempt.hpp"
#include "topo/plan/ceiling.hpp"

namespace topo {
namespace {

constexpr int kStepsOfPhaseOne = 524288;

class Sequence {
 public:
  Sequence(const SearchSpace& space, const Ladder& ladder, const GraphGoal& goal)
      : space_(space),
        rules_(space.rules()),
        ladder_(ladder),
        types_(space.types),
        limits_(pathTypesOf(space.release())),
        rung_(ladder.firstRung(goal.pattern, goal.leastChannels)),
        first_(firstSettings(goal)),
        best_(space, first_) {
    if (space.release().policy.prefersFasterNets) limits_.push_back(PathType::Net);
    for (const auto& net : space.nets) allowances_.push_back(net.bandwidth);
  }

  ChannelStack run() {
    findChannels();
    if (!best_.isFound()) return best_.stack();
    if (shouldDouble()) best_.doubleChannels();
    raiseSpeeds();
    return best_.stack();
  }

 private:
  AttemptSettings firstSettings(const GraphGoal& goal) const {
    const double speed = ladder_.rungs[rung_];
    auto settings = firstSettingsOf(space_, goal.pattern, speed);
    settings.sameChannels = goal.pattern != GraphPattern::Nvls;
    settings.leastChannels = goal.leastChannels;
    settings.mostChannels = goal.mostChannels;
    return settings;
  }

  const AttemptSettings& bestSettings() const { return best_.stack().settings; }

  /// Phase one: ever looser settings, at equal speeds within and between hosts.
  void findChannels() {
    auto settings = first_;
    // What the library knew when it last looked whether the phase has used up its steps.
    int stepsLeftThen = kStepsOfPhaseOne;
    bool hadResultThen = false;
    for (int stepsLeft = kStepsOfPhaseOne;;) {
      const auto before = best_;
      const auto outcome = attemptOnce(settings);
      if (best_.revision() != before.revision() && hadResultThen) {
        const int late = countStepsCutShort(stepsLeftThen);
        stepsLeft -= late;
        stepsLeftThen -= late;
        if (stepsLeftThen < 0) return void(best_ = before);
      }
      if (outcome.isPerfect || best_.stack().count * bestSettings().speedInter >= ladder_.total - kSameSpeed)
        return;
      if (mayDropSameness(settings)) {
        settings.sameChannels = false;
        stepsLeft -= outcome.budget;
        continue;
      }
      if (outcome.isCutShort) {
        cutShort_.push_back(essenceOf(settings));
      } else {
        stepsLeft -= outcome.stepsUsed;
      }
      stepsLeftThen = stepsLeft;
      hadResultThen = best_.isFound();
      if ((stepsLeft < 0 && best_.isFound()) || !advance(settings)) return;
    }
  }

  /// The library has run the attempts that were cut short here, and may have given up before a later one won.
  /// This runs as many of them as it takes to tell whether they used more than `stepsLeft`, and returns their
  /// steps.
  int countStepsCutShort(int stepsLeft) {
    int most = 0;
    for (const auto& settings : cutShort_) most += budgetOf(settings);
    int steps = 0;
    auto closed = best_;
    closed.close();
    while (steps <= stepsLeft && steps + most > stepsLeft) {
      const auto [entry, isNew] = stepsOfFruitless_.try_emplace(cutShort_.back());
      if (isNew) entry->second = attempt(space_, entry->first, closed, allowances_).stepsUsed;
      steps += entry->second;
      most -= budgetOf(entry->first);
      cutShort_.pop_back();
    }
    return steps;
  }

  /// The limits step through types that no path has, so most attempts are an earlier one again.
  AttemptSettings essenceOf(AttemptSettings settings) const {
    const auto worstWithin = [](const std::set<PathType>& present, PathType limit) {
      const auto beyond = present.upper_bound(limit);
      return beyond == present.begin() ? PathType::Loc : *std::prev(beyond);
    };
    settings.limitIntra = worstWithin(types_.withinHost, settings.limitIntra);
    settings.limitInter =
        space_.usesNetwork() ? worstWithin(types_.withNets, settings.limitInter) : PathType::Loc;
    return settings;
  }

  /// An NVLS graph has few ways to try.
  const Ceiling* ceilingOf(const AttemptSettings& settings) {
    return settings.pattern != GraphPattern::Nvls ? &ceilings_.of(essenceOf(settings)) : nullptr;
  }

  /// An attempt that left the best as it still is would do so again, in as many steps.
  AttemptOutcome attemptOnce(const AttemptSettings& settings) {
    auto essence = essenceOf(settings);
    // Without the network, crossing can only lose a tie to a best that does not cross.
    if (!space_.usesNetwork() && bestSettings().crossing == first_.crossing)
      essence.crossing = first_.crossing;
    if (const auto known = fruitless_.find(essence); known != fruitless_.end()) return known->second;

    const int revision = best_.revision();
    const auto allowances = allowances_;
    const auto outcome = attempt(space_, settings, best_, allowances_, ceilingOf(settings));
    if (best_.revision() == revision && allowances_ == allowances) {
      fruitless_.emplace(essence, outcome);
    } else {
      fruitless_.clear();
    }
    return outcome;
  }

  bool mayDropSameness(const AttemptSettings& settings) const {
    const bool isAmd = space_.fabric().nodes.front().asCpu().make == CpuMake::Amd;
    return settings.sameChannels && !(isAmd && settings.limitIntra == PathType::Sys);
  }

  /// Like an odometer: the first setting that can move does, and those before it start again.
  bool advance(AttemptSettings& settings) {
    settings.sameChannels = first_.sameChannels;
    if (settings.pattern == GraphPattern::BalancedTree && space_.sm >= kHopperSm) {
      settings.pattern = GraphPattern::Tree;
      return true;
    }
    settings.pattern = bestSettings().pattern;
    if (mayLoosenIntra(settings) && loosen(settings.limitIntra)) return true;
    settings.limitIntra = first_.limitIntra;
    if (mayLoosenInter(settings) && loosen(settings.limitInter)) return true;
    settings.limitInter = first_.limitInter;
    if (mayCross(settings)) {
      settings.crossing = Crossing::Alternating;
      return true;
    }
    settings.crossing = first_.crossing;
    if (!maySlowDown()) return false;
    settings.speedIntra = settings.speedInter = ladder_.rungs[++rung_];
    return true;
  }

  bool loosen(PathType& limit) const {
    const auto next = std::ranges::upper_bound(limits_, limit);
    if (next != limits_.end()) limit = *next;
    return next != limits_.end();
  }

  bool mayLoosenIntra(const AttemptSettings& settings) const {
    const auto worst =
        rules_.startsAtBestTypes && space_.gpus.size() > 1 ? *types_.betweenGpus.rbegin() : PathType::Sys;
    return settings.limitIntra < (space_.heedsNets() ? settings.limitInter : worst) &&
           (!best_.isFound() || settings.limitIntra < bestSettings().limitIntra);
  }

  bool mayLoosenInter(const AttemptSettings& settings) const {
    return space_.heedsNets() &&
           settings.limitInter <
               (space_.sm >= rules_.leastSmStoppingAtWorstType ? *types_.toNets.rbegin() : PathType::Sys) &&
           (!best_.isFound() ||
            settings.limitInter <
                std::max(bestSettings().limitInter, space_.release().policy.rankOf(PathType::Pxn)));
  }

  bool mayCross(const AttemptSettings& settings) const {
    const auto pattern = bestSettings().pattern;
    return settings.crossing == Crossing::None && space_.nets.size() > 1 &&
           space_.release().settings.crossNic == Settings::CrossNic::IfFaster &&
           (pattern == GraphPattern::Ring || pattern == GraphPattern::BalancedTree ||
            rules_.crossesSimpleTrees);
  }

  bool maySlowDown() const {
    constexpr double kLeastShareOfBest = 0.49;
    return rung_ + 1 < ladder_.rungs.size() &&
           (!best_.isFound() || ladder_.rungs[rung_ + 1] > kLeastShareOfBest * bestSettings().speedInter);
  }

  bool shouldDouble() const {
    constexpr double kLeastSpeed = 25;
    constexpr double kLeastSpeedForMany = 50;
    constexpr int kFewChannels = 4;
    const double speed = bestSettings().speedIntra;
    if (first_.pattern != GraphPattern::Ring && !rules_.doublesTrees) return false;
    return speed >= kLeastSpeed &&
           (space_.sm <= kAmpereSm || speed >= kLeastSpeedForMany || best_.stack().count <= kFewChannels);
  }

  /// Phase two: at least as many channels, at higher speeds.
  void raiseSpeeds() {
    auto settings = bestSettings();
    const bool isRing = settings.pattern == GraphPattern::Ring;
    const bool isNvls = settings.pattern == GraphPattern::Nvls;
    settings.leastChannels = best_.stack().count;
    if (isNvls) settings.mostChannels = settings.leastChannels;
    best_.holdAgainstTies();

    // A speed goes on rising while the best has it, up to twice the other.
    const auto mayRise = [](double own, double ofBest, double other) {
      return own == ofBest && own < 2 * other;
    };
    for (auto rung = ladder_.rungAtMost(settings.speedInter); rung-- > 0;) {
      const double speed = ladder_.rungs[rung];
      if (isRing) {
        settings.speedIntra = settings.speedInter = speed;
      } else if (isNvls && mayRise(settings.speedInter, bestSettings().speedInter, settings.speedIntra)) {
        settings.speedInter = speed;
      } else if (mayRise(settings.speedIntra, bestSettings().speedIntra, settings.speedInter)) {
        settings.speedIntra = speed;
      } else {
        return;
      }
      // What cannot be had at this speed cannot at a higher one either.
      const auto* ceiling = ceilingOf(settings);
      if (ceiling != nullptr && ceiling->channels < settings.leastChannels) return;
      if (attempt(space_, settings, best_, allowances_).isSpent()) return;
    }
  }

  const SearchSpace& space_;
  const SearchRules& rules_;
  const Ladder& ladder_;
  const TypesPresent& types_;
  std::vector<PathType> limits_;  ///< the types through which a limit steps
  std::size_t rung_;
  const AttemptSettings first_;
  BestStack best_;
  std::vector<double> allowances_;
  Ceilings ceilings_{space_};
  std::map<AttemptSettings, AttemptOutcome> fruitless_;
  std::vector<AttemptSettings> cutShort_;  ///< whose steps have not been counted
  std::map<AttemptSettings, int> stepsOfFruitless_;
};

}  // namespace

AttemptSettings firstSettingsOf(const SearchSpace& space, GraphPattern pattern, double speed) {
  const bool isForced = space.release().settings.crossNic == Settings::CrossNic::Always &&
                        space.nets.size() > 1 && pattern != GraphPattern::Nvls;
  AttemptSettings settings{.pattern = pattern,
                           .speedIntra = speed,
                           .speedInter = speed,
                           .limitIntra = space.gpus.size() == 1 ? PathType::Loc : PathType::Nvl,
                           .limitInter = PathType::Pix,
                           .crossing = isForced ? space.rules().forcedCrossing : Crossing::None};
  if (!space.rules().startsAtBestTypes) return settings;
  settings.limitIntra = std::min(*space.types.betweenGpus.begin(), PathType::Sys);
  if (space.heedsNets()) settings.limitInter = std::min(*space.types.toNets.begin(), PathType::Sys);
  return settings;
}

ChannelStack searchGraph(const SearchSpace& space, const Ladder& ladder, const GraphGoal& goal) {
  return Sequence(space, ladder, goal).run();
}

}  // namespace topo
