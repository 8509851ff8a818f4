#pragma once

#include "topo/plan/cost_model.hpp"
#include "topo/plan/graphs.hpp"

namespace topo {

// What a job makes of its nodes' graphs.

/// A node's graph, as it offers it to the others.
AgreedGraph proposalOf(const PlannedGraph& graph, const Fabric& fabric);
/// Lowers the agreed graph to what another node has.
void adopt(AgreedGraph& agreed, const AgreedGraph& other, const Release& release);

/// The channels that the job would run for `channels` that were searched at `speed`.
int channelsWantedBy(const SearchSpace& space, const ModelFit& fit, int channels, double speed);
/// Those that it runs under the settings.
int channelsAllowedOf(int wanted, const Release& release);

/// Some releases add channels for NVLS to those.
int channelsWithNvlsOf(const JobShape& job, const Release& release);

}  // namespace topo
