#include "topo/loader/release.hpp"

#include <array>

#include "topo/base/error.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// What a release changed. A release is every change of its library up to its version.
struct Change {
  Library library;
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
  r.intelRates = {{207, 40}, {143, 22}, {85, 10}, {0, 6}};
}

void startAmdLibrary(Release& r) {
  r.fileVersion = 2;
  r.gpuVendor = kAmdVendor;
  r.gpuLink = Tag::Xgmi;
  r.configName = "rccl";
  r.gpuLinkTitle = r.gpuPathName = "XGMI";
  r.readsGcn = r.acceleratorClassIsGpu = r.addsMissingGpuLinks = r.p2pCrossesCpus = r.tunesForAmdCpus = true;
  r.xgmiRates = {{"gfx90a", 36}, {"gfx94", 48}, {"", 24}};
  r.nodeOfUnplacedDevices = 0;
  r.trimsNets = r.gpuChildOverridesClass = true;
  addKernelSpellings(r);
  r.linkSpeeds.push_back({"32 GT/s", 5});
}

// clang-format off
constexpr auto kChanges = std::to_array<Change>({
    {Library::Nccl, {}, [](Release& r) {
       r.gpuVendor = kNvidiaVendor;
       r.gpuLinkTitle = "NVLink";
       r.gpuPathName = "NVL";
       r.nvlinkRates = {{100, 40.1}, {90, 20.6}, {87, 20}, {86, 12}, {70, 20}, {60, 18}, {INT32_MIN, 20}};
       r.gpusRelay = r.widthNeedsPort = true;
     }},
    {Library::Nccl, {2, 11}, addKernelSpellings},
    {Library::Nccl, {2, 12}, [](Release& r) { r.usesPxn = true; }},
    {Library::Nccl, {2, 12, 12}, [](Release& r) { r.linkSpeeds.push_back({"32 GT/s", 5}); }},
    {Library::Nccl, {2, 19}, [](Release& r) { r.readsC2c = true; }},
    {Library::Nccl, {2, 20}, [](Release& r) { r.flattensGen5Broadcom = true; }},
    {Library::Nccl, {2, 21}, [](Release& r) {
       r.mostChildren = 128;
       r.mostElements = 255;
       r.mostGraphElements = 4095;
       r.checksChildren = r.readsHostHash = r.overwritesHostHash = r.graphDevIsHex = true;
     }},
    {Library::Nccl, {2, 22}, [](Release& r) { r.readsPciLink = r.detectsPerRank = true; }},
    {Library::Nccl, {2, 24}, [](Release& r) { r.mergesNicFunctions = false; }},
    {Library::Nccl, {2, 26}, [](Release& r) { r.hasC2cPath = true; addNewerIntelRates(r); }},
    {Library::Nccl, {2, 27}, [](Release& r) {
       r.longestValue = 253;
       r.singleQuotes = r.checksValueLength = r.hasP2cPath = r.trimsNets = true;
     }},
    {Library::Nccl, {2, 29, 7}, [](Release& r) {
       r.mostChildren = 640;
       r.mostGraphElements = 65535;
       r.readsNetFlags = true;
     }},
    {Library::Nccl, {2, 30}, [](Release& r) { r.graphRankOverridesDev = true; }},
    {Library::Nccl, {2, 30, 5}, [](Release& r) { r.pathChoice = PathChoice::BestType; }},
    {Library::Nccl, {2, 30, 7}, [](Release& r) { r.reservesGpuFunctionBits = r.needsCpu = true; }},

    // ROCm 5.7 has RCCL 2.17, ROCm 6.0 has 2.18, 6.2 has 2.20 and 6.3 has 2.21.5.
    {Library::Rccl, {}, [](Release& r) {
       startAmdLibrary(r);
       r.gcnIsNumber = r.crashesOnUnknownGpuChild = r.devFollowsBusOrder = true;
     }},
    {Library::Rccl, {2, 18}, [](Release& r) { r.gcnIsNumber = false; }},
    {Library::Rccl, {2, 20}, [](Release& r) { r.flattensGen5Broadcom = true; }},
    {Library::Rccl, {2, 21}, [](Release& r) {
       r.mostChildren = 512;
       r.mostElements = r.mostGraphElements = 8191;
       r.mostNodesOfAKind = 64;
       r.mostLinksOfANode = 128;
       r.checksChildren = r.smIsComputeUnits = r.readsHostHash = r.graphDevIsHex = true;
       r.isolatesUnknownNumaNode = r.crashesOnGpuWithNic = true;
       r.linksGpusOfLaterHosts = false;
     }},
    // These came some time after 2.21.5; in which releases is not known.
    {Library::Rccl, {2, 22}, [](Release& r) {
       r.longestValue = 253;
       r.singleQuotes = r.checksValueLength = r.readsPciLink = r.overwritesHostHash = true;
       r.hasC2cPath = r.hasP2cPath = true;
       r.addsMissingGpuLinks = r.mergesNicFunctions = false;
       r.xgmiRates = {{"gfx90a", 36}, {"gfx942", 48}, {"gfx95", 48}, {"", 24}};
       addNewerIntelRates(r);
     }},

    {Library::Sccl, {}, startAmdLibrary},
});
// clang-format on

