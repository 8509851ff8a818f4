#include <map>

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

// These run on the "live" machine of a mount namespace; tests/system/live.sh starts them if there can be one.

TEST_CASE("a library that knows no render node leaves KFD's", "[machine][live]") {
  FakeMachine machine;
  machine.addNode();
  const auto gpu = runLive(machine, "detect -f inventory").json()["gpus"][0];
  CHECK(gpu["render_node"].is_number());
  CHECK(gpu["render_node"] == detect(machine, "-f inventory").json()["gpus"][0]["render_node"]);
}

#ifdef TOPO_HAVE_HIP
TEST_CASE("HIP's answers are joined by address, whatever a job may see", "[machine][live]") {
  FakeMachine machine;
  machine.addNode();
  const auto outcome = runLive(machine, "detect --probe hip", "'hip:print' HIP_VISIBLE_DEVICES=0");
  CHECK_THAT(outcome.out, says(R"(<gpu number="0" sm="103" gcn="gfx90a" arch="129" rank="0"/>)"));
  CHECK_THAT(outcome.out, says(R"(<gpu number="3" sm="100" gcn="gfx90a" arch="129" rank="3"/>)"));
  CHECK_THAT(outcome.out + outcome.err, !says("BANNER"));
}

TEST_CASE("the vendors' libraries are asked side by side", "[machine][live]") {
  FakeMachine machine;
  machine.addNode();
  CHECK_THAT(runLive(machine, "detect --probe amd-smi,hip", "all:meet").err, !says("did not answer"));
  shell("ls amd-smi.started hip.started", machine.root());
}

TEST_CASE("HIP is asked only for what is still missing", "[machine][live]") {
  FakeMachine machine;
  machine.addNode();
  CHECK_THAT(runLive(machine, "detect", "hip:crash").err, !says("HIP"));
  const auto properties = FakeMachine::kfdNode(0) + "/properties";
  machine.write(properties, replaced(machine.read(properties), "gfx_target_version 90402\n", ""));
  CHECK_THAT(runLive(machine, "detect").out, says(R"(<gpu number="0" sm="304" gcn="gfx90a")"));
  for (const std::string mode : {"hang", "crash"}) {
    const auto outcome = runLive(machine, "detect --probe kfd,hip --probe-timeout 1", "hip:" + mode);
    CHECK_THAT(outcome.err, says(mode == "hang" ? "HIP did not answer" : "HIP crashed"));
    CHECK(occurrences(outcome.out, "<xgmi") == 12);
  }
}
#endif

TEST_CASE("NVML gives NVSwitch, peer and C2C links", "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  CHECK_THAT(runLive(machine, "detect").out, says(R"(<gpu number="3" sm="90" rank="0">
          <nvlink count="10" tclass="0x068000"/>
          <nvlink target="0000:c1:00.0" count="8" tclass="0x068000"/>
        </gpu>)"));
  CHECK(runLive(machine, "detect -f inventory").json()["gpus"][0]["firmware"] == "96.00.74.00.01");
  const auto mesh = runLive(machine, "detect", "nvml:mesh").out;
  CHECK(occurrences(mesh, R"(<nvlink target="0000:13:00.0" count="4" tclass="0x030200"/>)") == 3);
  run("validate --strict -", mesh);
  CHECK(occurrences(runLive(machine, "detect", "nvml:grace").out, R"(<c2c bw="44712" count="9"/>)") == 4);
}

TEST_CASE("NVML's links count while they sleep, and beyond eighteen", "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  CHECK(runLive(machine, "detect", "nvml:asleep").out == runLive(machine, "detect").out);
  CHECK_THAT(runLive(machine, "detect", "nvml:wide").out, says(R"(<nvlink count="28")"));
}

TEST_CASE("AMD SMI gives the links that KFD does, and is spared when KFD has answered", "[machine][live]") {
  FakeMachine machine;
  machine.addNode();
  CHECK(occurrences(runLive(machine, "detect --probe amd-smi").out, R"(count="1" tclass="0x120000"/>)") ==
        12);
  CHECK_THAT(runLive(machine, "detect --probe amd-smi", "amd-smi:fail").err, says("amdsmi_init returned 34"));
  CHECK_THAT(runLive(machine, "detect", "amd-smi:crash").err, !says("AMD SMI"));
}

TEST_CASE("a library that misbehaves spoils nothing", "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  const std::map<std::string, std::string> messages{{"hang", "NVML did not answer within 1 s"},
                                                    {"crash", "NVML crashed (Segmentation fault)"},
                                                    {"exit", "NVML ended its process with status 3"},
                                                    {"fail", "nvmlInit_v2 returned 9"}};
  for (const auto& [mode, message] : messages) {
    const auto outcome = runLive(machine, "detect --probe-timeout 1", "nvml:" + mode);
    CHECK_THAT(outcome.err, says(message));
    CHECK(occurrences(outcome.out, "0x030200") == 4);
    CHECK(occurrences(outcome.out, "<net ") == 4);
  }
  const auto printed = runLive(machine, "detect", "nvml:print");
  CHECK(printed.out + printed.err == runLive(machine, "detect").out);
}

TEST_CASE("no library is loaded for a vendor that is not on the bus", "[machine][live]") {
  FakeMachine machine;
  machine.addCpus(1);
  const auto outcome = runLive(machine, "detect --for nccl", "nvml:crash");
  CHECK(outcome.err ==
        "topo: found no GPU or NPU; if the machine has any, `topo check` says why they are not seen\n");
}

