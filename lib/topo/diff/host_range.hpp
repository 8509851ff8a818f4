#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// `gpu[007,113-115],login1`, as ClusterShell's nodeset folds it and as clush and Slurm read it.
std::string foldHosts(const std::vector<std::string>& hosts);

/// The reverse. A malformed range, or one of more than a million hosts, is an Error.
std::vector<std::string> expandHosts(std::string_view range);

}  // namespace topo
