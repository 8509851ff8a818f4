#include <fmt/format.h>

#include "support/run.hpp"
#include "topo/memory/workload.hpp"

namespace topo::test {
namespace {

TEST_CASE("control groups name the job or pod", "[memory]") {
  using Kind = Workload::Kind;
  const std::vector<std::pair<std::string, Workload>> cases{
      {"5:cpuset:/\n4:memory:/slurm/uid_1000/job_42/step_0", {Kind::SlurmJob, "42"}},
      {"0::/system.slice/n1_slurmstepd.scope/job_43/step_batch/user/task_0", {Kind::SlurmJob, "43"}},
      {"0::/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0/user", {Kind::SlurmJob, "sEKNKTV3WPV500"}},
      {"0::/kubepods/burstable/pod12-ab/9f3c", {Kind::KubernetesPod, "12-ab"}},
      {"0::/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod12_ab.slice/crio-9f3c.scope",
       {Kind::KubernetesPod, "12-ab"}},
      {"0::/system.slice/slurmstepd.scope/system", {}},
      {"0::/user.slice/job_7/podman-1.scope", {}}};
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK((workloadOf(text) == expected));
  }
}

TEST_CASE("KFD's holders, by job and process, and the rest", "[memory]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  machine.set("0000:13:00.0", "mem_info_vram_total", "16384");
  machine.set("0000:13:00.0", "mem_info_vram_used", "8192");
  for (const std::string pid : {"11", "12"}) {
    machine.write("sys/class/kfd/kfd/proc/" + pid + "/vram_1000", pid == "11" ? "1024\n" : "3072\n");
    machine.write("sys/class/kfd/kfd/proc/" + pid + "/vram_1001", "0\n");
    machine.write("proc/" + pid + "/comm", "python\x1b\n");
    machine.write("proc/" + pid + "/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0\n");
  }
  machine.write("sys/class/kfd/kfd/proc/13/vram_1000", "2048\n");
  machine.makeDirectory("sys/class/kfd/kfd/proc/14");
  CHECK(run("memory --sysroot " + machine.root()).out ==
        R"(GPU 0  0000:13:00.0  gfx942  8.0 KiB used of 16.0 KiB
├─ Slurm job 7                       4.0 KiB   50.0%
│  ├─ 12 python\x1b                  3.0 KiB   37.5%
│  └─ 11 python\x1b                  1.0 KiB   12.5%
├─ no job or pod                     2.0 KiB   25.0%
│  └─ 13 (ended, or not visible)     2.0 KiB   25.0%
└─ no process accounts for           2.0 KiB   25.0%

GPU 1  0000:23:00.0  gfx942  0 B used by processes
)");
}

TEST_CASE("a process is shown with its user", "[memory]") {
  FakeMachine machine;
  machine.addNode();
  for (const std::string pid : {"11", "12"}) {
    machine.write("sys/class/kfd/kfd/proc/" + pid + "/vram_1000", "1024\n");
    machine.write("proc/" + pid + "/comm", "python\n");
    machine.write("proc/" + pid + "/status", fmt::format("Name:\tpython\nUid:\t10{0}\t10{0}\n", pid));
  }
  machine.write("etc/passwd", "root:x:0:1011::/root:/bin/sh\ntrainer:x:1011:100::/home:/bin/sh\n");
  CHECK_THAT(run("memory --sysroot " + machine.root()).out,
             says("11 python (trainer)") && says("12 python (1012)"));
}

TEST_CASE("GPUs of which nothing is known are not shown as free", "[memory]") {
  FakeMachine machine;
  machine.addNode();
  const auto outcome = run(Exit::Trouble, "memory " + machine.root());
  CHECK_THAT(outcome.err, says("KFD's list of processes cannot be read"));
  CHECK_THAT(outcome.out, says("unknown how much is used") && !says("0 B"));
}

TEST_CASE("AMD GPUs without their driver's files are not taken for no GPUs", "[memory]") {
  FakeMachine machine;
  machine.addNode();
  machine.remove("sys/class/kfd");
  CHECK_THAT(run(Exit::Trouble, "memory " + machine.root()).err, says("KFD describes none of the AMD GPUs"));
}

}  // namespace
}  // namespace topo::test