struct LibraryInfo {
  std::string_view name;
  std::string_view title;
  std::string_view newest;  ///< SCCL has no known version
  std::vector<std::string_view> older;
};

const std::array<LibraryInfo, 3>& libraries() {
  static const std::array<LibraryInfo, 3> kLibraries{{{"nccl", "NCCL", "2.30.7", {"2.28", "2.26", "2.20"}},
                                                      {"rccl", "RCCL", "2.21.5", {"2.20"}},
                                                      {"sccl", "SCCL", "", {}}}};
  return kLibraries;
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

Release makeRelease(Library library, std::string_view number) {
  const auto& info = libraries().at(static_cast<std::size_t>(library));
  Release release;
  release.library = library;
  release.name = fmt::format("{}{}{}", info.name, number.empty() ? "" : "-", number);
  release.title = fmt::format("{}{}{}", info.title, number.empty() ? "" : " ", number);
  release.linkSpeeds = {{"2.5 GT/s", 1}, {"5 GT/s", 2}, {"8 GT/s", 3}, {"16 GT/s", 4}};
  release.intelRates = {{85, 10}, {0, 6}};
  const auto version = parseVersion(number).value_or(Version{});
  for (const auto& change : kChanges) {
    if (change.library == library && change.since <= version) change.apply(release);
  }
  return release;
}

template <class Make>
auto forEachLibrary(Make make) {
  return std::array{make(Library::Nccl, libraries()[0]), make(Library::Rccl, libraries()[1]),
                    make(Library::Sccl, libraries()[2])};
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
    case Tag::Unknown: return false;
    default: return true;
  }
}

Release releaseNamed(std::string_view name) {
  const auto dash = name.find('-');
  const auto libraryName = lowerCase(name.substr(0, dash));
  for (const auto library : {Library::Nccl, Library::Rccl, Library::Sccl}) {
    if (libraries().at(static_cast<std::size_t>(library)).name != libraryName) continue;
    if (dash == std::string_view::npos) return newestRelease(library);
    if (parseVersion(name.substr(dash + 1))) return makeRelease(library, name.substr(dash + 1));
  }
  throw Error(
      "unknown library \"{}\"; name nccl, rccl or sccl, or a release such as nccl-2.26 or rccl-2.21.5", name);
}

const Release& newestRelease(Library library) {
  static const auto kNewest =
      forEachLibrary([](Library each, const LibraryInfo& info) { return makeRelease(each, info.newest); });
  return kNewest.at(static_cast<std::size_t>(library));
}

const Release& releaseOfFile(std::string_view version) {
  return newestRelease(leadingNumber(trimmed(version)) == 2 ? Library::Rccl : Library::Nccl);
}

const std::vector<Release>& olderReleases(Library library) {
  static const auto kOlder = forEachLibrary([](Library each, const LibraryInfo& info) {
    std::vector<Release> releases;
    releases.reserve(info.older.size());
    for (const auto number : info.older) releases.push_back(makeRelease(each, number));
    return releases;
  });
  return kOlder.at(static_cast<std::size_t>(library));
}

}  // namespace topo
