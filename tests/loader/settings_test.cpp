#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/loader/given_settings.hpp"
#include "topo/loader/release.hpp"

namespace topo::test {
namespace {

struct Applied {
  Settings settings;
  std::string remarks;
};

Applied applied(const std::string& library, const std::vector<std::string>& assignments,
                const std::string& file = "") {
  const Scratch scratch;
  Remarks remarks;
  const auto release =
      GivenSettings(assignments, scratch.write("x.conf", file)).applyTo(releaseNamed(library), remarks);
  return {release.settings, fmt::format("{}", fmt::join(remarks, "\n"))};
}

TEST_CASE("a level is a name that the library has, or a number", "[loader]") {
  CHECK(applied("nccl", {"NCCL_P2P_LEVEL=NVL"}).settings.p2pLevel == PathType::Nvl);
  CHECK(applied("rccl", {"NCCL_P2P_LEVEL=XGMI"}).settings.p2pLevel == PathType::Nvl);
  CHECK(applied("nccl", {"NCCL_NET_GDR_LEVEL=3"}).settings.gpuDirectLevel == PathType::Phb);
  CHECK(applied("nccl", {"NCCL_NET_GDR_LEVEL=9"}).settings.gpuDirectLevel == PathType::Sys);
  CHECK(applied("nccl", {"NCCL_NET_GDR_LEVEL=9", "NCCL_P2P_LEVEL="}).remarks.empty());
  for (const std::string value : {"NVL", "sys", "\"SYS\"", "SYS "}) {
    const auto ignored = applied("rccl", {"NCCL_P2P_LEVEL=" + value});
    CHECK_FALSE(ignored.settings.p2pLevel);
    CHECK_THAT(ignored.remarks,
               says("warning: NCCL_P2P_LEVEL from --env") && says("ignores it: the levels are LOC, XGMI"));
  }
}

TEST_CASE("a switch is read as C reads a number", "[loader]") {
  CHECK(applied("nccl", {"NCCL_P2P_DISABLE=1"}).settings.disablesP2p);
  CHECK_THAT(applied("nccl", {"NCCL_P2P_DISABLE=2"}).remarks, says("only 1 counts"));
  const auto word = applied("rccl", {"NCCL_PXN_DISABLE=true"});
  CHECK(word.settings.disablesPxn == false);
  CHECK_THAT(word.remarks, says("reads it as 0"));
}

TEST_CASE("the last --env wins, and then a file's first line", "[loader]") {
  const std::string file = "# NCCL_P2P_LEVEL=LOC\nNCCL_DEBUG=INFO\nNCCL_P2P_LEVEL=PIX\nNCCL_P2P_LEVEL=PXB";
  CHECK(applied("nccl", {}, file).settings.p2pLevel == PathType::Pix);
  CHECK(applied("nccl", {}, file).remarks ==
        "NCCL_DEBUG is not among the settings that topo models, and changes nothing here");
  CHECK(applied("nccl", {"NCCL_P2P_LEVEL=PHB", "NCCL_P2P_LEVEL=SYS"}, file).settings.p2pLevel ==
        PathType::Sys);
  CHECK_THAT(applied("nccl", {"NCCL_DEBUG=INFO"}).remarks, says("not among the settings that topo models"));
  CHECK_THROWS_WITH(applied("nccl", {"NCCL_P2P_LEVEL"}), says("NAME=VALUE"));
}

TEST_CASE("a line that sets nothing gets a warning with its place", "[loader]") {
  for (const std::string start : {"export NCCL_P2P_LEVEL=", "NCCL_P2P_LEVEL =", "\xef\xbb\xbfNCCL_P2P_LEVEL=",
                                  " NCCL_P2P_LEVEL=", "NCCL_P2P_LEVL=", "nccl_p2p_level="}) {
    const auto result = applied("nccl", {}, "\n" + start + "SYS\n");
    CHECK_FALSE(result.settings.p2pLevel);
    CHECK_THAT(result.remarks, says("x.conf:2 sets nothing"));
  }
  CHECK(applied("nccl", {}, "NCCL_P2P_LEVEL=SYS\r\n").settings.p2pLevel == PathType::Sys);
  CHECK_THAT(applied("rccl", {}, "NCCL_P2P_LEVEL=SYS\r\n").remarks, says("ignores it"));
}

TEST_CASE("a line without = sets nothing, and hides no later assignment", "[loader]") {
  for (const std::string line : {"NCCL_P2P_DISABLE 1", "NCCL_P2P_DISABLE"}) {
    INFO(line);
    const auto warning = says("warning: \"" + line + "\" from ");
    const auto cause = says("x.conf:1 sets nothing: NCCL 2.32.3 looks for NAME=VALUE");
    const auto alone = applied("nccl", {}, line + '\n');
    CHECK_FALSE(alone.settings.disablesP2p);
    CHECK_THAT(alone.remarks, warning && cause);
    const auto assignedLater = applied("nccl", {}, line + "\nNCCL_P2P_DISABLE=1\n");
    CHECK(assignedLater.settings.disablesP2p);
    CHECK_THAT(assignedLater.remarks, warning && cause);
  }
}

TEST_CASE("a command on files takes no setting from its own environment, and warns once", "[loader]") {
  const Scratch scratch;
  scratch.write("a.xml", kNcclFile);
  CHECK_THAT(shell("NCCL_P2P_DISABLE=1 topo dump a.xml -f paths --policy", scratch.root()).out, says("NVL"));
  CHECK(occurrences(shell("topo validate a.xml a.xml --env NCCL_P2P_LEVEL=x", scratch.root()).err,
                    "warning") == 1);
}

TEST_CASE("NCCL_NET=Socket holds wherever NCCL_IB_DISABLE=0 stands", "[loader]") {
  Remarks remarks;
  for (const auto& assignments : {std::vector<std::string>{"NCCL_NET=Socket", "NCCL_IB_DISABLE=0"},
                                  {"NCCL_IB_DISABLE=0", "NCCL_NET=Socket"}})
    CHECK(GivenSettings(assignments, std::nullopt)
              .applyTo(newestRelease("nccl"), remarks)
              .settings.disablesRdma);
}

}  // namespace
}  // namespace topo::test
