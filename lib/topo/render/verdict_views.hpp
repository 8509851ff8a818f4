#pragma once

#include <string>

#include "topo/base/error.hpp"
#include "topo/base/json.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/health/caveats.hpp"

namespace topo {

/// Adds `verdict` and `gaps`, which every report in JSON has.
Json withVerdict(Json report, const Assessment& assessment);

/// `1 error, 2 warnings`, or nothing.
std::string countsText(const FindingCounts& counts);

/// Whether a gap is one of reading that a person would not expect of the form that they gave.
bool isSurprising(const Gap& gap);

/// Adds a remark for each such gap that has none yet.
void remarkOnGaps(const std::vector<Gap>& gaps, Remarks& remarks);

/// Adds a warning for each fault, and the remarks on the gaps.
void remarkOnCaveats(const Caveats& caveats, Remarks& remarks);

}  // namespace topo
