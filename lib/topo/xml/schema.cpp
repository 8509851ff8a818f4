#include "topo/xml/schema.hpp"

#include <algorithm>
#include <array>

namespace topo {
namespace {

constexpr auto kKeyNames = std::to_array<std::string_view>({"version",
                                                            "name",
                                                            "host_hash",
                                                            "numaid",
                                                            "affinity",
                                                            "arch",
                                                            "vendor",
                                                            "familyid",
                                                            "modelid",
                                                            "busid",
                                                            "class",
                                                            "device",
                                                            "subsystem_vendor",
                                                            "subsystem_device",
                                                            "link_speed",
                                                            "link_width",
                                                            "current_link_speed",
                                                            "current_link_width",
                                                            "dev",
                                                            "number",
                                                            "sm",
                                                            "gcn",
                                                            "rank",
                                                            "gdr",
                                                            "mlopart",
                                                            "unique_id",
                                                            "target",
                                                            "count",
                                                            "tclass",
                                                            "bw",
                                                            "speed",
                                                            "port",
                                                            "latency",
                                                            "guid",
                                                            "maxconn",
                                                            "coll",
                                                            "net",
                                                            "gin",
                                                            "rma",
                                                            "rail",
                                                            "plane",
                                                            "state",
                                                            "soc",
                                                            "ai_cores",
                                                            "vector_cores",
                                                            "simulated",
                                                            "kind",
                                                            "id",
                                                            "pattern",
                                                            "crossnic",
                                                            "nchannels",
                                                            "speedintra",
                                                            "speedinter",
                                                            "latencyinter",
                                                            "typeintra",
                                                            "typeinter",
                                                            "samechannels",
                                                            "keep"});
static_assert(kKeyNames.size() == static_cast<std::size_t>(Key::Unknown));

/// Attribute names are looked up once for every attribute read, so they get a hash table.
constexpr std::size_t kKeySlots = 256;
constexpr std::size_t firstSlot(std::string_view name) {
  return (name.size() * 37 + static_cast<std::size_t>(name.front()) * 11 +
          static_cast<std::size_t>(name.back())) %
         kKeySlots;
}
constexpr auto kKeyTable = [] {
  std::array<Key, kKeySlots> table{};
  table.fill(Key::Unknown);
  for (std::size_t key = 0; key < kKeyNames.size(); ++key) {
    auto slot = firstSlot(kKeyNames[key]);
    while (table[slot] != Key::Unknown) slot = (slot + 1) % kKeySlots;
    table[slot] = static_cast<Key>(key);
  }
  return table;
}();

std::vector<ElementRule> makeSchema() {
  using enum Presence;
  using enum AtRunTime;
  using Type = ValueType;
  const AttributeRule keep{Key::Keep, Type::Integer};
  const std::vector<AttributeRule> gpuLink{{Key::Target, Type::BusId, Conditional},
                                           {Key::Count, Type::Integer, Required},
                                           {Key::TClass, Type::PciClass, Required, Filled},
                                           keep};
  return {
      {Tag::System, "system", {}, {{Key::Version, Type::Integer, Required}, {Key::Name}, keep}},
      {Tag::Cpu,
       "cpu",
       {Tag::System},
       {{Key::HostHash, Type::Hex, Optional, Overwritten},
        {Key::NumaId, Type::Integer, Required},
        {Key::Affinity, Type::Mask, Optional, Filled},
        {Key::Arch, Type::Text, Required, Filled},
        {Key::Vendor, Type::Text, Conditional, Filled},
        {Key::FamilyId, Type::Integer, Conditional, Filled},
        {Key::ModelId, Type::Integer, Conditional, Filled},
        keep}},
      {Tag::Pci,
       "pci",
       {Tag::Cpu, Tag::Pci},
       {{Key::BusId, Type::BusId, Required},
        {Key::Class, Type::PciClass, Required, Overwritten},
        {Key::Vendor, Type::Integer, Optional, Filled},
        {Key::Device, Type::Integer, Optional, Filled},
        {Key::SubsystemVendor, Type::Integer, Optional, Filled},
        {Key::SubsystemDevice, Type::Integer, Optional, Filled},
        {Key::LinkSpeed, Type::LinkSpeed, Required, Filled},
        {Key::LinkWidth, Type::Integer, Required, Filled},
        {Key::CurrentLinkSpeed},
        {Key::CurrentLinkWidth},
        {Key::State},
        keep}},
      {Tag::Gpu,
       "gpu",
       {Tag::Pci, Tag::Seen},
       {{Key::Dev, Type::Integer, Required, Filled},
        {Key::Number, Type::Integer},
        {Key::Sm, Type::Integer, Required, Filled},
        {Key::Gcn, Type::Text, Conditional, Filled},
        {Key::Arch, Type::Integer, Conditional, Filled},
        {Key::Rank, Type::Integer, Optional, Overwritten},
        {Key::Gdr, Type::Integer, Required, Filled},
        {Key::MloPart, Type::Integer, Optional, Overwritten},
        {Key::UniqueId},
        keep}},
      {Tag::Nic, "nic", {Tag::Pci, Tag::Cpu, Tag::Seen}, {keep}},
      {Tag::Net,
       "net",
       {Tag::Nic},
       {{Key::Name},
        {Key::Dev, Type::Integer, Optional, Overwritten},
        {Key::Number, Type::Integer},
        {Key::Speed, Type::Integer, Optional, Filled},
        {Key::Port, Type::Integer, Optional, Filled},
        {Key::Latency, Type::Float, Optional, Filled},
        {Key::Guid, Type::Hex, Optional, Filled},
        {Key::MaxConn, Type::Integer, Optional, Filled},
        {Key::Gdr, Type::Integer, Optional, Filled},
        {Key::Coll, Type::Integer},
        {Key::Net, Type::Integer},
        {Key::Gin, Type::Integer},
        {Key::Rma, Type::Integer},
        {Key::Rail, Type::Integer},
        {Key::Plane, Type::Integer},
        {Key::State},
        keep}},
      {Tag::Nvlink, "nvlink", {Tag::Gpu}, gpuLink},
      {Tag::Xgmi, "xgmi", {Tag::Gpu}, gpuLink},
      {Tag::C2c,
       "c2c",
       {Tag::Gpu},
       {{Key::Bw, Type::Integer, Required}, {Key::Count, Type::Integer, Required}, keep}},
      {Tag::Pcilink, "pcilink", {Tag::Pci}, {{Key::Target, Type::BusId, Required}, keep}},
      {Tag::Npu,
       "npu",
       {Tag::Pci},
       {{Key::Dev, Type::Integer},
        {Key::Soc},
        {Key::AiCores, Type::Integer},
        {Key::VectorCores, Type::Integer},
        {Key::Simulated},
        keep}},
      {Tag::Hccs, "hccs", {Tag::Npu}, {{Key::Target, Type::BusId}, {Key::Kind}, keep}},
      {Tag::Seen, "seen", {Tag::Pci}, {}},
      {Tag::Graphs, "graphs", {}, {{Key::Version, Type::Integer, Required}, {Key::Name}}},
      {Tag::Graph,
       "graph",
       {Tag::Graphs},
       {{Key::Id, Type::Integer, Required},
        {Key::Pattern, Type::Integer, Required},
        {Key::CrossNic, Type::Integer, Required},
        {Key::NChannels, Type::Integer, Required},
        {Key::SpeedIntra, Type::Float, Required},
        {Key::SpeedInter, Type::Float, Required},
        {Key::LatencyInter, Type::Float},
        {Key::TypeIntra, Type::PathType, Required},
        {Key::TypeInter, Type::PathType, Required},
        {Key::SameChannels, Type::Integer, Required}}},
      {Tag::Channel, "channel", {Tag::Graph}, {}},
      {Tag::ChannelGpu, "gpu", {Tag::Channel}, {{Key::Dev, Type::Hex, Required}, {Key::Rank, Type::Integer}}},
      {Tag::ChannelNet, "net", {Tag::Channel}, {{Key::Dev, Type::Hex, Required}}},
      {Tag::Unknown, "", {}, {}},
  };
}

/// Kept out of line, so that the function below stays small enough to inline.
[[gnu::noinline]] std::vector<ElementRule> makeIndexedSchema() {
  auto rules = makeSchema();
  for (auto& rule : rules) {
    for (std::size_t i = 0; i < rule.attributes.size(); ++i)
      rule.places.at(static_cast<std::size_t>(rule.attributes[i].key)) = static_cast<std::uint8_t>(i + 1);
  }
  return rules;
}

const std::vector<ElementRule>& allElementRules() {
  static const auto kRules = makeIndexedSchema();
  return kRules;
}

}  // namespace

bool ElementRule::fitsIn(Tag parent) const {
  return std::find(parents.begin(), parents.end(), parent) != parents.end();
}

std::span<const ElementRule> schema() {
  return {allElementRules().data(), static_cast<std::size_t>(Tag::Unknown)};
}

const ElementRule& ruleFor(Tag tag) {
  return allElementRules()[static_cast<std::size_t>(tag)];
}

std::string_view nameOf(Tag tag) {
  return ruleFor(tag).name;
}

std::string_view nameOf(Key key) {
  return kKeyNames.at(static_cast<std::size_t>(key));
}

Tag tagNamed(std::string_view name, Tag parent) {
  if (parent == Tag::Channel && name == "gpu") return Tag::ChannelGpu;
  if (parent == Tag::Channel && name == "net") return Tag::ChannelNet;
  for (const auto& rule : schema()) {
    if (rule.name.size() == name.size() && rule.name[0] == name[0] && rule.name == name) return rule.tag;
  }
  return Tag::Unknown;
}

Key keyNamed(std::string_view name) {
  if (name.empty()) return Key::Unknown;
  for (auto slot = firstSlot(name);; slot = (slot + 1) % kKeySlots) {
    const auto key = kKeyTable[slot];
    if (key == Key::Unknown || kKeyNames[static_cast<std::size_t>(key)] == name) return key;
  }
}

}  // namespace topo
