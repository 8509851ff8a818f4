#pragma once

#include <string>
#include "topo/plan/plan_report.hpp"

namespace topo {

// The words that the views of a plan share.

/// `all-reduce across 2 hosts`.
std::string jobTitleOf(const Plan& plan);
std::string_view nameOf(Transport transport);
/// Why a GPU has no GPUDirect to a net; empty if it has.
std::string reasonOf(const NetUse& use, const Release& release);
std::string reasonOf(const PairUse& use, const Plan& plan, const Release& release);
std::string reasonOf(const IdlePort& port, const Plan& plan);
/// `NIC lost`.
std::string describe(FailureClass::Kind kind, const Release& release);

}  // namespace topo
