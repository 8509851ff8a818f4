#include "support/patient.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace topo::test {
namespace {

/// The ring of a job on two such machines that is given `file`, and the one that it has without.
void checkFileCostsNothing(const FakeMachine& machine, const std::string& file) {
  const auto plan = run("plan - --nodes 2 --against " + machine.root(), file).out;
  CHECK_THAT(plan, !says("down from") && !says("would not load"));
  run("validate - --against " + machine.root(), file);
}

TEST_CASE("the default file numbers nothing for the library, and --pinned stands alone", "[detect]") {
  const Patient machine;
  const auto [safe, remarks] = detect(machine);
  CHECK(remarks.empty());
  CHECK_THAT(safe, says("<gpu number=\"3\"") && says("<net name=\"mlx5_1\" number=\"1\"") && !says(" dev=") &&
                       !says("<seen"));
  CHECK(run("validate - -f json", safe).json()["files"][0]["diagnostics"].empty());

  const auto pinned = detect(machine, "--pinned").out;
  CHECK_THAT(pinned, says("<gpu dev=\"3\"") && !says("number="));
  run("validate - --complete --strict", pinned);
  CHECK(run("dump - --pinned", safe).out == pinned);
  CHECK(run("dump -", pinned).out == pinned);
  CHECK(run("dump -", detect(machine, "-f inventory").out).out == safe);
  CHECK_THAT(detect(machine, "-f json").out, says("\"dev\": \"3\"") && !says("\"number\""));
  CHECK_THAT(run(Exit::Trouble, "dump - --pinned -f tree", safe).err, says("needs --format xml"));
}

TEST_CASE("a pinned file is not taken for a job's dump, which may lack GPUs", "[detect]") {
  const Patient machine(kAmdGpu, 7);
  CHECK_THAT(run("check -", detect(machine, "--pinned").out).out, says("[board-incomplete]"));
}

TEST_CASE("a slow port is kept out of the library's sight", "[detect]") {
  const Patient sound;
  const Patient machine;
  machine.setPort("mlx5_1", "rate", "100 Gb/sec (4X EDR)");
  const auto [file, remarks] = detect(machine);
  CHECK(occurrences(file, "<seen>") == 1);
  CHECK_THAT(remarks,
             says("port mlx5_1 runs at 100 Gb/s where its peers reach 400 Gb/s; the file keeps that out"));
  checkFileCostsNothing(sound, file);
  CHECK_THAT(run(Exit::Findings, "diff " + sound.path("good.xml") + " -", file).out, says("[nic-speed]"));
  CHECK(run("dump -", detect(machine, "-f inventory").out).out == file);
  CHECK(detect(machine, "-f tree").err.empty());
}

TEST_CASE("a lost GPU link leaves every linked GPU to the library", "[detect]") {
  const Patient sound;
  const Patient machine;
  machine.cutXgmiLink(0, 1);
  const auto [file, remarks] = detect(machine);
  CHECK(occurrences(file, "<seen>") == 4);
  CHECK_THAT(remarks, says("GPU 0000:13:00.0 has 2 XGMI links where its peers have 3"));
  checkFileCostsNothing(sound, file);
  run("validate - --for rccl-2.27.7 --against " + sound.root(), file);
  CHECK_THAT(run(Exit::Findings, "diff " + sound.path("good.xml") + " -", file).out, says("[gpu-links]"));
}

TEST_CASE("a file of fewer GPUs than a job has still loads", "[detect]") {
  const Patient whole(kAmdGpu, 8);
  for (const auto& file : {detect(whole, "--gpus 2-3").out, detect(Patient(kAmdGpu, 7)).out}) {
    for (const std::string release : {"rccl-2.21.5", "rccl-2.27.7"})
      run("validate - --for " + release + " --against " + whole.root(), file);
  }
}

TEST_CASE("the default file of a host loads in its container, and the reverse", "[detect]") {
  const std::string folder = TOPO_SOURCE_DIR "/tests/cases/merge/gpu-dev-pinned";
  const std::string source = GENERATE("host.json", "container.json");
  const std::string machine = GENERATE("host.json", "container.json");
  const std::string release = GENERATE("rccl-2.21.5", "rccl-2.26.6", "rccl-2.27.7");
  const auto file = shell("topo detect " + source, folder).out;
  const Scratch scratch;
  const auto report = shell(fmt::format("topo validate {} --against {} --for {} -f json",
                                        scratch.write("node.xml", file), machine, release),
                            folder);
  CHECK(report.json()["files"][0]["verdict"] == "loads");
}

TEST_CASE("--from keeps the numbers that its file states", "[detect]") {
  const Patient machine;
  const auto partial =
      machine.write("partial.xml", run("trim - --gpus 0", detect(machine, "--pinned").out).out);
  const auto file = detect(machine, "--from " + partial).out;
  CHECK_THAT(file, says("<gpu dev=\"0\"") && says("<gpu number=\"1\""));
  CHECK(detect(machine, "--from " + machine.path("good.xml")).out == machine.goodFile());
}

TEST_CASE("for NCCL an AMD CPU's family is Linux's, unless the file is pinned", "[detect]") {
  const Patient machine;
  machine.write("proc/cpuinfo", "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 17\n");
  const auto file = detect(machine, "--for nccl-2.26").out;
  CHECK_THAT(file, says("familyid=\"25\""));
  CHECK_THAT(run("validate - --for nccl-2.26 --for nccl-2.32", file).out, !says("cpu-family"));
  CHECK_THAT(run("dump - --for nccl-2.22", file).out, says("familyid=\"25\""));
  CHECK_THAT(run("dump - --for rccl", file).out, says("familyid=\"175\""));
  CHECK_THAT(detect(machine, "--for nccl-2.26 --pinned").out, says("familyid=\"175\""));
  CHECK_THAT(detect(machine).out, says("familyid=\"175\""));
}

TEST_CASE("a narrow slot is remarked on where it is about to be pinned", "[detect]") {
  const Patient machine;
  machine.set("0000:24:00.0", "max_link_speed", "16.0 GT/s PCIe");
  for (const char* form : {"", "--template"})
    CHECK_THAT(detect(machine, form).err,
               says("NIC 0000:24:00.0 is narrow, Gen4 x16 where its peers have Gen5 x16"));
}

}  // namespace
}  // namespace topo::test