TEST_CASE("check sees a GPU that NVML has lost, also in a snapshot", "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  runLive(machine, "check --strict");
  const auto lost = runLive(machine, "check", "nvml:lost", Exit::Findings).out;
  CHECK_THAT(lost,
             says("GPU 0000:43:00.0 is lost: it is on the bus, but its driver does not offer it [gpu-lost]"));
  CHECK(run(Exit::Findings, "check --sysroot -", runLive(machine, "snapshot", "nvml:lost").out).out == lost);
}

TEST_CASE("DCMI names and links the NPUs, and ACL counts their cores", "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kAscendNpu);
  const auto xml = runLive(machine, "detect").out;
  CHECK_THAT(xml, says(R"(<npu dev="3" soc="Ascend910B3" ai_cores="20" vector_cores="40">
          <hccs target="0000:23:00.0" kind="sio"/>
          <hccs target="0000:33:00.0"/>)"));
  CHECK(run("detect --sysroot -", runLive(machine, "snapshot").out).out == xml);
  const auto second = runLive(machine, "detect --probe dcmi", "dcmi:v2").out;
  CHECK_THAT(second, says(R"(<npu dev="0" soc="Ascend950PR_9599" ai_cores="21">)"));
  CHECK(occurrences(second, "kind=\"ub\"") == 12);
}

TEST_CASE("Ascend error codes leave values unknown, and older releases give the same counts",
          "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kAscendNpu);
  CHECK_THAT(runLive(machine, "detect", "dcmi:denied").out,
             says(R"(soc="Ascend910B4" ai_cores="20" vector_cores="40"/>)"));
  CHECK_THAT(runLive(machine, "detect", "dcmi:fail").err, says("DCMI failed: dcmi_init returned -8013"));
  CHECK_THAT(runLive(machine, "detect", "acl:unsupported").out, says(R"(soc="Ascend910B3" ai_cores="20">)"));
  CHECK_THAT(runLive(machine, "detect", "acl:fail").err, says("aclInit returned 500000"));
  const auto old = runLive(machine, "detect", "none STAND_IN_PATH=old");
  CHECK(old.out + old.err == runLive(machine, "detect").out);
  CHECK_THAT(runLive(machine, "detect", "acl:fail").out, says(R"(soc="Ascend910B3" ai_cores="21">)"));
  CHECK_THAT(runLive(machine, "detect", "dcmi:plain").out, says(R"(soc="Ascend910B2")"));
}

TEST_CASE("a simulation answers the core counts, and forwards all else", "[machine][live]") {
  FakeMachine machine;
  machine.addNode(kAscendNpu);
  const auto listed = runLive(machine, "detect --simulate-soc Ascend910B1", "acl:crash");
  CHECK_THAT(listed.out,
             says(R"(soc="Ascend910B3" ai_cores="24" vector_cores="48" simulated="Ascend910B1">)"));
  CHECK(listed.err.empty());
  CHECK_THAT(runLive(machine, "detect --simulate-soc Ascend910B1", "dcmi:denied").out,
             says(R"(soc="Ascend910B4" ai_cores="24")"));
  CHECK_THAT(runLive(machine, "detect --simulate-soc Ascend910B9").out,
             says(R"(ai_cores="20" vector_cores="40">)"));
}

TEST_CASE("memory takes DCMI's 64 processes, and all of NVML's once", "[machine][live]") {
  FakeMachine ascend;
  ascend.addNode(kAscendNpu);
  const auto npu = runLive(ascend, "memory -f json").json()["devices"][0];
  CHECK(npu["workloads"][0]["processes"].size() == 64);
  CHECK(npu["unaccounted"] == 36 << 20);
  const auto denied = runLive(ascend, "memory -f json", "dcmi:denied");
  CHECK(denied.json()["devices"][0]["unaccounted"].is_null());
  CHECK_THAT(denied.err, says("the processes of NPU 0000:13:00.0 went unchecked: DCMI does not tell"));
  FakeMachine nvidia;
  nvidia.addNode(kNvidiaGpu);
  const auto gpu = runLive(nvidia, "memory -f json").json()["devices"][0];
  CHECK(gpu["workloads"][0]["processes"].size() == 70);
  CHECK(gpu["workloads"][0]["processes"][69]["bytes"].is_null());
  CHECK(gpu["unaccounted"] == 11000);
  CHECK(gpu["reserved"] == 20000);
  CHECK(gpu["number"] == 3);
  const auto refused = runLive(nvidia, "memory", "nvml:mig", Exit::Trouble);
  CHECK_THAT(refused.err,
             says("GPU 0000:13:00.0 went unchecked: NVML does not tell: nvmlDeviceGetMemoryInfo returned 4"));
  CHECK_THAT(refused.out, says("GPU 3  0000:13:00.0") && says("does not tell all of its processes"));
}

TEST_CASE("NVML is asked where the bus is hidden and /dev shows its driver", "[machine][live]") {
  FakeMachine machine;
  machine.addCpus(1);
  CHECK_THAT(runLive(machine, "check").out, says("the PCI bus is hidden here") && !says("no GPU found"));
  machine.write("dev/nvidiactl", "");
  CHECK(runLive(machine, "detect -f inventory").json()["gpus"].size() == 4);
  CHECK_THAT(runLive(machine, "check", "nvml:fail", Exit::Trouble).out, says("nvmlInit_v2 returned 9"));
  machine.remove("dev/nvidiactl");
  machine.write("dev/dxg", "");
  machine.addFunction("pcia1b2:00", "a1b2:00:00.0", {"0x030200", "0x1414", "0x008e"});
  CHECK_THAT(runLive(machine, "check", "nvml:down", Exit::Findings).out,
             says("NVLinks down") && !says("unknown-accelerator"));
}

}  // namespace
}  // namespace topo::test
