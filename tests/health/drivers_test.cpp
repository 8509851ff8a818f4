#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a driver that is not loaded is one error", "[health]") {
  const Patient node;
  node.remove("sys/class/kfd");
  CHECK_THAT(node.findings("no-driver"),
             says("error: the driver is not loaded, or has not started: KFD is absent"));
  for (const std::string bus : {"13", "23", "33", "43"})
    node.remove(node.directoryOf("0000:" + bus + ":00.0") + "/driver");
  CHECK_THAT(node.check(Exit::Findings, "--expect good.xml").out,
             says("the driver is not loaded: 4 GPUs") && says("(1 error"));
  CHECK_THAT(run(Exit::Findings, "check -", detect(node).out).out,
             says("no driver answered: 4 GPUs") && says("(1 error"));
}

TEST_CASE("what a container hides is not broken, in any form of the node", "[health]") {
  const Patient node;
  for (const std::size_t gpu : {1U, 2U, 3U}) node.remove(FakeMachine::kfdNode(gpu) + "/properties");
  node.remove(node.directoryOf("0000:44:00.0") + "/infiniband/mlx5_3");
  node.remove(node.directoryOf("0000:44:00.0") + "/net/ib3");
  node.remove("sys/class/infiniband/mlx5_3");
  node.remove("sys/class/net/ib3");
  for (const std::string form : {"xml", "inventory"}) node.write(form, detect(node, "-f " + form).out);
  for (const std::string form : {".", "xml", "inventory"}) {
    CHECK_THAT(shell("topo check --strict --expect good.xml " + form, node.root()).out,
               says("3 GPUs (0000:23:00.0, 0000:33:00.0 and 0000:43:00.0) are not visible here") &&
                   says("NIC 0000:44:00.0 is not visible here") && !says("healthy"));
  }
  CHECK_THAT(shell("topo diff xml inventory", node.root()).out,
             says("3 GPUs of a host went unseen") && !says("no hardware difference"));
  node.check(Exit::Clean, "--gpus 0-3 --nics mlx5_3");
  node.check(Exit::Findings, "--gpus 0-7");
  node.remove(FakeMachine::kfdNode(0) + "/properties");
  CHECK_THAT(node.findings("not-visible", "--gpus 0-3"), says("warning: 4 GPUs"));
}

TEST_CASE("an adapter that has lost its ports, and a device that does not answer", "[health]") {
  const Patient node;
  for (const std::string part : {"/infiniband", "/net"}) node.remove(node.directoryOf("0000:44:00.0") + part);
  node.remove("sys/class/infiniband/mlx5_3");
  node.remove("sys/class/net/ib3");
  CHECK(node.check(Exit::Findings, "-f line --expect good.xml").out ==
        "ports-lost: NIC 0000:44:00.0 has a driver, but no port, which hurts GPU 0000:43:00.0\n");
  node.set("0000:13:00.0", "current_link_width", "63");
  CHECK(node.findings("gpu-lost") == "error: GPU 0000:13:00.0 is lost: it no longer answers on the bus\n");
}

TEST_CASE("an adapter that has lost its RDMA device and kept its interface", "[health]") {
  const Patient node;
  node.remove("sys/class/infiniband/mlx5_3");
  CHECK(node.findings("ports-lost") == "error: NIC 0000:44:00.0 has the interface ib3, but no RDMA device\n");
}

TEST_CASE("links that NVML refuses to tell are unknown, and not down", "[health]") {
  const Scratch scratch;
  const auto sound = sourceFile("tests/cases/health/uverbs-hidden/pod-a.json");
  scratch.write("good.json", sound);
  scratch.write("refused.json", replaced(sound, R"(\"links\":[{\"count\":18,\"kind\":\"switch\"}])",
                                         R"(\"link_refusal\":\"a call returned 4\")"));
  CHECK_THAT(shell(Exit::Trouble, "topo check refused.json --expect good.json", scratch.root()).out,
             says("does not tell the links of GPU 0000:13:00.0") && !says("error"));
}

TEST_CASE("a file in use that cannot be read is not taken for a missing one", "[health]") {
  const Patient node;
  node.write("etc/rccl.conf", "NCCL_TOPO_FILE=/sys\n");
  CHECK_THAT(node.check(Exit::Trouble).out,
             says("could not read /sys: Is a directory") && !says("config-file-missing"));
}

TEST_CASE("a detail that cannot be read is never ok", "[health]") {
  const Patient node;
  node.makeDirectory("sys/class/infiniband/mlx5_1/fw_ver");
  const std::string line =
      "not-checked: could not read /sys/class/infiniband/mlx5_1/fw_ver: Is a directory\n";
  CHECK(node.check(Exit::Trouble, "-f line").out == line);
  node.check(Exit::Clean, "--ignore not-checked");
  CHECK(shell(Exit::Trouble, "topo snapshot --sysroot . | topo check - -f line", node.root()).out == line);
  CHECK(shell(Exit::Trouble, "topo dump . -f inventory | topo check - -f line", node.root()).out == line);
}

