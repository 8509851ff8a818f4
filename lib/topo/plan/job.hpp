#pragma once

#include "topo/plan/graphs.hpp"

namespace topo {

// What a job makes of its groups' graphs.

/// The channels that the job runs for `channels` that were searched at `speed`.
int jobChannelsOf(const SearchSpace& space, const ModelFit& fit, std::string_view architecture, int channels,
                  double speed);

/// The tuning model's all-reduce bus bandwidth with NVLS on one host; nothing if it has too few channels.
std::optional<double> nvlsBusBandwidthOf(const PlannedGraph& nvls, int sm);

}  // namespace topo
