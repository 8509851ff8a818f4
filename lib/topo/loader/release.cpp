#include "topo/loader/release.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/sysfs/processors.hpp"

namespace topo {
namespace {

/// What a release changed. A release is every change of its library up to its version.
struct Change {
  std::string_view libraries;  ///< separated by spaces
  Version since;
  void (*apply)(Release&);
};

void addKernelSpellings(Release& r) {
  r.linkSpeeds.insert(r.linkSpeeds.end(), {{"5.0 GT/s PCIe", 2},
                                           {"8.0 GT/s PCIe", 3},
                                           {"16.0 GT/s PCIe", 4},
                                           {"32.0 GT/s PCIe", 5},
                                           {"64.0 GT/s PCIe", 6}});
}

void addNewerIntelRates(Release& r) {
  r.cpuRates.insert(r.cpuRates.begin(), {{{CpuMake::Intel, 6, 207}, 40}, {{CpuMake::Intel, 6, 143}, 22}});
}

/// What all the libraries have from their common ancestor.
void startLibrary(Release& r) {
  using enum CpuMake;
  r.linkSpeeds = {{"2.5 GT/s", 1}, {"5 GT/s", 2}, {"8 GT/s", 3}, {"16 GT/s", 4}};
  r.classes = {{"0x03", ClassRole::Gpu},
               {"0x02", ClassRole::Nic},
               {"0x068000", ClassRole::GpuSwitch},
               {"0x068001", ClassRole::Cpu}};
  r.cpuSpellings = {{"x86_64", "GenuineIntel", Intel},
                    {"x86_64", "AuthenticAMD", Amd},
                    {"x86_64", "CentaurHauls", Zhaoxin},
                    {"x86_64", "  Shanghai  ", Zhaoxin},
                    {"x86_64", "", UnknownX86},
                    {"arm64", "", Arm},
                    {"ppc64", "", Power}};
  r.cpuRates = {{{Intel, 6, 85}, 10}, {{Intel}, 6}, {{Amd}, 16},  {{Zhaoxin, 7, 91, 91}, 9},
                {{Zhaoxin}, 6},       {{Arm}, 6},   {{Power}, 32}};
}

void startAmdLibrary(Release& r) {
  r.fileVersion = 2;
  r.gpuVendor = kAmdVendor;
  r.gpuLink = Tag::Xgmi;
  r.settingsFiles = {.name = "rccl", .keepsCarriageReturns = true};
  r.dropsSlowerPorts = true;
  r.search = rcclSearchRules();
  r.gpuPathName = "XGMI";
  r.unbuiltGpuMessage = "Add XGMI error : could not find GPU";
  r.classes.push_back({"0x120000", ClassRole::Gpu});
  r.romeClass = {{CpuMake::Amd, 175}, {CpuMake::Amd, 143, 49}};
  r.readsGcn = r.addsMissingGpuLinks = r.policy.p2pCrossesCpus = r.tunesForAmdCpus = true;
  r.xgmiRates = {{"gfx90a", 36}, {"gfx94", 48}, {"", 24}};
  r.nodeOfUnplacedDevices = 0;
  r.trimsNets = r.gpuChildOverridesClass = true;
  addKernelSpellings(r);
  r.linkSpeeds.push_back({"32 GT/s", 5});
}

// clang-format off
constexpr auto kChanges = std::to_array<Change>({
    {"nccl", {}, [](Release& r) {
       r.gpuVendor = kNvidiaVendor;
       r.gpuPathName = "NVL";
       r.unbuiltGpuMessage = "Add NVLink error : could not find DEV for GPU";
       r.nvlinkRates = {{87, 20}, {86, 12}, {70, 20}, {60, 18}, {INT32_MIN, 20}};
       r.gpusRelay = r.widthNeedsPort = r.writesEmptyAffinity = true;
       r.leastSmWithLinks = 60;
       r.search = ncclSearchRules();
       r.settings.gpuDirectLevel = PathType::Pxb;
       r.policy = {.home = PolicyRules::Home::FewestHops, .p2pCrossesCpus = true,
                   .worstPathOfRelay = PathType::Pxb, .bestPathRelayed = PathType::P2c};
     }},
    {"nccl", {2, 11}, addKernelSpellings},
    {"nccl", {2, 12}, [](Release& r) {
       r.settings.disablesPxn = false;
       r.policy.prefersFasterNets = true;
       r.policy.share = PolicyRules::Share::Dev;
     }},
    {"nccl", {2, 12, 12}, [](Release& r) { r.linkSpeeds.push_back({"32 GT/s", 5}); }},
    {"nccl", {2, 19}, [](Release& r) { r.readsC2c = true; }},
    {"nccl", {2, 20}, [](Release& r) {
       r.newestFlattenedSwitch = 5;
       r.nvlinkRates.insert(r.nvlinkRates.begin(), {90, 20.6});
       r.search.fusion.kind = PortFusion::Kind::Pairs;
     }},
    {"nccl", {2, 21}, [](Release& r) {
       r.mostChildren = 128;
       r.mostElements = 255;
       r.mostGraphElements = 4095;
       r.checksChildren = r.readsHostHash = r.overwritesHostHash = r.graphDevIsHex = true;
       r.hashesListedCpus = false;
     }},
    // From 2.22 to 2.28, RCCL has the changes of the NCCL release with the same number.
    {"nccl rccl", {2, 22}, [](Release& r) { r.readsPciLink = r.detectsPerRank = true; r.trimsGpus = false; }},
    {"nccl rccl", {2, 23}, [](Release& r) { r.settingsFiles.heedsConfFile = true; }},
    {"nccl", {2, 22}, [](Release& r) {
       r.search.fusion.kind = PortFusion::Kind::PairsIfUniform;
       r.search.heads = SearchRules::Heads::NewOwnerLeaking;
     }},
    {"nccl", {2, 23}, [](Release& r) {
       r.seesPeerMemoryModule = true;
       r.policy.p2pCrossesCpus = r.search.treesAlternate = r.search.crossesSimpleTrees = false;
       r.search.forcedCrossing = Crossing::Any;
       r.search.heads = SearchRules::Heads::NewOwner;
     }},
    {"nccl rccl", {2, 24}, [](Release& r) { r.mergesNicFunctions = r.joinsPortsByName = false; }},
    {"rccl", {2, 24}, [](Release& r) { r.search.fusion.kind = PortFusion::Kind::InPlace; }},
    {"nccl", {2, 24}, [](Release& r) {
       r.search.fusion = {.kind = PortFusion::Kind::MovingFunctions, .fusesWithinFunction = false, .movesOntoCpu = true, .mostPorts = 4};
     }},
    {"nccl", {2, 25}, [](Release& r) {
       r.nvlinkRates.insert(r.nvlinkRates.begin(), {100, 40});
       setBlackwellSpeeds(r.search, {90, 80, 70, 60, 50, 40, 30, 24, 20, 19}, {48, 45});
       r.search.mostChannels = 32;
       r.search.startsAtBestTypes = true;
       r.search.leastSmStoppingAtWorstType = 0;
     }},
    {"nccl", {2, 26}, [](Release& r) { r.search.needsTwoRingsForTwoIslands = true; }},
    {"nccl rccl", {2, 26}, [](Release& r) { r.hasC2cPath = true; addNewerIntelRates(r); }},
    {"nccl rccl", {2, 27}, [](Release& r) {
       r.longestValue = 253;
       r.singleQuotes = r.checksValueLength = r.hasP2cPath = r.trimsNets = r.hashesListedCpus = true;
     }},
    {"rccl", {2, 27}, [](Release& r) {
       r.policy.p2cNets = PolicyRules::P2cNets::NearestOfHome;
       r.policy.detourMayBeP2c = true;
     }},
    {"nccl", {2, 27}, [](Release& r) {
       r.usesDataDirect = r.policy.judgesP2cAsC2c = r.policy.ranksP2cAfterPxn = true;
       r.policy.p2cNets = PolicyRules::P2cNets::AllThroughCpu;
       r.search.fusion.fusesWithinFunction = true;
       r.search.starts = SearchRules::Starts::Nearest;
       setBlackwellSpeeds(r.search, {90, 80, 70, 60, 50, 40, 30, 24, 20, 19, 18}, {47.9, 45});
     }},
    {"nccl", {2, 27, 5}, [](Release& r) {
       r.nvlinkRates.front().rate = 40.1;
       r.policy.ranksP2cAfterPxn = r.search.alwaysTriesRepeat = false;
       r.policy.detourMayBeP2c = true;
       r.policy.p2cNets = PolicyRules::P2cNets::AllOfHome;
       r.search.starts = SearchRules::Starts::OwnerThenNearest;
       setBlackwellSpeeds(r.search, r.search.ladders.front().withinHost, {48, 45.1});
     }},
    {"nccl", {2, 27, 6}, [](Release& r) {
       r.policy.bestPathRelayed = PathType::Phb;
       setBlackwellSpeeds(r.search, r.search.ladders.front().withinHost, {96, 48, 45.1});
     }},
    {"nccl", {2, 28}, [](Release& r) {
       r.policy.worstPathOfRelay = PathType::P2c;
       r.search.fusion.movesOntoCpu = false;
     }},
    {"nccl", {2, 28, 7}, [](Release& r) {
       r.search.alwaysDropsNetsWithinHost = false;
       r.search.leastGpusForNvls = 2;
     }},
    {"nccl", {2, 29}, [](Release& r) {
       r.settings.gpuDirectLevel = PathType::P2c;
       r.policy.judgesP2cAsC2c = r.search.fallsBackToNetZero = false;
       r.policy.p2cNets = PolicyRules::P2cNets::NearestOfHome;
       r.search.leastSmStoppingAtWorstType = 90;
       setBlackwellSpeeds(r.search, {90, 80, 70, 60, 50, 45, 40, 30, 24, 20, 19, 18}, {96, 48, 45.1});
     }},
    {"nccl", {2, 29, 7}, [](Release& r) {
       r.mostChildren = 640;
       r.mostGraphElements = 65535;
       r.readsNetFlags = true;
       setBlackwellSpeeds(r.search, r.search.ladders.front().withinHost, {96, 80, 48, 45.1});
     }},
    {"nccl", {2, 30}, [](Release& r) {
       r.graphRankOverridesDev = r.settingsFiles.takesHomeVariable = r.policy.pxnNeedsGpuDirect = true;
       r.search.forgetsOtherGroups = r.search.measuresWidestAfterPolicy = false;
       r.search.countsCardAsHop = r.search.heedsRailsAndPlanes = true;
       r.search.fusion.mostPorts = 8;
       setBlackwellSpeeds(r.search, r.search.ladders.front().withinHost, {96, 86, 80, 48, 45.1});
     }},
    {"nccl", {2, 30, 5}, [](Release& r) {
       r.pathChoice = PathChoice::BestType;
       r.policy.home = PolicyRules::Home::Nearest;
       r.policy.share = PolicyRules::Share::DevAmongRivals;
     }},
    {"nccl", {2, 30, 7}, [](Release& r) {
       r.reservesGpuFunctionBits = r.needsCpu = r.buildsGpuUnderDeviceClasses = true;
       r.mostGpuPartition = 1;
       r.search.wasRecorded = true;
     }},
    {"nccl", {2, 31}, [](Release& r) {
       r.numbersFamiliesAsLinux = true;
       r.search.wasRecorded = false;
       r.cpuRates.insert(r.cpuRates.begin(), {{{CpuMake::Amd, 26}, 32}, {{CpuMake::Amd, 191}, 32}, {{CpuMake::Amd, 25}, 24},
                                              {{CpuMake::Amd, 175}, 24}, {{CpuMake::Intel, 6, 173, 175}, 40}});
     }},

    {"rccl", {}, [](Release& r) {
       startAmdLibrary(r);
       r.gcnIsNumber = r.crashesOnUnknownGpuChild = r.devFollowsBusOrder = true;
     }},
    {"rccl", {2, 18}, [](Release& r) { r.gcnIsNumber = false; }},
    {"rccl", {2, 20}, [](Release& r) { r.newestFlattenedSwitch = 5; }},
    {"rccl", {2, 21}, [](Release& r) {
       r.mostChildren = 512;
       r.mostElements = r.mostGraphElements = 8191;
       r.mostNodesOfAKind = 64;
       r.mostLinksOfANode = 128;
       r.checksChildren = r.smIsComputeUnits = r.readsHostHash = r.graphDevIsHex = true;
       r.isolatesUnknownNumaNode = r.crashesOnGpuWithNic = r.crashesOnCpuLinkBelowSwitch = r.joinsPortsByName = true;
       r.linksGpusOfLaterHosts = false;
     }},
    {"rccl", {2, 21, 5}, [](Release& r) { r.search.wasRecorded = true; }},
    // RCCL's own changes came some time after 2.21.5; in which releases is not known.
    {"rccl", {2, 22}, [](Release& r) {
       r.overwritesHostHash = true;
       r.addsMissingGpuLinks = r.search.wasRecorded = false;
       r.xgmiRates = {{"gfx90a", 36}, {"gfx942", 48}, {"gfx95", 48}, {"", 24}};
     }},
});
// clang-format on

/// A library, or a fork of one. A fork is a release of its parent with what `diverge` changes.
struct Library {
  std::string_view name;
  std::string_view title;
  std::string_view newest;      ///< what its bare name stands for; empty if it has no known version
  std::string_view latest;      ///< the last of which anything is known
  std::string_view narrower{};  ///< the last releases before its grammar or limits grew, newest first
  std::string_view parent{};
  Version forkedAt{};
  void (*diverge)(Release&) = nullptr;
};

constexpr auto kLibraries = std::to_array<Library>({
    {"nccl", "NCCL", "2.30.7", "2.32", "2.28 2.26 2.20"},
    {"rccl", "RCCL", "2.21.5", "2.28.3", "2.20"},
    {"sccl",
     "SCCL",
     "",
     "",
     "",
     "rccl",
     {2, 18},
     [](Release& r) { r.crashesOnUnknownGpuChild = r.devFollowsBusOrder = false; }},
});

/// The RCCL that each release of ROCm comes with.
constexpr auto kRocmReleases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"5.7", "2.17"},
    {"6.0", "2.18"},
    {"6.2", "2.20"},
    {"6.3", "2.21.5"},
    {"6.4", "2.22.3"},
    {"7.0", "2.26.6"},
    {"7.1", "2.27.7"},
    {"7.2", "2.27.7"},
    {"7.11", "2.28.3"},
    {"7.12", "2.28.3"},
});