TEST_CASE("what NVML says of the driver, the links and the fabric", "[health][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  const auto reason = [&](const std::string& mode, Exit exit) {
    auto line = runLive(machine, "check --strict -f line", "nvml:" + mode, exit).out;
    CHECK(run(exit, "check --strict -f line -", runLive(machine, "detect -f inventory", "nvml:" + mode).out)
              .out == line);
    return line;
  };
  CHECK(reason("asleep", Exit::Clean) == "ok\n");
  CHECK(reason("mig", Exit::Clean) == "ok\n");
  CHECK(reason("denied", Exit::Clean) == "ok\n");
  CHECK_THAT(reason("mismatch", Exit::Findings), says("driver-mismatch: NVML is of another release"));
  CHECK_THAT(reason("crash", Exit::Trouble), says("not-checked: the GPUs went unchecked: NVML crashed"));
  CHECK(reason("down", Exit::Findings) == "gpu-links-down: GPU 0000:43:00.0 has 2 of its 18 NVLinks down\n");
  CHECK_THAT(reason("unregistered", Exit::Findings),
             says("fabric-registration: the fabric manager has not registered GPU 0000:13:00.0 and 3 more"));
  CHECK_THAT(reason("rejected", Exit::Findings), says("with status 999"));
  CHECK_THAT(reason("degraded", Exit::Findings),
             says("fabric-degraded: ") && says("has reduced bandwidth\n"));
  CHECK_THAT(reason("ecc", Exit::Findings), says("GPU 0000:43:00.0 has counted 3 uncorrected memory errors"));
  CHECK(reason("reset", Exit::Findings) ==
        "gpu-needs-recovery: GPU 0000:43:00.0 needs a reset, says its driver\n");
  CHECK_THAT(runLive(machine, "check", "nvml:reboot", Exit::Findings).out,
             says("needs a reboot of the host"));
  CHECK_THAT(reason("c2c-down", Exit::Findings), says("GPU 0000:13:00.0 has 1 of its 10 C2C links down"));
  CHECK_THAT(reason("unregistered STAND_IN_PATH=old", Exit::Findings), says("fabric-registration: "));
  CHECK(reason("idle STAND_IN_PATH=old", Exit::Clean) == "ok\n");
  CHECK_THAT(reason("no-p2p", Exit::Findings), says("no-p2p: "));
  CHECK(runLive(machine, "detect -f inventory").json()["gpus"][0]["clique"] ==
        "01020304-0000-0000-0000-000000000000:7");
  machine.set("0000:13:00.0", "current_link_speed", "2.5 GT/s PCIe");
  CHECK(reason("idle", Exit::Clean) == "ok\n");
  CHECK_THAT(reason("busy", Exit::Findings), says("link-degraded: GPU 0000:13:00.0 runs at Gen1"));
}

TEST_CASE("links that are all down are a fault on a board, and not on cards", "[health][live]") {
  FakeMachine board;
  board.addNode({"0x030200", "0x10de", "0x2941"});
  CHECK_THAT(runLive(board, "check", "nvml:dead", Exit::Findings).out,
             says("all 18 NVLinks are down on 4 GPUs") && says("(1 error"));
  FakeMachine cards;
  cards.addNode({"0x030200", "0x10de", "0x2331"});
  runLive(cards, "check --strict", "nvml:dead");
}

TEST_CASE("AMD SMI tells of a link that is down", "[health][live]") {
  FakeMachine machine;
  machine.addNode();
  CHECK_THAT(runLive(machine, "check").out, !says("SMI"));
  CHECK_THAT(runLive(machine, "check", "amd-smi:down", Exit::Findings).out,
             says("GPU 0000:43:00.0 has 1 of its 3 XGMI links down"));
}

TEST_CASE("a GPU that NVML does not list is lost only if this process may open it", "[health][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  const auto check = [&](Exit exit, const std::string& variables = "") {
    auto line = runLive(machine, "check -f line --ignore locked-memory", "nvml:short " + variables, exit).out;
    CHECK(run(exit, "check -f line --ignore locked-memory -",
              runLive(machine, "snapshot --anonymize", "nvml:short " + variables).out)
              .out == line);
    return line;
  };
  shell("mkdir dev; touch dev/nvidia{0..3}", machine.root());
  CHECK_THAT(check(Exit::Findings, "SLURM_JOB_ID=1"),
             says("gpu-lost: GPU 0000:13:00.0 is lost") && says("(and 2 more)"));
  shell("chmod 0 dev/nvidia{0,1}", machine.root());
  CHECK(check(Exit::Findings) == "gpu-lost: NVML cannot reach 1 GPU\n");
  shell("chmod 0 dev/nvidia2", machine.root());
  CHECK(check(Exit::Clean) == "ok\n");
  shell("rm dev/nvidia{0..2}", machine.root());
  CHECK(check(Exit::Clean, "PBS_JOBID=1") == "ok\n");
}

TEST_CASE("a short list is undecided where nothing tells a share from a loss", "[health][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  auto snapshot = runLive(machine, "snapshot", "nvml:short").json();
  snapshot["confinement"][""] = "none";
  const std::string line =
      "not-checked: the GPUs went unchecked: NVML lists 1 of 4 GPUs, and their files do not tell";
  CHECK_THAT(run(Exit::Trouble, "check -f line -", snapshot.dump()).out, says(line));
  // An older snapshot lists the files, and does not say which could be opened.
  snapshot["directories"]["/dev"] = "null/nvidia0/nvidia1/nvidia2/nvidia3";
  CHECK_THAT(run(Exit::Trouble, "check -f line -", snapshot.dump()).out, says(line));
}

TEST_CASE("NVML is found where the GPU Operator keeps it", "[health][live]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  const std::string check = TOPO_SOURCE_DIR "/tests/system/with_sys.sh . topo check -f line";
  shell(
      "mkdir -p run/nvidia/driver/usr/lib64; cp \"$(dirname \"$(command -v topo)\")\""
      "/stand_ins/libnvidia-ml.so.1 run/nvidia/driver/usr/lib64",
      machine.root());
  CHECK_THAT(shell(Exit::Findings, "STAND_IN=nvml:down " + check, machine.root()).out,
             says("2 of its 18 NVLinks down"));
}

}  // namespace
}  // namespace topo::test
