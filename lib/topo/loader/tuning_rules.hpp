#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace topo {

/// Both are in the order in which the library breaks a tie.
enum class Algorithm : std::uint8_t { Tree, Ring, Nvls, NvlsTree };
enum class Protocol : std::uint8_t { Ll, Ll128, Simple };

/// As the library prints them.
std::string_view nameOf(Algorithm algorithm);
std::string_view nameOf(Protocol protocol);

/// The most GB/s that a channel is believed to carry on the GPUs from an `sm` upward.
struct GenerationCaps {
  using ByNodes = std::array<double, 3>;  ///< on one node, on two, and on more

  int fromSm;
  ByNodes tree;
  ByNodes tree128;
  ByNodes ring128;
  ByNodes nvlsTree{};
  double llOnOneNode;  ///< of all channels together
  double nvlsEfficiency = 0;
};

/// Microseconds for an all-reduce to start, and for each of its steps.
struct Latencies {
  double base;
  double nvlink;
  double pci;
  double net;
};

/// Everything in which NCCL's releases differ when they price an all-reduce.
struct TuningRules {
  /// How NVLS is rated.
  enum class Nvls : std::uint8_t { FiveSixthsOfHeads, ByEfficiency };
  /// Which GPUs may use LL128.
  enum class Ll128Gpus : std::uint8_t { OneListedSm, OneSm, OneSmOrAllFromHopper };
  /// What NCCL_LL128_C2C=0 bars between GPUs and nets.
  enum class Ll128Switch : std::uint8_t { Nothing, P2c, P2cAndPxn };

  // Bandwidths.
  std::vector<GenerationCaps>
      generations{};  ///< highest `sm` first; none if the library's model is not known
  double ringLlShare = 0.25;
  bool slowsRingLl128OfLoneGpus = true;
  bool takesAnySimpleTree = false;  ///< of any node; otherwise each rank goes by its own
  Nvls nvls = Nvls::FiveSixthsOfHeads;
  bool correctsNvlsTree = false;         ///< by size, on Blackwell with x86
  bool ratesBlackwellByNetwork = false;  ///< on two nodes too; and its rings on one node start slower

  // Latencies.
  Latencies treeSimple{0, 28, 28, 28};
  double nvlsStep = 23;
  double nvlsTreeNetStep = 14;
  bool ringCrossesNetworkOnceMore = true;
  bool slowsTreeOnPower = true;

  // What may be used.
  Ll128Gpus ll128Gpus = Ll128Gpus::OneListedSm;
  std::vector<int> smsWithLl128{70, 80, 90};
  Ll128Switch ll128Switch = Ll128Switch::Nothing;
  /// NCCL_ALGO and NCCL_PROTO may have a list for each collective, and are then heeded to the letter.
  bool readsListsStrictly = false;

  bool isKnown() const { return !generations.empty(); }
};

/// Those of the oldest NCCL that is modelled.
TuningRules ncclTuningRules();

}  // namespace topo
