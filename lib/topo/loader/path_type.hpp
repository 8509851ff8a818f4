#pragma once

#include "topo/loader/release.hpp"

namespace topo {

/// Best to worst.
enum class PathType : std::uint8_t { Loc, Nvl, Nvb, C2c, Pix, Pxb, P2c, Pxn, Phb, Sys, Dis };

/// NCCL's name, as graph files spell it.
std::string_view nameOf(PathType type);
/// The name that `release` prints: RCCL calls NVL XGMI.
std::string_view nameOf(PathType type, const Release& release);
std::string_view meaningOf(PathType type);

}  // namespace topo
