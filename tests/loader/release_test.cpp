#include "topo/loader/release.hpp"
#include "support/catch.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/loader/reading.hpp"

namespace topo::test {
namespace {

TEST_CASE("a release is every change of its library up to its number", "[loader]") {
  CHECK(releaseNamed("nccl-2.20").mostChildren == 32);
  CHECK(releaseNamed("nccl-2.29.6").mostChildren == 128);
  CHECK(releaseNamed("nccl-2.29").mostChildren == 640);
  CHECK(releaseNamed("NCCL").name == "nccl-2.32.3");
  CHECK(releaseNamed("rccl").name == "rccl-2.28.3");
  CHECK_THROWS_WITH(releaseNamed("mccl"), says("nccl, rccl, sccl"));
}

TEST_CASE("a fork has its parent's ways until it diverges", "[loader]") {
  const auto fork = releaseNamed("sccl");
  const auto parent = releaseNamed("rccl-2.18");
  CHECK(fork.fileVersion == parent.fileVersion);
  CHECK(fork.mostElements == parent.mostElements);
  CHECK(parent.crashesOnUnknownGpuChild);
  CHECK_FALSE(fork.crashesOnUnknownGpuChild);
}

TEST_CASE("a file's version and a GPU's vendor each name a library", "[loader]") {
  CHECK(releaseOfFile("2").name == "rccl-2.28.3");
  CHECK(releaseOfFile("").name == "nccl-2.32.3");
  CHECK(releaseForGpusOf(kNvidiaVendor)->name == "nccl-2.32.3");
  CHECK(releaseForGpusOf(kHuaweiVendor) == nullptr);
}

TEST_CASE("values are read as C reads them", "[loader]") {
  CHECK(readInteger("010") == 8);
  CHECK(readInteger("0x10") == 16);
  CHECK(readInteger("x8") == 0);
  CHECK(readInteger("400G") == 400);
  CHECK(readClass(newestRelease("rccl"), "0x120000") == ClassRole::Gpu);
  CHECK(readClass(newestRelease("nccl"), "0x120000") == ClassRole::Switch);
}

TEST_CASE("RCCL takes NCCL's changes release by release, and ROCm names it", "[loader]") {
  CHECK(releaseNamed("rocm-6.4").name == "rccl-2.22.3");
  CHECK(releaseNamed("ROCm-7.0.2").name == "rccl-2.26.6");
  CHECK(releaseNamed("rocm-7.11").name == "rccl-2.28.3");
  CHECK_THROWS_WITH(releaseNamed("rocm-7.5"), says("is not known; name one of rocm-5.7"));
  CHECK(releaseNamed("rocm-6.4").readsPciLink);
  CHECK(releaseNamed("rocm-6.4").mergesNicFunctions);
  CHECK_FALSE(releaseNamed("rocm-6.4").hasC2cPath);
  CHECK(releaseNamed("rocm-7.0").hasC2cPath);
  CHECK_FALSE(releaseNamed("rocm-7.0").singleQuotes);
  CHECK(releaseNamed("rocm-7.1").singleQuotes);
  CHECK(releaseNamed("rocm-7.12").mostChildren == 512);
}

TEST_CASE("NCCL after 2.30 numbers CPU families as Linux does", "[loader]") {
  CHECK(familyIdFor(releaseNamed("nccl-2.30"), 25) == 175);
  CHECK(familyIdFor(releaseNamed("nccl-2.32"), 25) == 25);
}

}  // namespace
}  // namespace topo::test
