#pragma once

#include <algorithm>
#include "topo/findings/finding.hpp"
#include "topo/loader/path_type.hpp"
#include "topo/loader/release.hpp"

namespace topo {

enum class GraphPattern : int { BalancedTree = 1, SplitTree, Tree, Ring, Nvls, CollNetDirect };

/// What a graph is for, by the number of its `id`.
enum class GraphId : std::uint8_t { Ring, Tree, CollNetChain, Nvls, CollNetDirect };

/// A `gpu` or `net` of a channel.
struct ChannelEntry {
  const Element* element;
  std::uint32_t host = 0;
  std::uint64_t dev = 0;
  std::optional<int> rank{};  ///< only where the release lets it override `dev`
  std::string label{};        ///< `GPU3`; a net's name once a topology has given it one

  bool isGpu() const { return element->tag == Tag::ChannelGpu; }
};

struct Channel {
  const Element* element;
  std::vector<ChannelEntry> stops{};

  std::size_t gpuCount() const {
    return static_cast<std::size_t>(std::ranges::count_if(stops, &ChannelEntry::isGpu));
  }
};

/// A graph as the library imports it. It points into the outline.
struct Graph {
  const Element* element;
  int id = 0;
  GraphPattern pattern = GraphPattern::Ring;
  int crossNic = 0;
  int channelCount = 0;  ///< as declared
  double speedIntra = 0;
  double speedInter = 0;
  PathType typeIntra = PathType::Loc;
  PathType typeInter = PathType::Loc;
  std::vector<Channel> channels{};

  bool is(GraphId wanted) const { return id == static_cast<int>(wanted); }

  /// `ring`, `tree`, `NVLS` and so on.
  std::string name() const;
  std::string patternName() const;
  /// An NVLS channel names only its head GPU; any others in it mean nothing.
  bool listsEveryGpu() const { return pattern != GraphPattern::Nvls; }
  /// The stops that mean something, in order.
  std::vector<const ChannelEntry*> stopsOf(const Channel& channel) const;
};

/// The types that a graph file can name.
std::vector<PathType> graphPathTypes(const Release& release);

/// Nothing if the library does not know that name, in which case it reads LOC.
std::optional<PathType> readGraphPathType(const Release& release, std::string_view text);

/// The graphs that the library would use, in the file's order. Reports what stops or escapes the import.
std::vector<Graph> importGraphs(const Outline& outline, const Release& release, Findings& findings);

}  // namespace topo
