#pragma once

#include "topo/plan/channel.hpp"

namespace topo {

/// How an attempt has ended.
struct AttemptOutcome {
  int budget = 0;
  int stepsUsed = 0;
  bool isPerfect = false;  ///< it has replaced the best with the most channels allowed

  bool isCutShort = false;  ///< since the rest of it could not beat the best; its steps are then not known

  bool isSpent() const { return !isPerfect && stepsUsed >= budget; }
};

/// The most steps that an attempt takes.
int budgetOf(const AttemptSettings& settings);

/// Stacks channels depth first, in the library's order and within its budget of steps, and offers each stack
/// to `best`.
/// `allowances` say how much may enter by each net. Only a release that leaks leaves them changed. With a
/// `ceiling`, it stops as soon as the best is out of its reach.
AttemptOutcome attempt(const SearchSpace& space, const AttemptSettings& settings, BestStack& best,
                       std::vector<double>& allowances, const Ceiling* ceiling = nullptr);

}  // namespace topo
