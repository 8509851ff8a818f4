#include "topo/loader/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"
#include "topo/loader/choice_lists.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/release.hpp"

namespace topo {
namespace {

/// Reads a value into the release's settings, and says what is wrong with it, if anything.
using Reader = std::optional<std::string> (*)(std::string_view value, Release& release);

struct Variable {
  std::string_view name;
  Reader read;
};

std::optional<std::string> complaintAboutNumber(std::string_view value, int read) {
  if (parseDecimalOrHex(trimmed(value)) == read) return std::nullopt;
  return fmt::format("reads it as {}", read);
}

/// Any number but 0 is on.
template <auto kFlag>
std::optional<std::string> readFlag(std::string_view value, Release& release) {
  release.settings.*kFlag = readInteger(value) != 0;
  return complaintAboutNumber(value, readInteger(value));
}

/// Only 1 is on.
template <bool Settings::*kFlag>
std::optional<std::string> readSwitch(std::string_view value, Release& release) {
  const int read = readInteger(value);
  release.settings.*kFlag = read == 1;
  return read == 0 || read == 1 ? complaintAboutNumber(value, read) : "ignores it: only 1 counts";
}

template <auto kLevel>
std::optional<std::string> readLevel(std::string_view value, Release& release) {
  std::vector<std::string_view> names;
  for (const auto type : pathTypesOf(release)) {
    names.push_back(nameOf(type, release));
    if (value != names.back()) continue;
    release.settings.*kLevel = type;
    return std::nullopt;
  }
  if (!isDigit(value.front())) return fmt::format("ignores it: the levels are {}", fmt::join(names, ", "));
  constexpr std::array kNumbered{PathType::Loc, PathType::Pix, PathType::Pxb, PathType::Phb, PathType::Sys};
  const int number = readInteger(value);
  release.settings.*kLevel = kNumbered.at(std::min<std::size_t>(number, kNumbered.size() - 1));
  return complaintAboutNumber(value, number);
}

template <auto kList>
std::optional<std::string> readPortList(std::string_view value, Release& release) {
  (release.settings.*kList).emplace(value, NicSelection::Reader::Library);
  if (value.find_first_of(" \t\r\"'") == std::string_view::npos) return std::nullopt;
  return "takes its spaces, quotes or carriage return for part of a name, which then matches no adapter";
}

/// Any other name is that of a plugin.
std::optional<std::string> readNetwork(std::string_view value, Release& release) {
  release.settings.namesSockets = lowerCase(value) == "socket";
  release.settings.disablesRdma = release.settings.disablesRdma || release.settings.namesSockets;
  return std::nullopt;
}

/// Turning it off does not undo NCCL_NET=Socket.
std::optional<std::string> readRdmaDisabled(std::string_view value, Release& release) {
  auto complaint = readFlag<&Settings::disablesRdma>(value, release);
  release.settings.disablesRdma = release.settings.disablesRdma || release.settings.namesSockets;
  return complaint;
}

template <std::optional<int> Settings::*kCount>
std::optional<std::string> readCount(std::string_view value, Release& release) {
  release.settings.*kCount = readInteger(value);
  return complaintAboutNumber(value, readInteger(value));
}

/// Any value is on.
template <bool Settings::*kFlag>
std::optional<std::string> readPresence(std::string_view /*value*/, Release& release) {
  release.settings.*kFlag = true;
  return std::nullopt;
}

std::optional<std::string> readCrossNic(std::string_view value, Release& release) {
  using enum Settings::CrossNic;
  const int read = readInteger(value);
  release.settings.crossNic = read == 0 ? Never : read == 1 ? Always : IfFaster;
  return complaintAboutNumber(value, read);
}

std::optional<std::string> readMergeLevel(std::string_view value, Release& release) {
  using enum Settings::MergeLevel;
  release.settings.mergeLevel = value == "LOC" ? None : value == "PORT" ? Port : Wider;
  return std::nullopt;
}

template <auto kChoices>
std::optional<std::string> readChoices(std::string_view value, Release& release) {
  auto& choices = release.settings.*kChoices;
  if (!release.tuning.isKnown()) {
    const auto list = lowerCase(value);
    const bool namesPlannedWay = contains(list, "ring") || contains(list, "simple");
    if (!list.empty() && namesPlannedWay == list.starts_with('^')) release.settings.forbidsPlannedWay = true;
    return std::nullopt;
  }
  const auto unknown = readChoiceLists(value, release.tuning, choices);
  if (!unknown) return std::nullopt;
  if (!release.tuning.readsListsStrictly) return fmt::format("ignores \"{}\"", *unknown);
  release.settings.namesUnknownChoice = true;
  return fmt::format("stops the job, since it does not know \"{}\"", *unknown);
}

constexpr auto kVariables = std::to_array<Variable>({
    {"NCCL_P2P_LEVEL", readLevel<&Settings::p2pLevel>},
    {"NCCL_P2P_DISABLE", readSwitch<&Settings::disablesP2p>},
    {"NCCL_NET_GDR_LEVEL", readLevel<&Settings::gpuDirectLevel>},
    {"NCCL_NET_GDR_READ", readFlag<&Settings::readsByGpuDirect>},
    {"NCCL_PXN_DISABLE", readFlag<&Settings::disablesPxn>},
    {"NCCL_NET_DISABLE_INTRA", readSwitch<&Settings::disablesNetWithinHost>},
    {"NCCL_NVB_DISABLE", readFlag<&Settings::disablesNvb>},
    {"NCCL_IB_DISABLE", readRdmaDisabled},
    {"NCCL_IB_HCA", readPortList<&Settings::rdmaPorts>},
    {"NCCL_SOCKET_IFNAME", readPortList<&Settings::socketInterfaces>},
    {"NCCL_IB_GID_INDEX", readCount<&Settings::gidIndex>},
    {"NCCL_IB_MERGE_VFS", readFlag<&Settings::mergesVirtualFunctions>},
    {"NCCL_IB_MERGE_NICS", readFlag<&Settings::mergesPorts>},
    {"NCCL_NET", readNetwork},
    {"NCCL_CROSS_NIC", readCrossNic},
    {"NCCL_NET_MERGE_LEVEL", readMergeLevel},
    {"NCCL_NVLS_ENABLE", readFlag<&Settings::enablesNvls>},
    {"NCCL_MAX_NCHANNELS", readCount<&Settings::mostChannels>},
    {"NCCL_MIN_NCHANNELS", readCount<&Settings::leastChannels>},
    {"NCCL_MAX_CTAS", readCount<&Settings::mostBlocks>},
    {"NCCL_MIN_CTAS", readCount<&Settings::leastBlocks>},
    {"NCCL_ALGO", readChoices<&Settings::algorithms>},
    {"NCCL_PROTO", readChoices<&Settings::protocols>},
    {"NCCL_LL128_C2C", readFlag<&Settings::allowsLl128ThroughC2c>},
    {"NCCL_NET_OVERHEAD", readCount<&Settings::netOverhead>},
    {"NCCL_MNNVL_ENABLE", readFlag<&Settings::enablesNvlinkBetweenHosts>},
    {"RCCL_DISABLE_RAIL_TREES", readFlag<&Settings::disablesRailTrees>},
    {"NCCL_NETDEVS_POLICY", readPresence<&Settings::hasNetPolicy>},
    {"NCCL_RINGS", readPresence<&Settings::namesOwnChannels>},
    {"RCCL_TREES", readPresence<&Settings::namesOwnChannels>},
    {"RCCL_MODEL_MATCHING_DISABLE", readFlag<&Settings::disablesModels>},
    {"RCCL_ENABLE_INTRANET", readSwitch<&Settings::keepsNetsWithinHost>},
});

const Variable* variableNamed(std::string_view name) {
  const auto* found = std::ranges::find(kVariables, name, &Variable::name);
  return found != kVariables.end() ? found : nullptr;
}

/// The variable that a name which is none of the table's seems to be meant for.
std::optional<std::string_view> variableMeantBy(std::string_view name) {
  const auto words = split(withoutUtf8Mark(name), " \t\r:");
  if (words.empty() || words.front().starts_with('#')) return std::nullopt;
  for (const auto word : words) {
    if (word != name && (word.starts_with("NCCL_") || word.starts_with("RCCL_"))) return word;
  }
  // The libraries have hundreds of variables with names alike, so only the slightest slip is taken for one.
  for (const auto& variable : kVariables) {
    const auto at = name.find(variable.name);
    const bool isPadded = at != std::string_view::npos && trimmed(name).ends_with(variable.name);
    if (isPadded || editDistance(lowerCase(name), lowerCase(variable.name)) <= 1) return variable.name;
  }
  return std::nullopt;
}

bool isReadByTopo(std::string_view name) {
  return variableNamed(name) != nullptr || name == "NCCL_TOPO_FILE" || name == "NCCL_GRAPH_FILE";
}

std::string knownPartOf(std::string_view line) {
  // The libraries take what follows a carriage return or a # for part of the value, so the sign itself stays.
  if (line.starts_with('#'))
    line.remove_prefix(std::min({line.find("\rNCCL_"), line.find("\rRCCL_"), line.size()}));
  const auto equals = line.find('=');
  const auto name = line.substr(0, equals);
  if (equals != std::string_view::npos && isReadByTopo(name)) {
    const auto sign = line.find_first_of("#\r", equals);
    return std::string(sign == std::string_view::npos ? line : line.substr(0, sign + 1));
  }
  const auto meant = isReadByTopo(trimmed(name)) ? trimmed(name) : variableMeantBy(name).value_or("");
  if (!isReadByTopo(meant)) return "";
  const auto at = name.find(meant);
  const auto slip = at == std::string_view::npos || trimmed(name).ends_with(meant)
                        ? name
                        : name.substr(0, at + meant.size() + 1);
  return std::string(slip) + (slip.size() == equals ? "=" : "");
}

}  // namespace

std::optional<Settings::ChannelCap> Settings::channelCap() const {
  if (mostBlocks > 0 && (!mostChannels || mostBlocks < mostChannels))
    return ChannelCap{"NCCL_MAX_CTAS", *mostBlocks};
  if (mostChannels) return ChannelCap{"NCCL_MAX_NCHANNELS", std::max(*mostChannels, 1)};
  return std::nullopt;
}

std::string onlyKnownSettings(std::string_view text) {
  std::string kept;
  while (!text.empty()) kept += knownPartOf(takeUpTo(text, '\n')) + '\n';
  return kept;
}

std::vector<std::string_view> settingNames() {
  std::vector<std::string_view> names;
  names.reserve(kVariables.size());
  for (const auto& variable : kVariables) names.push_back(variable.name);
  return names;
}

std::optional<std::string> applySetting(const Setting& setting, Release& release) {
  if (!setting.isAssignment) {
    const auto line = trimmed(withoutUtf8Mark(setting.name));
    if (line.starts_with('#') || !(contains(line, "NCCL_") || contains(line, "RCCL_"))) return std::nullopt;
    return fmt::format("\"{}\" from {} sets nothing: {} looks for NAME=VALUE", setting.name, setting.origin,
                       release.title);
  }
  const auto* variable = variableNamed(setting.name);
  if (variable == nullptr) {
    const auto meant = variableMeantBy(setting.name);
    if (!meant) return std::nullopt;
    return fmt::format("\"{}\" from {} sets nothing: {} looks for exactly {}", setting.name, setting.origin,
                       release.title, *meant);
  }
  // An empty value is as good as none.
  const auto complaint = setting.value.empty() ? std::nullopt : variable->read(setting.value, release);
  if (!complaint) return std::nullopt;
  return fmt::format("{} from {} is \"{}\", and {} {}", setting.name, setting.origin, setting.value,
                     release.title, *complaint);
}

}  // namespace topo
