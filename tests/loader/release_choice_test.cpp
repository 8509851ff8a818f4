#include "support/patient.hpp"
#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// The bytes of a library that states its release after other words that look alike, across two steps of the
/// reader.
std::string libraryStating(const std::string& statement) {
  auto bytes = std::string("\177ELF NCCL version 2.99.9 compiled with CUDA") + '\0';
  bytes.resize(256 * 1024 - 5);
  return bytes + statement + '\0' + "kernels";
}

/// `rccl-2.27.7 installed`.
std::string releaseIn(const Scratch& folder, const std::string& command) {
  auto report = shell(command + " -f json", folder.root()).json();
  if (report.contains("files")) report = nlohmann::json(report["files"][0]);
  return report["library"].get<std::string>() + ' ' + report["library_origin"]["kind"].get<std::string>();
}

}  // namespace

TEST_CASE("a machine's release is the one that is installed, by its bytes before its name", "[loader]") {
  const Patient node;
  CHECK(releaseIn(node, "topo plan .") == "rccl-2.28.3 default");
  node.write("opt/rocm/.info/version", "6.3.1-48\n");
  CHECK(releaseIn(node, "topo plan .") == "rccl-2.21.5 installed");
  node.write("opt/rocm/lib/librccl.so.1.0.70002", "");
  node.link("opt/rocm/lib/librccl.so.1", "librccl.so.1.0.70002");
  CHECK(releaseIn(node, "topo plan .") == "rccl-2.26.6 installed");
  node.write("opt/rocm/lib/librccl.so.1.0.70002", libraryStating("RCCL version : 2.27.7"));
  for (const auto* command : {"topo check .", "topo validate good.xml --against .", "topo plan . --for rccl",
                              "topo snapshot . | topo plan -", "topo detect . -f inventory | topo plan -"})
    CHECK(releaseIn(node, command) == "rccl-2.27.7 installed");
  CHECK_THAT(detect(node, "-f matrix").out, says("RCCL 2.27.7"));
  CHECK_THAT(shell("topo plan .", node.root()).out,
             says("installed on the node, as /opt/rocm/lib/librccl.so.1 states"));
  CHECK(detect(node).out == node.goodFile());
}

TEST_CASE("hosts with different releases installed differ", "[loader]") {
  const Patient node;
  for (const std::string rocm : {"7.0.2", "7.2.0"}) {
    node.write("opt/rocm/.info/version", rocm);
    node.write(rocm + ".json", detect(node, "-f inventory").out);
  }
  CHECK_THAT(shell(Exit::Findings, "topo diff 7.0.2.json 7.2.0.json", node.root()).out,
             says("the installed library is rocm-7.2.0 instead of rocm-7.0.2"));
}

TEST_CASE("--for takes the path of a library", "[loader]") {
  const Scratch folder;
  folder.write("node.xml", kSwitchBoard.xml());
  folder.write("my env/libnccl.so.2", libraryStating("NCCL version 2.28.9a7+cuda13.0"));
  for (const std::string command : {"plan", "validate"})
    CHECK(releaseIn(folder, "topo " + command + " node.xml --for 'my env/libnccl.so.2'") ==
          "nccl-2.28.9 option");
  CHECK_THAT(shell(Exit::Trouble, "topo plan node.xml --for ./node.xml", folder.root()).err,
             says("states no release"));
  CHECK_THAT(shell(Exit::Trouble, "topo plan node.xml --for no/libnccl.so", folder.root()).err,
             says("cannot read"));
}

