#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "topo/loader/path_type.hpp"

namespace topo {

/// PXN is on by default for a job of at least so many ranks, on GPUs whose `gcn` starts with a prefix.
struct PxnThreshold {
  std::string_view architecture;
  std::int64_t ranks;
};

/// Everything in which releases differ when they rewrite paths for P2P, C2C, PXN and GPUDirect.
struct PolicyRules {
  /// Which CPU a GPU's detours go through.
  enum class Home : std::uint8_t { Nearest, FewestHops };
  /// Which of the nets behind the CPU that a GPU reaches by C2C get the type P2C.
  enum class P2cNets : std::uint8_t { None, AllThroughCpu, AllOfHome, NearestOfHome };
  /// By which a GPU takes its share of the nets that are equally near.
  enum class Share : std::uint8_t { PlaceAmongRivals, Dev, DevAmongRivals };

  Home home = Home::Nearest;
  Share share = Share::PlaceAmongRivals;

  // Between GPUs.
  bool p2pCrossesCpus = false;          ///< on AMD and POWER CPUs, however many GPUs there are
  bool fixesP2pLevelWithinCpu = false;  ///< on the other CPUs, no setting changes it
  bool prefersFasterNets = false;       ///< to a slower path between two GPUs of one host

  // C2C.
  P2cNets p2cNets = P2cNets::None;
  bool detourMayBeP2c = false;  ///< otherwise it has the worse type of its two legs
  bool judgesP2cAsC2c = false;  ///< for GPUDirect
  bool ranksP2cAfterPxn = false;

  // PXN.
  std::vector<PxnThreshold> pxnThresholds{};  ///< the first that fits counts; with none, it is off
  PathType worstPathOfRelay = PathType::P2c;  ///< from the relaying GPU to the net
  PathType bestPathRelayed = PathType::Phb;   ///< a GPU's own, if the relay's is no wider
  bool pxnNeedsGpuDirect = false;             ///< between the relaying GPU and the net

  /// The type that has this one's place in the usual order. Applied twice, it gives the type back.
  PathType rankOf(PathType type) const {
    if (!ranksP2cAfterPxn || (type != PathType::P2c && type != PathType::Pxn)) return type;
    return type == PathType::P2c ? PathType::Pxn : PathType::P2c;
  }
};

}  // namespace topo
