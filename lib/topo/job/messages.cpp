#include "topo/job/messages.hpp"

#include <algorithm>
#include <array>

#include "topo/base/cpu_set.hpp"
#include "topo/base/text.hpp"
#include "topo/job/log_line.hpp"

namespace topo {
namespace {

/// What follows `NET/`. Without its last words a line would tell of a fault, so any tail that is not the
/// library's own makes it say nothing.
std::optional<Connection> parseNetConnection(std::string_view text, bool isSend) {
  text = trimmed(text.substr(0, text.find(" comm 0x")));
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const bool isSocket = isSocketNetwork(text.substr(0, slash));
  text.remove_prefix(slash + 1);
  const auto digits = std::min(text.find_first_not_of(kDigits), text.size());
  const auto device = parseInteger(text.substr(0, digits));
  text.remove_prefix(digits);
  if (const auto close = text.find(')'); text.starts_with('(') && close != std::string_view::npos)
    text.remove_prefix(close + 1);
  const bool isDirect = text.starts_with("/GDRDMA");
  if (!device || !(isDirect || isSocket || text.empty() || text == "/Shared")) return std::nullopt;
  return Connection{isSocket ? Connection::Way::Socket : Connection::Way::Rdma, isSend, isDirect, *device};
}

/// Older releases print a mask, whose words have two digits for each byte, and newer ones a list. Nothing
/// where it may be either.
std::optional<CpuSet> parseMaskOrList(std::string_view text) {
  const auto words = split(text, ",");
  if (words.empty()) return std::nullopt;
  const auto first = words.front();
  const bool isMask =
      first.size() % 2 == 0 && !contains(text, "-") &&
      std::all_of(words.begin() + 1, words.end(), [](std::string_view word) { return word.size() == 8; });
  const bool isList =
      text.find_first_not_of("0123456789,-") == std::string_view::npos &&
      std::ranges::none_of(words, [](std::string_view word) {
        return !contains(word, "-") && (word.size() > 4 || (word.size() > 1 && word[0] == '0'));
      });
  if (isMask == isList) return std::nullopt;
  return isMask ? CpuSet::fromMask(text) : CpuSet::fromList(text);
}

/// RCCL's name for its links is the only one that is not NCCL's.
PathType pathTypeIn(std::string_view name) {
  for (auto type = PathType::Loc; type != PathType::Dis;
       type = static_cast<PathType>(static_cast<int>(type) + 1)) {
    if (nameOf(type) == name) return type;
  }
  return PathType::Nvl;
}

}  // namespace

bool isSocketNetwork(std::string_view name) {
  return name == "Socket" || name == "FastSocket";
}

std::optional<Connection> parseConnection(std::string_view message) {
  constexpr std::string_view kVia = " via ";
  const auto via = message.find(kVia);
  if (via == std::string_view::npos) return std::nullopt;
  const auto way = message.substr(via + kVia.size());
  if (way.starts_with("P2P/")) return Connection{Connection::Way::P2p};
  if (way.starts_with("SHM") || way.starts_with("direct shared memory"))
    return Connection{Connection::Way::SharedMemory};
  return way.starts_with("NET/")
             ? parseNetConnection(way.substr(4), message.substr(0, via).ends_with("[send]"))
             : std::nullopt;
}

std::optional<Initialisation> parseInitialisation(std::string_view message) {
  const bool isComplete = contains(message, "- Init COMPLETE");
  if (!isComplete && !contains(message, "- Init START")) return std::nullopt;
  const auto rank = parseInteger(wordAfter(message, " rank "));
  const auto ranks = parseInteger(wordAfter(message, " nranks "));
  const auto address = parseInteger<std::uint64_t>(wordAfter(message, " busId "), 16);
  if (!rank || !ranks) return std::nullopt;
  return Initialisation{isComplete,
                        wordAfter(message, "comm "),
                        *rank,
                        *ranks,
                        address ? std::optional(BusId::fromNumber(*address)) : std::nullopt,
                        wordAfter(message, " commId ")};
}

std::optional<std::pair<GraphKind, AgreedGraph>> parseGraph(std::string_view message) {
  constexpr int kSimpleTree = 3;
  const auto pattern = parseInteger(wordAfter(message, "Pattern "));
  const auto channels = parseInteger<std::uint16_t>(wordAfter(message, "nChannels "));
  const auto speeds = split(wordAfter(message, contains(message, " bw ") ? " bw " : " speed "), "/");
  const auto types = split(wordAfter(message, " type "), "/");
  if (!(pattern >= 1 && pattern <= 5) || !contains(message, "sameChannels") || channels.value_or(0) == 0 ||
      speeds.size() != 2 || types.size() != 2)
    return std::nullopt;
  const auto intra = leadingNumber(speeds[0]);
  const auto inter = leadingNumber(speeds[1]);
  if (!(intra > 0 && inter > 0)) return std::nullopt;
  constexpr std::array kKinds{GraphKind::Tree, GraphKind::Tree, GraphKind::Tree, GraphKind::Ring,
                              GraphKind::Nvls};
  return std::pair(kKinds.at(*pattern - 1), AgreedGraph{.channels = *channels,
                                                        .speedIntra = *intra,
                                                        .speedInter = *inter,
                                                        .typeIntra = pathTypeIn(types[0]),
                                                        .typeInter = pathTypeIn(types[1]),
                                                        .isSimpleTree = pattern == kSimpleTree});
}

std::optional<RingResult> parseRingResult(std::string_view message) {
  const auto graph = parseGraph(message);
  if (!graph || graph->first != GraphKind::Ring) return std::nullopt;
  const auto& ring = graph->second;
  return RingResult{ring.channels, ring.speedIntra, ring.speedInter,
                    ring.typeInter == PathType::Phb || ring.typeInter == PathType::Sys};
}

std::optional<Affinity> parseAffinity(std::string_view message) {
  std::optional<CpuSet> cpus;
  bool isFar = false;
  if (message.starts_with("Setting affinity for GPU ")) {
    cpus = parseMaskOrList(trimmed(message.substr(message.rfind(' ') + 1)));
  } else if (contains(message, "Affinity for GPU ") && contains(message, "CPU affinity = ")) {
    const auto own = message.substr(message.find("CPU affinity = "));
    const auto lists = split(own, " =)");
    cpus = lists.size() > 2 ? CpuSet::fromList(lists[2]) : std::nullopt;
    // A GPU without a NUMA node has no CPUs of its own.
    isFar = contains(message, " is empty") &&
            isDigit((std::string(wordAfter(message, "GPU affinity = ")) + ' ').front());
  }
  if (!cpus || cpus->empty()) return std::nullopt;
  // The second thread of a core is numbered far from the first.
  constexpr unsigned kFewestCores = 8;
  const auto members = cpus->members();
  return Affinity{members.size() == 1 || (members.size() == 2 && members[1] - members[0] >= kFewestCores),
                  isFar};
}

std::optional<LoggedSetting> parseSetting(std::string_view message) {
  const auto name = message.substr(0, message.find(' '));
  message.remove_prefix(name.size());
  for (const std::string_view words : {" set by environment to ", " set to "}) {
    if (!message.starts_with(words)) continue;
    auto value = trimmed(message.substr(words.size()));
    if (value.ends_with('.') && parseInteger<std::int64_t>(value.substr(0, value.size() - 1)))
      value.remove_suffix(1);
    return LoggedSetting{name, value};
  }
  return std::nullopt;
}

std::vector<std::string> parseDeviceList(std::string_view list) {
  std::vector<std::string> names;
  bool isMerging = false;
  for (const auto entry : split(list.substr(0, list.find(';')), "[")) {
    const auto close = entry.find(']');
    if (close == std::string_view::npos || !parseInteger(entry.substr(0, close))) continue;
    const auto text = trimmed(entry.substr(close + 1));
    if (!isMerging) names.emplace_back();
    if (text.starts_with("={")) {
      isMerging = true;
      continue;
    }
    names.back().append(names.back().empty() ? "" : "+").append(text.substr(0, text.find_first_of(": ")));
    isMerging = isMerging && !contains(text, "}");
  }
  return names;
}

std::string_view ownAddressIn(std::string_view message) {
  if (!message.ends_with("<0>") || !contains(message, "Using")) return "";
  const auto word = message.substr(message.rfind(' ') + 1);
  const auto address = word.substr(word.find(':') + 1);
  return address.substr(0, address.find('<'));
}

bool isReturnOfError(std::string_view message) {
  const auto place = message.substr(0, message.find(' '));
  const auto colon = place.rfind(':');
  return colon != std::string_view::npos && parseInteger(place.substr(colon + 1)) &&
         parseInteger(wordAfter(message, " -> ")) > 0;
}

std::optional<Sign> signIn(std::string_view message) {
  struct Phrase {
    std::string_view start;
    std::string_view part;
    Sign sign;
  };
  static constexpr auto kPhrases = std::to_array<Phrase>({
      {"NET/IB", "No device found", Sign::NoRdmaDevice},
      {"Failed to open libibverbs", "", Sign::NoVerbsLibrary},
      // From 2.30 each name that is tried gets a line, and this one is the last.
      {"Count not open libibverbs.so.1", "", Sign::NoVerbsLibrary},
      {"Could not open libibverbs.so.1", "", Sign::NoVerbsLibrary},
      {"NET/OFI Selected ", "rovider is tcp", Sign::PluginOverTcp},
      {"NET/OFI Selected ", "rovider is sockets", Sign::PluginOverTcp},
      {"NET/Plugin", "No plugin found", Sign::NoPlugin},
      {"NET/Plugin", "Could not find", Sign::NoPlugin},
      {"NET/", "GPU Direct RDMA Disabled for HCA", Sign::GpuDirectUnsupported},
      {"Could not open XML topology file", "", Sign::FileNotOpened},
      {"Loading topology file", "", Sign::FileLoaded},
      {"Mismatched NCCL version detected", "", Sign::VersionMismatch},
      {"Cannot initialize CollNet", "", Sign::CollNetFailed},
      {"NET/IB", "SHARP coll init error", Sign::SharpFailed},
      {"P2P not supported", "", Sign::P2pUnsupported},
      {"NVLS multicast support is available", "", Sign::NvlsAvailable},
      {"NVLS multicast support is not available", "", Sign::NvlsUnavailable},
      {"Failed to bind NVLink SHARP", "Proceeding without NVLS", Sign::NvlsGivenUp},
      {"Found matching Rome model", "", Sign::BuiltInModel},
  });
  for (const auto& [start, part, sign] : kPhrases) {
    if (message.starts_with(start) && contains(message, part)) return sign;
  }
  return std::nullopt;
}

}  // namespace topo
