#include <fmt/format.h>

#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

const std::string& misspeltSpeed() {
  static const auto kFile = replaced(kNcclFile, R"(1b:00.0" class="0x030200" link_speed="32.0 GT/s PCIe)",
                                     R"(1b:00.0" class="0x030200" link_speed="32.0 GT/s)");
  return kFile;
}

TEST_CASE("a finding shows its place, cost and fix", "[render]") {
  CHECK(run(Exit::Findings, "validate -", misspeltSpeed()).out ==
        R"(<stdin>:9:50: error: NCCL 2.32.3 does not know the link speed "32.0 GT/s" [link-speed-unknown]
    9 |       <pci busid="0000:1b:00.0" class="0x030200" link_speed="32.0 GT/s" link_width="16">
      |                                                  ^~~~~~~~~~~~~~~~~~~~~~
      = this GPU's link is modelled at 12 GB/s instead of 48
      = fix: link_speed="32.0 GT/s PCIe"
<stdin>: is misread by NCCL 2.32.3 (1 error)
)");
}

TEST_CASE("json, sarif and github carry the same finding", "[render]") {
  const Scratch scratch;
  scratch.write("a b,%.xml", misspeltSpeed());
  scratch.write("clean.xml", kNcclFile);
  const auto in = [&](const std::string& format) {
    return shell(Exit::Trouble, "topo validate a*.xml clean.xml absent.xml a*.xml -f " + format,
                 scratch.root());
  };
  const auto json = in("json").json();
  CHECK(json["schema"] == 1);
  CHECK(json["files"].size() == 3);
  CHECK(json["files"][0]["library"] == "nccl-2.32.3");
  CHECK(json["files"][0]["verdict"] == "misread");
  CHECK(json["files"][0]["diagnostics"][0]["column"] == 50);
  CHECK(json["files"][0]["diagnostics"][0]["device"] == "0000:1b:00.0");
  CHECK(json["unreadable"][0]["path"] == "absent.xml");
  const auto sarif = in("sarif").json()["runs"][0];
  CHECK(sarif["results"].size() == 2);
  CHECK(sarif["tool"]["driver"]["rules"][sarif["results"][0]["ruleIndex"].get<std::size_t>()]["id"] ==
        "link-speed-unknown");
  CHECK(sarif["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] ==
        "a%20b%2C%25.xml");
  CHECK_THAT(in("github").out,
             says("::error file=a b%2C%25.xml,line=9,col=50,title=link-speed-unknown::NCCL"));
  CHECK_THAT(in("text").out, says("4 files: 2 errors, 1 unreadable"));
}

TEST_CASE("findings can be silenced, but the verdict cannot", "[render]") {
  const auto ignored = run("validate - --ignore link-speed-unknown", misspeltSpeed());
  CHECK(ignored.out == "<stdin>: is misread by NCCL 2.32.3\n");
  const auto commentBefore = [](const char* bus) {
    return replaced(misspeltSpeed(), fmt::format("<pci busid=\"0000:{}", bus),
                    fmt::format("<!-- topo-ignore: tab, link-speed-unknown -->\n<pci busid=\"0000:{}", bus));
  };
  run("validate -", commentBefore("1b"));
  run(Exit::Findings, "validate -", commentBefore("10"));
  CHECK_THAT(run(Exit::Trouble, "validate - --ignore tabs", kNcclFile).err, says("did you mean tab?"));
  const auto overlap = replaced(kNcclFile, "0000ff00", "0000ffff");
  run("validate -", overlap);
  run(Exit::Findings, "validate - --strict", overlap);
}

TEST_CASE("each release answers for itself, and files keep their order", "[render]") {
  const auto files = run(Exit::Findings, "validate --for nccl-2.26 - --for nccl -f json",
                         replaced(kNcclFile, "\"90\"", "'90'"))
                         .json()["files"];
  CHECK(files[0]["verdict"] == "rejected");
  CHECK(files[1]["verdict"] == "loads");
  const Scratch scratch;
  std::string expected;
  for (int i = 100; i < 400; ++i)
    expected += scratch.write(fmt::format("d/{}.xml", i), kNcclFile) + ": loads in NCCL 2.32.3\n";
  scratch.write("d/notes.txt", "not XML");
  CHECK(run("validate " + scratch.root()).out == expected + "300 files: no errors or warnings\n");
}

TEST_CASE("graph-load shows channels as chains", "[render]") {
  const Scratch scratch;
  const auto topology = " --topology " + scratch.write("t.xml", kNcclFile);
  CHECK_THAT(run("graph-load -" + topology, kGraphFile).out,
             says("ring (id 0): 1 channel") && says("0  mlx5_0 > GPU1 > GPU0 > mlx5_0\n"));
  CHECK(run("graph-load - -f json", kGraphFile).json()["files"][0]["graphs"][0]["channels"][0] ==
        nlohmann::json{"NET0", "GPU1", "GPU0", "NET0"});
  CHECK(run("graph-load - -f xml", replacedAll(kGraphFile, "\n", "")).out == kGraphFile);
  CHECK(occurrences(run("graph-load - -f dot", kGraphFile).out, " -> ") == 3);
  CHECK_THAT(
      run("graph-load -" + topology, replaced(kGraphFile, "speedintra=\"40\"", "speedintra=\"130\"")).out,
      says("130 GB/s of the link from GPU1 to GPU0, which has 123.6"));
  CHECK_THAT(run("graph-load - --for rccl-2.20", replaced(kGraphFile, "dev=\"1\"", "dev=\"10\"")).out,
             says("GPU10") && !says("hex"));
}

TEST_CASE("a rule is explained by its cause, cost and cure", "[render]") {
  CHECK_THAT(run("explain tab").out, says("Cause") && says("Cost") && says("Cure"));
}

TEST_CASE("a finding that several releases share is printed once", "[render]") {
  const auto file = replaced(kNcclFile, "400000", "400G");
  const auto text = run(Exit::Findings, "validate - --for nccl-2.26 --for nccl", file).out;
  CHECK(occurrences(text, "[number-misread]") == 1);
  CHECK_THAT(text, says("the same for NCCL 2.32.3") && says("is misread by NCCL 2.26") &&
                       says("is misread by NCCL 2.32.3"));
  CHECK(run(Exit::Findings, "validate - --for nccl-2.26 --for nccl -f json", file)
            .json()["files"][1]["diagnostics"]
            .size() == 1);
}

}  // namespace
}  // namespace topo::test
