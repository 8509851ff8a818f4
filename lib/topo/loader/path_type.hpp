#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace topo {

struct Release;

/// Best to worst.
enum class PathType : std::uint8_t { Loc, Nvl, Nvb, C2c, Pix, Pxb, P2c, Pxn, Phb, Sys, Net, Dis };

/// NCCL's name, as graph files spell it.
std::string_view nameOf(PathType type);
/// The name that `release` prints: RCCL calls NVL XGMI.
std::string_view nameOf(PathType type, const Release& release);
/// The types that a release has, from LOC to SYS.
std::vector<PathType> pathTypesOf(const Release& release);
std::string_view meaningOf(PathType type);

}  // namespace topo
