#include <array>

#include "topo/base/vendor.hpp"
#include "topo/loader/release_changes.hpp"

namespace topo {
namespace {

/// Those of the newest generation that the release knows.
GenerationCaps& newestCaps(Release& r) {
  return r.tuning.generations.front();
}

void setBlackwellNetworkSpeeds(Release& r, std::vector<double> speeds) {
  setBlackwellSpeeds(r.search, r.search.ladders.front().withinHost, std::move(speeds));
}

// clang-format off
constexpr auto kNcclChanges = std::to_array<Change>({
    {{}, [](Release& r) {
       startLibrary(r);
       r.gpuVendor = kNvidiaVendor;
       r.gpuPathName = "NVL";
       r.unbuiltGpuMessage = "Add NVLink error : could not find DEV for GPU";
       r.nvlinkRates = {{87, 20}, {86, 12}, {70, 20}, {60, 18}, {INT32_MIN, 20}};
       r.gpusRelay = true;
       r.widthNeedsPort = true;
       r.writesEmptyAffinity = true;
       r.leastSmWithLinks = 60;
       r.settings.gpuDirectLevel = PathType::Pxb;
       r.policy = {.home = PolicyRules::Home::FewestHops, .p2pCrossesCpus = true,
                   .worstPathOfRelay = PathType::Pxb, .bestPathRelayed = PathType::P2c};
       r.search = ncclSearchRules();
       r.tuning = ncclTuningRules();
     }},
    {{2, 11}, addKernelSpellings},
    {{2, 12}, [](Release& r) {
       r.policy.pxnThresholds = {{"", 0}};
       r.policy.prefersFasterNets = true;
       r.policy.share = PolicyRules::Share::Dev;
     }},
    {{2, 12, 12}, [](Release& r) { r.linkSpeeds.push_back({"32 GT/s", 5}); }},
    {{2, 19}, [](Release& r) {
       r.readsC2c = true;
       r.c2cTrap = Release::C2cTrap::AnyChild;
     }},
    {{2, 20}, [](Release& r) {
       r.newestFlattenedSwitch = 5;
       r.nvlinkRates.insert(r.nvlinkRates.begin(), {90, 20.6});
       r.joinsPortsByName = true;
       r.search.fusion.kind = PortFusion::Kind::Pairs;
       r.search.leastChannelsWithNvls = {{kHopperSm, 16}};
     }},
    {{2, 21}, [](Release& r) {
       r.mostChildren = 128;
       r.checksChildren = true;
       r.mostElements = 255;
       r.mostGraphElements = 4095;
       r.graphDevIsHex = true;
       r.readsHostHash = true;
       r.hashesListedCpus = false;
       r.isolatesUnknownNumaNode = true;
       r.search.joinsHostsByNvlink = true;
       r.search.stopsAtUnswitchedGpu = SearchRules::Unswitched::FirstOnOneHost;
       newestCaps(r).llOnOneNode = 141;
       r.tuning.ringLlShare = 0.5;
       r.tuning.nvlsStep = 25;
     }},
    {{2, 22}, [](Release& r) {
       detectForEachRank(r);
       r.c2cTrap = Release::C2cTrap::Switch;
       r.search.fusion.kind = PortFusion::Kind::PairsIfUniform;
       r.search.heads = SearchRules::Heads::NewOwnerLeaking;
     }},
    {{2, 23}, [](Release& r) {
       r.settingsFiles.heedsConfFile = true;
       r.seesPeerMemoryModule = true;
       r.isolatesUnknownNumaNode = false;
       r.policy.p2pCrossesCpus = false;
       r.search.treesAlternate = false;
       r.search.crossesSimpleTrees = false;
       r.search.forcedCrossing = Crossing::Any;
       r.search.heads = SearchRules::Heads::NewOwner;
       r.tuning.treeSimple = {8.4, 4, 4, 14};
       r.tuning.ringCrossesNetworkOnceMore = false;
       r.tuning.slowsRingLl128OfLoneGpus = false;
     }},
    {{2, 24}, [](Release& r) {
       r.mergesNicFunctions = false;
       r.joinsPortsByName = false;
       r.zeroesNicAddress = false;
       r.search.fusion = {.kind = PortFusion::Kind::MovingFunctions, .fusesWithinFunction = false,
                          .movesOntoCpu = true, .mostPorts = 4, .renumbersAllNets = true,
                          .whenOff = PortFusion::WhenOff::StopsJob};
       r.tuning.readsListsStrictly = true;
     }},
    {{2, 25}, [](Release& r) {
       r.nvlinkRates.insert(r.nvlinkRates.begin(), {100, 40});
       setBlackwellSpeeds(r.search, {90, 80, 70, 60, 50, 40, 30, 24, 20, 19}, {48, 45});
       r.search.mostChannels = 32;
       r.search.startsAtBestTypes = true;
       r.search.leastSmStoppingAtWorstType = 0;
       r.search.channelCeilings = {{"", 64, 64}};
       r.search.leastChannelsWithNvls = {{kBlackwellSm, 32}, {kHopperSm, 16}};
       r.search.mostSmDoublingTwice = SearchRules::kNever;
       r.tuning.generations.insert(r.tuning.generations.begin(),
                                   {.fromSm = 100, .tree = {77.4, 82.8, 72}, .tree128 = {73.4, 73.4, 58},
                                    .ring128 = {73.4, 73.4, 73.4}, .llOnOneNode = 282, .nvlsEfficiency = 0.74});
       r.tuning.smsWithLl128 = {70, 80, 90, 100, 120};
     }},
    {{2, 26}, [](Release& r) {
       addC2cPathAndIntelRates(r);
       r.c2cTrap = Release::C2cTrap::None;
       r.search.needsTwoRingsForTwoIslands = true;
       r.search.fusion.whenOff = PortFusion::WhenOff::LosesFirstNet;
       r.tuning.takesAnySimpleTree = true;
     }},
    {{2, 27}, [](Release& r) {
       tightenGrammarAndTrimming(r);
       r.zeroesNicAddress = true;
       r.usesDataDirect = true;
       r.hasP2cPath = true;
       r.policy.judgesP2cAsC2c = true;
       r.policy.ranksP2cAfterPxn = true;
       r.policy.p2cNets = PolicyRules::P2cNets::AllThroughCpu;
       r.search.fusion.fusesWithinFunction = true;
       r.search.fusion.renumbersAllNets = false;
       r.search.fusion.whenOff = PortFusion::WhenOff::Harmless;
       r.search.starts = SearchRules::Starts::Nearest;
       r.search.stopsAtUnswitchedGpu = SearchRules::Unswitched::None;
       setBlackwellSpeeds(r.search, {90, 80, 70, 60, 50, 40, 30, 24, 20, 19, 18}, {47.9, 45});
       r.tuning.ll128Gpus = TuningRules::Ll128Gpus::OneSm;
       r.tuning.ll128Switch = TuningRules::Ll128Switch::P2c;
     }},
    {{2, 27, 5}, [](Release& r) {
       r.nvlinkRates.front().rate = 40.1;
       r.policy.ranksP2cAfterPxn = false;
       r.policy.detourMayBeP2c = true;
       r.policy.p2cNets = PolicyRules::P2cNets::AllOfHome;
       r.search.alwaysTriesRepeat = false;
       r.search.starts = SearchRules::Starts::OwnerThenNearest;
       setBlackwellNetworkSpeeds(r, {48, 45.1});
       r.tuning.ll128Switch = TuningRules::Ll128Switch::P2cAndPxn;
     }},
    {{2, 27, 6}, [](Release& r) {
       r.policy.bestPathRelayed = PathType::Phb;
       setBlackwellNetworkSpeeds(r, {96, 48, 45.1});
     }},
    {{2, 28}, [](Release& r) {
       r.policy.worstPathOfRelay = PathType::P2c;
       r.search.fusion.movesOntoCpu = false;
       newestCaps(r).tree = {70, 42.8, 24};
       newestCaps(r).tree128 = {55.6, 31.67, 20};
       newestCaps(r).nvlsTree = {0, 96, 43.1};
       r.tuning.nvls = TuningRules::Nvls::ByEfficiency;
       r.search.leastChannelsWithNvls.clear();
     }},
    {{2, 28, 7}, [](Release& r) {
       r.search.alwaysDropsNetsWithinHost = false;
       r.search.leastGpusForNvls = 2;
       newestCaps(r).ring128 = {73.4, 34.6, 73.4};
     }},
    {{2, 28, 9}, [](Release& r) {
       newestCaps(r).nvlsTree = {0, 96, 43.8};
       r.tuning.nvlsTreeNetStep = 20.9;
     }},
    {{2, 29}, [](Release& r) {
       r.settings.gpuDirectLevel = PathType::P2c;
       r.policy.judgesP2cAsC2c = false;
       r.policy.p2cNets = PolicyRules::P2cNets::NearestOfHome;
       r.search.fallsBackToNetZero = false;
       r.search.leastSmStoppingAtWorstType = 90;
       setBlackwellSpeeds(r.search, {90, 80, 70, 60, 50, 45, 40, 30, 24, 20, 19, 18}, {96, 48, 45.1});
       newestCaps(r).ring128 = {34.5, 34.6, 34.5};
       r.tuning.correctsNvlsTree = true;
     }},
    {{2, 29, 7}, [](Release& r) {
       r.mostChildren = 640;
       r.mostGraphElements = 65535;
       r.readsNetFlags = true;
       setBlackwellNetworkSpeeds(r, {96, 80, 48, 45.1});
       newestCaps(r).ring128 = {40, 40, 40};
     }},
    {{2, 30}, [](Release& r) {
       r.graphRankOverridesDev = true;
       r.readsEveryGpuOfPci = true;
       r.settingsFiles.takesHomeVariable = true;
       r.policy.pxnNeedsGpuDirect = true;
       r.search.forgetsOtherGroups = false;
       r.search.measuresWidestAfterPolicy = false;
       r.search.countsCardAsHop = true;
       r.search.heedsRailsAndPlanes = true;
       r.search.fusion.mostPorts = 8;
       setBlackwellNetworkSpeeds(r, {96, 86, 80, 48, 45.1});
       newestCaps(r).nvlsTree = {0, 96, 80};
       r.tuning.ll128Gpus = TuningRules::Ll128Gpus::OneSmOrAllFromHopper;
     }},
    {{2, 30, 5}, [](Release& r) {
       r.pathChoice = PathChoice::BestType;
       r.policy.home = PolicyRules::Home::Nearest;
       r.policy.share = PolicyRules::Share::DevAmongRivals;
     }},
    {{2, 30, 7}, [](Release& r) {
       r.reservesGpuFunctionBits = true;
       r.mostGpuPartition = 1;
       r.needsCpu = true;
       r.buildsGpuUnderDeviceClasses = true;
     }},
    {{2, 31}, [](Release& r) {
       r.numbersFamiliesAsLinux = true;
       r.needsAmdFamily = true;
       r.cpuRates.insert(r.cpuRates.begin(), {{{CpuMake::Amd, 26}, 32}, {{CpuMake::Amd, 191}, 32},
                                              {{CpuMake::Amd, 25}, 24}, {{CpuMake::Amd, 175}, 24},
                                              {{CpuMake::Intel, 6, 173, 175}, 40}});
     }},
    {{2, 32}, [](Release& r) {
       r.fillsAboveNamedNets = true;
       r.classifiesListedLinks = false;
       r.search.takesPortsForPlanes = true;
       r.search.stopsAtUnswitchedGpu = SearchRules::Unswitched::Any;
       newestCaps(r).tree128 = {55.6, 36.7, 20};
       newestCaps(r).llOnOneNode = 282.4;
       r.tuning.ratesBlackwellByNetwork = true;
       r.tuning.slowsTreeOnPower = false;
     }},
});
// clang-format on

}  // namespace

std::span<const Change> ncclChanges() {
  return kNcclChanges;
}

}  // namespace topo
