#pragma once

#include <memory_resource>
#include <string>
#include <unordered_map>
#include <vector>

#include "topo/network/dump_line.hpp"

namespace topo {

/// Makes a wiring of a dump's lines, in which each cable appears once from each end. Lines that contradict
/// each other are an Error.
class CableCollector {
 public:
  /// Where something was read.
  struct Record {
    std::size_t line;
    std::uint32_t model;  ///< of the node whose record it is
  };

  explicit CableCollector(std::string dumpName) : dumpName_(std::move(dumpName)) {}

  /// For a switch that may have no cable.
  void addSwitch(const DumpEnd& own, Record record);
  /// The link must have a far end.
  void addLink(const DumpLink& link, Record record);
  /// A cable that was seen from only one end is an Error.
  Wiring finish();

 private:
  /// A node's GUID and, unless it is a switch, a port's number.
  using PortKey = std::pair<std::uint64_t, std::uint32_t>;
  struct PortHash {
    std::size_t operator()(const PortKey& key) const noexcept { return key.first * 2053 + key.second; }
  };
  struct IndexedUnit {
    UnitId unit = 0;
    std::vector<std::pair<std::uint32_t, CableId>> cables{};  ///< in the order of their ports' numbers
  };
  struct Sighting {
    std::size_t line;
    PortKey near;  ///< the end whose record had it first
    PortKey far;
    bool isFromBothEnds = false;
  };

  PortKey keyOf(const DumpEnd& end) const;
  UnitId addUnit(const DumpEnd& end);
  IndexedUnit& indexed(const DumpEnd& end);
  void describe(UnitId id, const DumpEnd& own, std::uint32_t model);
  /// Puts the cable in that port unless it has one, and returns the one that it has then.
  static CableId plugIn(IndexedUnit& unit, std::uint32_t port, CableId cable);
  void refuseAdaptersWithTwoCables();
  [[noreturn]] void refuseContradiction(std::size_t earlierLine) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  std::string dumpName_;
  std::size_t line_ = 0;
  Wiring wiring_;
  std::pmr::monotonic_buffer_resource indexMemory_;  ///< keeps the entries of the index close together
  /// An adapter on a switch is found through that switch's port. Without those, which are most units, the
  /// index fits the processor's cache.
  std::pmr::unordered_map<PortKey, IndexedUnit, PortHash> index_{&indexMemory_};
  std::vector<Sighting> sightings_;                            ///< of each cable
  std::vector<std::pair<PortKey, std::size_t>> adapterLines_;  ///< where each was first seen
};

}  // namespace topo
