#pragma once

#include <fmt/format.h>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>
#include "topo/base/file.hpp"
#include "topo/network/dump_line.hpp"

namespace topo {

/// Whether the start of a file is the output of ibnetdiscover, in any form.
bool isFabricDump(std::string_view start);

struct FabricDump {
  Wiring wiring{};
  std::size_t discoveryErrors = 0;  ///< lines in which the tool says that a node did not answer
};

/// Reads ibnetdiscover's output, and passes over what a terminal or a shell has put around it. A fault is an
/// Error that names the line.
class DumpReader {
 public:
  static constexpr std::size_t kMostBytes = 512 * kMebibyte;

  explicit DumpReader(std::string name) : name_(std::move(name)) {}

  /// The text may be cut anywhere.
  void feed(std::string_view bytes);
  FabricDump finish();

 private:
  /// A node's GUID and a port's number.
  using PortKey = std::pair<std::uint64_t, std::uint32_t>;
  struct PortHash {
    std::size_t operator()(const PortKey& key) const noexcept { return key.first * 2053 + key.second; }
  };
  struct Sighting {
    std::size_t line;
    bool isFromBothEnds = false;
  };

  void takeLines(std::string_view line);
  void takeLine(std::string_view line);
  void takeLink(const std::optional<DumpLink>& link);
  UnitId unitOf(const DumpEnd& end);
  UnitId ownUnitOf(const DumpEnd& end);
  /// Puts the cable in that port unless it has one, and returns the one that it has then.
  CableId plugIn(const Cable::End& end, CableId cable);
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const;

  std::string name_;
  std::string partialLine_;
  std::size_t bytes_ = 0;
  std::size_t line_ = 0;
  bool hasColour_ = false;
  std::uint32_t nextModel_ = 0;
  std::uint32_t model_ = 0;
  std::optional<DumpEnd> header_;
  std::string headerDescription_;
  FabricDump dump_;
  /// Keeps the many small entries of the index close together.
  std::pmr::monotonic_buffer_resource indexMemory_;
  std::pmr::unordered_map<PortKey, UnitId, PortHash> units_{&indexMemory_};
  /// For each unit, its cables in the order of their ports' numbers.
  std::vector<std::vector<std::pair<std::uint32_t, CableId>>> cablesOn_;
  std::vector<Sighting> sightings_;  ///< of each cable
};

}  // namespace topo
