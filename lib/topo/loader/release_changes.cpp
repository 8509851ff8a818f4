#include "topo/loader/release_changes.hpp"

namespace topo {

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

void addKernelSpellings(Release& r) {
  r.linkSpeeds.insert(r.linkSpeeds.end(), {{"5.0 GT/s PCIe", 2},
                                           {"8.0 GT/s PCIe", 3},
                                           {"16.0 GT/s PCIe", 4},
                                           {"32.0 GT/s PCIe", 5},
                                           {"64.0 GT/s PCIe", 6}});
}

void detectForEachRank(Release& r) {
  r.detectsPerRank = true;
  r.trimsGpus = false;
  r.readsPciLink = true;
}

void addC2cPathAndIntelRates(Release& r) {
  r.hasC2cPath = true;
  r.cpuRates.insert(r.cpuRates.begin(), {{{CpuMake::Intel, 6, 207}, 40}, {{CpuMake::Intel, 6, 143}, 22}});
}

void tightenGrammarAndTrimming(Release& r) {
  r.singleQuotes = true;
  r.longestValue = 253;
  r.checksValueLength = true;
  r.trimsNets = true;
  r.overwritesHostHash = true;
  r.hashesListedCpus = true;
}

}  // namespace topo
