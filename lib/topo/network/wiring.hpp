#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// The width and speed of a link. Either may be unknown.
struct LinkRate {
  int lanes = 0;
  std::string_view speed{};  ///< `HDR`; a literal
  double laneGigabits = 0;

  /// Takes `4x` and `HDR`. A word that it does not know is unknown.
  static LinkRate parse(std::string_view width, std::string_view speed);

  /// 0 if it is not known.
  double gigabits() const { return lanes * laneGigabits; }
  /// One lane is what a link is left with when its others fail. Only XDR, whose name old tools do not know,
  /// has links that are meant to be so.
  bool hasFallenBack() const { return lanes == 1 && !speed.empty() && speed != "XDR"; }
  /// `4xHDR (200 Gb/s)`.
  std::string str() const;
};

using UnitId = std::uint32_t;
using CableId = std::uint32_t;

/// A switch, or one port of anything else.
struct Unit {
  enum class Kind : std::uint8_t { Switch, Adapter, Router, AggregationNode };

  Kind kind = Kind::Switch;
  std::uint64_t guid = 0;     ///< on InfiniBand: a switch's own, or else that of the port
  std::uint32_t port = 0;     ///< its number on what is no switch
  std::uint32_t model = 0;    ///< the device id, if the dump has it
  std::string address{};      ///< on Ethernet: a switch's chassis id
  std::string description{};  ///< as the input has it
  std::string host{};         ///< these two are of an adapter, if the input names them
  std::string device{};

  // Derived by Wiring::derive.
  std::string name{};  ///< of a switch: short, and unlike any other's
  CableId cable = 0;   ///< of what is no switch

  bool isSwitch() const { return kind == Kind::Switch; }
  bool isOnEthernet() const { return isSwitch() ? !address.empty() : guid == 0; }
  /// What it is known by in any input.
  std::string key() const;
};

struct Cable {
  struct End {
    UnitId unit = 0;
    std::uint32_t number = 0;
    std::string label{};  ///< what the front panel says, if the input has that

    std::string portName() const { return label.empty() ? std::to_string(number) : label; }
  };

  End near;  ///< if only one end is on a switch, it is the other
  End far;
  LinkRate rate{};

  const End& endOn(UnitId unit) const { return near.unit == unit ? near : far; }
};

/// A host as the names of adapters show it.
struct NamedHost {
  static constexpr std::size_t kMostPorts = 128;

  std::string name;
  std::vector<UnitId> ports{};  ///< those on switches, in the order of their names
};

/// What is cabled to what.
struct Wiring {
  static constexpr std::size_t kMostCables = 1'000'000;

  std::vector<Unit> units{};
  std::vector<Cable> cables{};
  /// Derived. A name under which one device appears twice, as `ubuntu` does, is taken from its adapters.
  std::vector<NamedHost> hosts{};
  std::vector<std::string> repeatedNames{};

  /// Adds what is not here already, so that two dumps of one subnet count once. They must not contradict each
  /// other; `name` is that of the other's input.
  void add(Wiring other, const std::string& name);
  /// Whoever makes or changes a wiring calls it last.
  void derive();

  /// The other end of the cable of what is no switch.
  const Cable::End& farEndOf(UnitId id) const {
    const auto& cable = cables[units[id].cable];
    return cable.near.unit == id ? cable.far : cable.near;
  }
  bool isAdapterOnSwitch(UnitId id) const {
    return units[id].kind == Unit::Kind::Adapter && units[farEndOf(id).unit].isSwitch();
  }

  /// `leaf0-1`, `gpu003 mlx5_1`, or for an adapter that names no host its GUID.
  std::string nameOf(UnitId id) const;
  /// `leaf0-1 port 3`, `gpu003 mlx5_1`.
  std::string nameOf(const Cable::End& end) const;
};

}  // namespace topo
