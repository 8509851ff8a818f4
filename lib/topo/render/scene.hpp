#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// What a picture of a topology shows, whether drawn here or by Graphviz.
struct Scene {
  enum class Shape : std::uint8_t { Cpu, Switch, Accelerator, Nic, Other };

  struct Line {
    enum class Mark : std::uint8_t { None, Fault, Bottleneck };

    Line(std::string words, Mark how = Mark::None)
        : text(std::move(words)), mark(how) {}  // NOLINT(google-explicit-constructor)

    std::string text;  ///< printable
    Mark mark;
  };

  struct Box {
    Shape shape;
    std::vector<Line> lines;  ///< the first is the title
    std::optional<std::size_t> parent{};
    std::string link{};  ///< to the parent
    bool isLinkSlow = false;
    bool hasFault = false;  ///< one of its lines tells of one
    std::size_t host = 0;
    const Device* device = nullptr;
    bool isLinkBottleneck = false;
  };
  /// A link between two accelerators, or from one to the GPU switch.
  struct Tie {
    std::size_t from;
    std::optional<std::size_t> to;
    std::int64_t count;  ///< 0 for a link that is missing
    std::string load{};  ///< `42 of 48 GB/s`; only in a plan
    bool isBottleneck = false;
  };

  /// Ends a line or a label that tells of a bottleneck.
  static constexpr std::string_view kBottleneckMark = " *";

  std::string title;
  std::vector<Box> boxes;  ///< parents before their children
  std::vector<Tie> ties;
  std::string tieName;  ///< `XGMI`
  bool showsLoads = false;
};

/// The partitions of one GPU share a box.
Scene sceneOf(const Inventory& node);

}  // namespace topo