TEST_CASE("a site pins the release of each library, and an option overrides that", "[loader]") {
  const Scratch folder;
  folder.write("nvidia.xml", kSwitchBoard.xml());
  folder.write("amd.xml", kMeshBoard.xml());
  folder.write("site.conf", "for = nccl-2.26.2\n");
  const std::string pinned = "TOPO_FOR=nccl-2.27.7,rocm-7.0 topo ";
  for (const std::string command : {"plan ", "validate ", "check "}) {
    CHECK(releaseIn(folder, pinned + command + "nvidia.xml") == "nccl-2.27.7 variable");
    CHECK(releaseIn(folder, pinned + command + "nvidia.xml --for nccl") == "nccl-2.27.7 variable");
    CHECK(releaseIn(folder, pinned + command + "amd.xml") == "rccl-2.26.6 variable");
    CHECK(releaseIn(folder, pinned + command + "nvidia.xml --config site.conf") == "nccl-2.26.2 config");
    CHECK(releaseIn(folder, pinned + command + "nvidia.xml --config site.conf --for nccl-2.29.3") ==
          "nccl-2.29.3 option");
  }
  // A pin converts nothing to another library's dialect.
  CHECK(shell("TOPO_FOR=nccl-2.27.7 topo dump amd.xml", folder.root()).out ==
        shell("topo dump amd.xml", folder.root()).out);
  CHECK_THAT(shell(Exit::Trouble, "TOPO_FOR=ncl topo dump amd.xml", folder.root()).err,
             says("TOPO_FOR: unknown library"));
}

TEST_CASE("every command remarks once on a release past the last known", "[loader]") {
  const Patient node;
  node.addCores(2);
  node.write("graph.xml", shell("topo plan good.xml -f xml", node.root()).out);
  node.write("job.log", sourceFile("share/examples/job.log"));
  for (const std::string command :
       {"detect .", "dump good.xml", "trim good.xml --gpus 0", "validate good.xml", "graph-load graph.xml",
        "plan good.xml", "log job.log", "bind .", "check .", "diff good.xml ."}) {
    INFO(command);
    for (const auto& line : {"topo " + command + " --for rccl-2.99", "TOPO_FOR=rccl-2.99 topo " + command}) {
      const auto remarks = shell(line, node.root()).err;
      CHECK(occurrences(remarks, "RCCL 2.99 is later than any release that topo knows") == 1);
    }
  }
  CHECK(shell("topo dump good.xml --for rccl-2.28", node.root()).err.empty());
}

TEST_CASE("--for twice shows what an upgrade does", "[loader]") {
  CHECK_THAT(run("plan - --without mlx5_0 --for rocm-6.3 --for rocm-7.2", kMeshBoard.xml()).out,
             says("48 GB/s, down from 280 with RCCL 2.21.5 (-83%)") && says("336 GB/s, as with RCCL 2.21.5"));
  CHECK(planOf(kSwitchBoard.xml(), "--for nccl-2.26.5,nccl-2.30.7")["unchanged"]["library"] == "nccl-2.26.5");
  CHECK_THAT(run(Exit::Trouble, "plan - --for nccl --for rccl", kMeshBoard.xml()).err,
             says("different GPUs"));
}

TEST_CASE("without --for, a file that any release in use rejects is a warning", "[loader]") {
  const auto c2cBelowSwitch = replaced(kSwitchBoard.xml(), "</gpu>", R"(<c2c bw="44712" count="5"/></gpu>)");
  CHECK_THAT(run(Exit::Findings, "validate - --strict", c2cBelowSwitch).out,
             says("warning: NCCL 2.32.3 loads this file, but NCCL 2.21.5 does not: <c2c>"));
  CHECK_THAT(run(Exit::Findings, "validate - --for nccl-2.21.5", c2cBelowSwitch).out,
             says("crashes NCCL 2.21.5"));
  run("validate - --strict --for nccl-2.22.3", c2cBelowSwitch);
  const auto quoted = replaced(kSwitchBoard.xml(), "\"90\"", "'90'");
  CHECK_THAT(run("validate -", quoted).out,
             says("warning: NCCL 2.32.3 loads this file, but NCCL 2.26.5 does not"));
  run("validate - --strict --for nccl", quoted);
}

TEST_CASE("NCCL 2.32 no longer looks up the class of a link's target", "[loader]") {
  const auto unclassed = replaced(kSwitchBoard.xml(), " tclass=\"0x068000\"", "");
  CHECK_THAT(run(Exit::Findings, "validate -", unclassed).out, says("is rejected by NCCL 2.32.3"));
  CHECK_THAT(run("validate - --for nccl-2.30.7", unclassed).out, says("loads in"));
}

}  // namespace topo::test