Release releaseOfRocm(std::string_view number) {
  const auto series = number.substr(0, number.find('.', number.find('.') + 1));
  const bool hasSoundPatch = series == number || parseInteger<unsigned>(number.substr(series.size() + 1));
  std::vector<std::string_view> known;
  for (const auto& [rocm, rccl] : kRocmReleases) {
    if (rocm == series && hasSoundPatch) return releaseNamed(fmt::format("rccl-{}", rccl));
    known.push_back(rocm);
  }
  throw Error(
      "which RCCL comes with ROCm \"{}\" is not known; name one of rocm-{}, or the RCCL release itself",
      number, fmt::join(known, ", "));
}

std::optional<Version> parseVersion(std::string_view text) {
  const auto parts = split(text, ".");
  if (parts.size() < 2 || parts.size() > 3 || text.ends_with('.')) return std::nullopt;
  const auto first = parseInteger<std::uint16_t>(parts[0]);
  const auto second = parseInteger<std::uint16_t>(parts[1]);
  const auto patch = parts.size() == 3 ? parseInteger<std::uint16_t>(parts[2]) : std::uint16_t{UINT16_MAX};
  if (first != 2 || !second || !patch) return std::nullopt;
  return Version{*first, *second, *patch};
}

void applyChanges(std::string_view library, Version version, Release& release) {
  std::vector<const Change*> changes;
  for (const auto& change : kChanges) {
    if (!library.empty() && contains(change.libraries, library) && change.since <= version)
      changes.push_back(&change);
  }
  std::ranges::stable_sort(changes, {}, &Change::since);
  for (const auto* change : changes) change->apply(release);
}

