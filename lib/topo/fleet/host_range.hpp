#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// `gpu[007,113-115],login1`, as clush and Slurm read it. Slurm 22.05 takes nothing after the last bracket,
/// so names that end in text are listed one by one, up to `mostListed` of a kind.
std::string foldHosts(const std::vector<std::string>& hosts, std::size_t mostListed = SIZE_MAX);

/// The reverse. A malformed range, or one of more than a million hosts, is an Error.
std::vector<std::string> expandHosts(std::string_view range);

/// Those of `expected` that have not `answered`, in natural order. A host may answer with its domain, user or
/// port where the range has none.
std::vector<std::string> hostsNotAmong(const std::vector<std::string_view>& answered,
                                       std::vector<std::string> expected);

/// The names that a numbered range of at least three hosts skips: `gpu003` for `gpu[001-002,004]`. Long jumps
/// are taken for the site's way of numbering: the shortest count, up to half as many as there are hosts.
std::vector<std::string> hostsSkippedBy(const std::vector<std::string_view>& hosts);

}  // namespace topo
