#pragma once

#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// Which device of one host is which of another. `before` is the reference, `after` the host compared with
/// it.
class Pairing {
 public:
  enum class Method : std::uint8_t {
    BusId,      ///< equal bus ids first; what is left of a kind is paired in order, as moved
    Structure,  ///< by order and surroundings
  };

  Pairing(const Inventory& before, const Inventory& after, Method method);

  /// By bus id, unless most devices have another.
  static Pairing likeliest(const Inventory& before, const Inventory& after);

  const Inventory& before() const { return before_; }
  const Inventory& after() const { return after_; }
  Method method() const { return method_; }
  /// Null if it has no partner.
  const Device* afterOf(const Device& device) const { return afterOf_[device.index]; }
  const Device* beforeOf(const Device& device) const { return beforeOf_[device.index]; }
  /// How many paired devices have not the same bus id on both hosts.
  std::size_t devicesReaddressed() const { return readdressed_; }
  bool isMostlyReaddressed() const { return readdressed_ > inPlace_; }

 private:
  void join(const Device& before, const Device& after);
  void pairByBusId();
  void pairByNetName();
  void pairInOrder(std::size_t host, DeviceKind kind);
  void pairSwitches();

  const Inventory& before_;
  const Inventory& after_;
  Method method_;
  std::vector<const Device*> afterOf_;
  std::vector<const Device*> beforeOf_;
  std::size_t inPlace_ = 0;
  std::size_t readdressed_ = 0;
};

}  // namespace topo