Release makeRelease(const Library& library, std::string_view number) {
  Release release;
  release.library = library.name;
  release.name = fmt::format("{}{}{}", library.name, number.empty() ? "" : "-", number);
  release.title = fmt::format("{}{}{}", library.title, number.empty() ? "" : " ", number);
  startLibrary(release);
  applyChanges(library.parent, library.forkedAt, release);
  if (library.diverge != nullptr) library.diverge(release);
  applyChanges(library.name, parseVersion(number).value_or(Version{}), release);
  return release;
}

std::size_t placeOfLibrary(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(kLibraries, name, &Library::name) - kLibraries.begin());
}

}  // namespace

bool Release::reads(Tag tag) const {
  switch (tag) {
    case Tag::Nvlink:
    case Tag::Xgmi: return tag == gpuLink;
    case Tag::C2c: return readsC2c;
    case Tag::Pcilink: return readsPciLink;
    case Tag::Npu:
    case Tag::Hccs:
    case Tag::Seen:
    case Tag::Unknown: return false;
    default: return true;
  }
}

Release releaseNamed(std::string_view name) {
  const auto dash = name.find('-');
  const auto libraryName = lowerCase(name.substr(0, dash));
  if (libraryName == "rocm")
    return releaseOfRocm(dash == std::string_view::npos ? "" : name.substr(dash + 1));
  std::vector<std::string_view> names;
  for (const auto& library : kLibraries) {
    names.push_back(library.name);
    if (library.name != libraryName) continue;
    if (dash == std::string_view::npos) return newestRelease(library.name);
    // A package's version goes on with -1, and the library's banner with +cuda12.4.
    const auto version = name.substr(dash + 1, name.find_first_of("-+", dash + 1) - dash - 1);
    if (parseVersion(version)) return makeRelease(library, version);
  }
  throw BadValue(
      name, "unknown library \"{}\"; name one of {}, or a release such as nccl-2.26, rccl-2.21.5 or rocm-7.0",
      name, fmt::join(names, ", "));
}

