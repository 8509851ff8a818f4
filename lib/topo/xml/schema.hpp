#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace topo {

/// The elements of topology and graph files.
enum class Tag : std::uint8_t {
  System,
  Cpu,
  Pci,
  Gpu,
  Nic,
  Net,
  Nvlink,
  Xgmi,
  C2c,
  Pcilink,
  Npu,
  Hccs,
  Seen,
  Graphs,
  Graph,
  Channel,
  ChannelGpu,
  ChannelNet,
  Unknown
};

/// Their attributes.
enum class Key : std::uint8_t {
  Version,
  Name,
  HostHash,
  NumaId,
  Affinity,
  Arch,
  Vendor,
  FamilyId,
  ModelId,
  BusId,
  Class,
  Device,
  SubsystemVendor,
  SubsystemDevice,
  LinkSpeed,
  LinkWidth,
  CurrentLinkSpeed,
  CurrentLinkWidth,
  Dev,
  Number,
  Sm,
  Gcn,
  Rank,
  Gdr,
  MloPart,
  UniqueId,
  Target,
  Count,
  TClass,
  Bw,
  Speed,
  Port,
  Latency,
  Guid,
  MaxConn,
  Coll,
  Net,
  Gin,
  Rma,
  Rail,
  Plane,
  State,
  Soc,
  AiCores,
  VectorCores,
  Simulated,
  Kind,
  Id,
  Pattern,
  CrossNic,
  NChannels,
  SpeedIntra,
  SpeedInter,
  LatencyInter,
  TypeIntra,
  TypeInter,
  SameChannels,
  Keep,
  Unknown
};

/// How a value is read.
enum class ValueType : std::uint8_t { Text, Integer, Hex, Float, BusId, Mask, PciClass, LinkSpeed, PathType };

enum class Presence : std::uint8_t {
  Optional,
  Required,     ///< the library refuses an element that it uses without it
  Conditional,  ///< required for some vendors, targets or libraries; the loader decides
};

/// What detection does to an attribute when the library merges a file with the machine.
enum class AtRunTime : std::uint8_t { Untouched, Filled, Overwritten };

struct AttributeRule {
  Key key;
  ValueType type = ValueType::Text;
  Presence presence = Presence::Optional;
  AtRunTime atRunTime = AtRunTime::Untouched;
};

struct ElementRule {
  Tag tag;
  std::string_view name;
  std::vector<Tag> parents;               ///< none for a root
  std::vector<AttributeRule> attributes;  ///< in canonical order

  std::array<std::uint8_t, static_cast<std::size_t>(Key::Unknown) + 1>
      places{};  ///< by key: 1 + its index, or 0

  const AttributeRule* find(Key key) const {
    const auto place = places[static_cast<std::size_t>(key)];
    return place == 0 ? nullptr : &attributes[place - 1];
  }
  bool fitsIn(Tag parent) const;
};

/// Every element, in the order of `Tag`.
std::span<const ElementRule> schema();
const ElementRule& ruleFor(Tag tag);

/// Both are views of string literals, so `data()` is a C string.
std::string_view nameOf(Tag tag);
std::string_view nameOf(Key key);

/// `gpu` and `net` name other elements inside a `channel` than in a topology.
Tag tagNamed(std::string_view name, Tag parent = Tag::Unknown);
Key keyNamed(std::string_view name);

}  // namespace topo
