#pragma once

#include <vector>

#include "topo/xml/outline.hpp"

namespace topo {

/// Which `pci` of one host is which of another. `before` is the reference, `after` the host compared with it.
class Pairing {
 public:
  enum class Method : std::uint8_t {
    BusId,      ///< equal bus ids first; what is left of a kind is paired in order, as moved
    Structure,  ///< by order and surroundings
  };

  Pairing(const Outline& before, const Outline& after, Method method);

  const Outline& before() const { return before_; }
  const Outline& after() const { return after_; }
  Method method() const { return method_; }
  /// Null if it has no partner.
  const Element* afterOf(const Element& pci) const { return afterOf_[pci.index]; }
  const Element* beforeOf(const Element& pci) const { return beforeOf_[pci.index]; }
  /// How many paired devices have the same bus id on both hosts, and how many have not.
  std::size_t devicesInPlace() const { return inPlace_; }
  std::size_t devicesReaddressed() const { return readdressed_; }

 private:
  void join(const Element& before, const Element& after);
  void pairByBusId();
  void pairByNetName();
  void pairInOrder();
  void pairSwitches();

  const Outline& before_;
  const Outline& after_;
  Method method_;
  std::vector<const Element*> afterOf_;
  std::vector<const Element*> beforeOf_;
  std::size_t inPlace_ = 0;
  std::size_t readdressed_ = 0;
};

}  // namespace topo
