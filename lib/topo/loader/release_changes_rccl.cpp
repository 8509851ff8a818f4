#include <array>

#include "topo/base/vendor.hpp"
#include "topo/loader/release_changes.hpp"

namespace topo {
namespace {

// clang-format off
constexpr auto kRcclChanges = std::to_array<Change>({
    {{}, [](Release& r) {
       startLibrary(r);
       addKernelSpellings(r);
       r.linkSpeeds.push_back({"32 GT/s", 5});
       r.fileVersion = 2;
       r.gpuVendor = kAmdVendor;
       r.gpuLink = Tag::Xgmi;
       r.gpuPathName = "XGMI";
       r.unbuiltGpuMessage = "Add XGMI error : could not find GPU";
       r.classes.push_back({"0x120000", ClassRole::Gpu});
       r.gpuChildOverridesClass = true;
       r.crashesOnUnknownGpuChild = true;
       r.readsGcn = true;
       r.gcnIsNumber = true;
       r.gcnNumbers = {"906", "908", "910", "940", "941", "942"};
       r.xgmiRates = {{"gfx90a", 36}, {"gfx94", 48}, {"", 24}};
       r.romeClass = {{CpuMake::Amd, 175}, {CpuMake::Amd, 143, 49}};
       r.needsAmdFamily = true;
       r.needsAmdModel = true;
       r.dropsSlowerPorts = true;
       r.addsMissingGpuLinks = true;
       r.devFollowsBusOrder = true;
       r.nodeOfUnplacedDevices = 0;
       r.trimsNets = true;
       r.settingsFiles = {.name = "rccl", .keepsCarriageReturns = true};
       r.policy.p2pCrossesCpus = true;
       r.search = rcclSearchRules();
     }},
    {{2, 18}, [](Release& r) { r.gcnIsNumber = false; }},
    {{2, 20}, [](Release& r) { r.newestFlattenedSwitch = 5; }},
    {{2, 21}, [](Release& r) {
       r.mostChildren = 512;
       r.checksChildren = true;
       r.mostElements = 8191;
       r.mostGraphElements = 8191;
       r.mostNodesOfAKind = 64;
       r.mostLinksOfANode = 128;
       r.smIsComputeUnits = true;
       r.graphDevIsHex = true;
       r.readsHostHash = true;
       r.linksGpusOfLaterHosts = false;
       r.isolatesUnknownNumaNode = true;
       r.crashesOnGpuWithNic = true;
       r.crashesOnCpuLinkBelowSwitch = true;
       r.joinsPortsByName = true;
     }},
    // None from 2.22 to 2.25 has been run. They are taken to have what NCCL of the same number changed in loading.
    {{2, 22}, [](Release& r) {
       detectForEachRank(r);
       r.addsMissingGpuLinks = false;
       r.gcnNumbers = {"906", "908", "910", "942", "950"};
       r.xgmiRates = {{"gfx90a", 36}, {"gfx942", 48}, {"gfx95", 48}, {"", 24}};
     }},
    {{2, 23}, [](Release& r) { r.settingsFiles.heedsConfFile = true; }},
    {{2, 24}, [](Release& r) {
       r.mergesNicFunctions = false;
       r.joinsPortsByName = false;
     }},
    {{2, 26}, [](Release& r) {
       using enum ChannelFactor::Holds;
       addC2cPathAndIntelRates(r);
       r.crashesOnCpuLinkBelowSwitch = false;
       r.trimsNets = false;
       r.policy.share = PolicyRules::Share::Dev;
       r.policy.pxnThresholds = {{"gfx942", 64}, {"gfx950", 32}};
       r.search.treeMayHaveFewerChannels = false;
       r.search.needsTwoRingsForTwoIslands = true;
       r.search.startsAtBestTypes = true;
       r.search.leastSmStoppingAtWorstType = 0;
       r.search.forcedCrossing = Crossing::Any;
       r.search.treesAlternate = false;
       r.search.crossesSimpleTrees = false;
       r.search.models = {.seesPathsAsWiring = true, .overrunsBeyondEightGpus = true};
       r.search.channelFactors.insert(r.search.channelFactors.begin(),
                                      {{"gfx950", 2, Always, 16}, {"gfx950", 4, Always, 8}, {"gfx950", {}, Always, 4}});
       r.search.channelCeilings = {{"gfx942", 128, 64, true}, {"gfx950", 128, 64, true}, {"", 32, 32}};
     }},
    {{2, 27}, [](Release& r) {
       tightenGrammarAndTrimming(r);
       r.readsHostHash = false;  // it overwrites them all
       r.hasP2cPath = true;
       r.policy.fixesP2pLevelWithinCpu = true;
       r.search.fusion = {.kind = PortFusion::Kind::InPlace, .cameLate = true};
       r.search.listsEntriesInRounds = true;
       r.search.alwaysTriesRepeat = false;
       r.search.starts = SearchRules::Starts::OwnerThenNearest;
       r.search.models->takesPixForPxb = true;
     }},
});
// clang-format on

}  // namespace

std::span<const Change> rcclChanges() {
  return kRcclChanges;
}

}  // namespace topo