const std::vector<Release>& newestReleases() {
  static const auto kNewest = [] {
    std::vector<Release> releases;
    releases.reserve(kLibraries.size());
    for (const auto& library : kLibraries) releases.push_back(makeRelease(library, library.newest));
    return releases;
  }();
  return kNewest;
}

const Release& newestRelease(std::string_view library) {
  return newestReleases().at(placeOfLibrary(library));
}

const Release& latestRelease(std::string_view library) {
  static const auto kLatest = [] {
    std::vector<Release> releases;
    releases.reserve(kLibraries.size());
    for (const auto& each : kLibraries) releases.push_back(makeRelease(each, each.latest));
    return releases;
  }();
  return kLatest.at(placeOfLibrary(library));
}

const Release* releaseForGpusOf(std::uint32_t vendor) {
  const auto found = std::ranges::find(newestReleases(), vendor, &Release::gpuVendor);
  return found == newestReleases().end() ? nullptr : &*found;
}

const Release& releaseOfFile(std::string_view version) {
  const auto number = leadingNumber(trimmed(version));
  for (const auto& release : newestReleases()) {
    if (number == release.fileVersion) return release;
  }
  return newestReleases().front();
}

const std::vector<Release>& olderReleases(std::string_view library) {
  static const auto kOlder = [] {
    std::array<std::vector<Release>, kLibraries.size()> older;
    for (std::size_t i = 0; i < kLibraries.size(); ++i) {
      for (const auto number : split(kLibraries[i].narrower, " "))
        older[i].push_back(makeRelease(kLibraries[i], number));
    }
    return older;
  }();
  return kOlder.at(placeOfLibrary(library));
}

int familyIdFor(const Release& release, int linuxFamily) {
  return release.numbersFamiliesAsLinux ? linuxFamily : libraryFamily(linuxFamily);
}

}  // namespace topo
