#pragma once

#include "topo/plan/plan.hpp"

namespace topo {

// What must be known for a plan, and for a certain one.

/// Throws an Error that says what the subject lacks for any plan.
void requireGpus(const PlanSubject& subject);
/// The same for a plan that uses these nets.
void requireNets(const PlanSubject& subject, const Policy& whole);

/// Why the library may plan otherwise.
std::vector<std::string> doubtsAbout(const PlanSubject& subject, const Plan& plan, const Policy& whole);

/// What the plan takes to be so, where the node does not show it.
std::vector<std::string> assumptionsOf(const PlanSubject& subject, const Plan& plan);

}  // namespace topo
