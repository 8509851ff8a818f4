#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace topo::test {

/// An InfiniBand fabric to put faults in. A name with a space is an adapter's, and any other a switch's.
class FakeFabric {
 public:
  struct Cable {
    std::string near;
    int nearPort;
    std::string far;
    int farPort;
    std::string rate = "4xHDR";
  };
  struct Shape {
    int groups = 2;
    int hostsPerGroup = 6;
    int ports = 4;
    bool hasRails = true;  ///< or else each group has one leaf
  };

  /// Hosts from `gpu01`, with ports from `mlx5_0`, on `leafGROUP-RAIL`. Each leaf has two links to each of
  /// `spine0` and `spine1`, from its port 21.
  explicit FakeFabric(const Shape& shape);
  FakeFabric() : FakeFabric(Shape()) {}

  /// The first cable whose near end has this name.
  Cable& cableOf(const std::string& near);
  void exchange(const std::string& one, const std::string& other);
  void unplug(const std::string& near);
  /// Takes away all the cables of whatever has a name that starts so.
  void remove(const std::string& start);

  static std::uint64_t guidOf(const std::string& name);
  /// As ibnetdiscover prints it.
  std::string dump() const;

  std::vector<Cable> cables;
};

}  // namespace topo::test
