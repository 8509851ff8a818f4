#include <fmt/format.h>

#include "support/run.hpp"

#include "support/diagnoses.hpp"
#include "support/job_logs.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

std::string warningOf(const std::string& host, const std::string& message, const std::string& time = "") {
  return fmt::format("\n{}{}:4100:4300 [0] transport/net_ib.cc:9 NCCL WARN {}\n", time, host, message);
}

std::string lostPeer(const std::string& host, int peer) {
  return warningOf(
      host, fmt::format("NET/IB: Got completion from peer 10.0.0.{}<4000> with status=12 hca mlx5_1", peer));
}

/// Each of its hosts has an address of its own.
std::string addressedJob(int hosts) {
  std::string log;
  for (int place = 0; place < hosts; ++place)
    log += replacedAll(hostLog(fmt::format("n{}", place + 1), place, hosts), "10.0.0.1<",
                       fmt::format("10.0.0.{}<", place + 1));
  return log;
}

std::string blamedIn(const std::string& lines, int hosts = 5) {
  return run(Exit::Findings, "log - -f hosts", addressedJob(hosts) + lines).out;
}

TEST_CASE("the host to look at is the one that the complaints have in common", "[job]") {
  CHECK(blamedIn(lostPeer("n1", 2) + lostPeer("n3", 2)) == "n2\n");
  CHECK(blamedIn(lostPeer("n4", 1) + lostPeer("n4", 2)) == "n4\n");
  CHECK(blamedIn(lostPeer("n5", 4) + lostPeer("n1", 5) + lostPeer("n4", 3)) == "n3\n");
  CHECK(blamedIn(lostPeer("n1", 2), 2) == "n[1-2]\n");
  const auto closed =
      warningOf("n1", "socketProgress: Connection closed by remote peer n3.example.org<4123>");
  CHECK(blamedIn(closed + "n1:4100:4300 [0] NCCL INFO misc/socket.cc:47 -> 6\n") == "n3\n");
}

std::string uncaught(int rank, const std::string& exception) {
  return fmt::format(
      "[rank{0}]: Traceback (most recent call last):\n[rank{0}]:   File \"train.py\", line 8\n[rank{0}]: "
      "{1}\n",
      rank, exception);
}

std::string timeoutsOfAllBut(int silent) {
  std::string lines;
  for (int rank = 0; rank < 10; ++rank) {
    if (rank != silent)
      lines += fmt::format(
          "[rank{0}]:[E ProcessGroupNCCL.cpp:632] [Rank {0}] Watchdog caught collective operation timeout: "
          "WorkNCCL(SeqNum=8)\n",
          rank);
  }
  return lines;
}

TEST_CASE("a rank that crashes is the cause of the waits and the losses that follow", "[job]") {
  const auto crash = uncaught(5, "RuntimeError: CUDA error: uncorrectable ECC error encountered");
  const auto closed = [](const std::string& host, int peer) {
    return warningOf(host,
                     fmt::format("socketProgress: Connection closed by remote peer 10.0.0.{}<4123>", peer));
  };
  CHECK_THAT(run(Exit::Findings, "log -", addressedJob(5) + crash + timeoutsOfAllBut(5)).out,
             says("error: rank 5 on n3 ended badly: RuntimeError: CUDA error: uncorrectable ECC error"));
  CHECK(blamedIn(crash + std::string(100'000, '\n') + closed("n1", 2) + lostPeer("n2", 3)) == "n3\n");
  CHECK(blamedIn(uncaught(0, "RuntimeError: Connection closed by peer") + crash) == "n3\n");
  CHECK(blamedIn(timeoutsOfAllBut(5)) == "n3\n");
  CHECK(blamedIn("srun: error: n3: task 5: Exited with exit code 1\n" + timeoutsOfAllBut(-1)) == "n3\n");
  CHECK(blamedIn(closed("n2", 3) + closed("n1", 2) + closed("n4", 2) + timeoutsOfAllBut(-1)) == "n3\n");
  CHECK(blamedIn(warningOf("n1", "Could not find real path of /sys/x") +
                 "srun: error: n3: task 5: Segmentation fault\n") == "n3\n");
  CHECK(blamedIn(lostPeer("n3", 2) +
                 warningOf("n3", "NET/IB : mlx5_1:1 Got async error event: port error")) == "n3\n");

  std::string everywhere;
  for (int rank = 0; rank < 10; ++rank) everywhere += uncaught(rank, "KeyError: 'lr'");
  CHECK(blamedIn(everywhere).empty());
  CHECK(blamedIn(uncaught(0, "torch.distributed.DistStoreError: Timed out waiting for clients")).empty());
}

TEST_CASE("each launcher's word of a bad end is an error, with the host if it names one", "[job]") {
  const auto [lines, host] = GENERATE(table<std::string, std::string>(
      {{"srun: error: Node failure on n3\n", "n3\n"},
       {"slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 10:00 DUE TO NODE FAILURE ***\n", ""},
       {"slurmstepd: error: Detected 1 oom_kill event\nsrun: error: n3: task 5: Out Of Memory\n", "n3\n"},
       {"MPI_ABORT was invoked on rank 5 in communicator MPI_COMM_WORLD\n", "n3\n"},
       {"ORTE has lost communication with a remote daemon.\n  Remote daemon: [[1,0],2] on node n3\n", "n3\n"},
       {"=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   PID 4101 RUNNING AT n3\n", "n3\n"},
       {"ChildFailedError:\n  host      : n2\nRoot Cause (first observed failure):\n  host      : "
        "n3.example.org\n",
        "n3\n"},
       {"ray.exceptions.ActorDiedError: The actor died\n\tip: 10.0.0.3\n", "n3\n"},
       {"pdsh@n1: n3: ssh exited with exit code 247\n", "n3\n"},
       {"  what():  [PG ID 0 PG GUID 0(default_pg) Rank 5] Process group watchdog thread terminated with "
        "exception: CUDA error: x\n",
        "n3\n"},
       {"run.sh: line 12:  4101 Killed     python train.py\n", ""},
       {"command terminated with exit code 137\n", ""},
       {"XlaRuntimeError: INTERNAL: NCCL operation ncclAllReduce(a, b) failed: unhandled system error\n",
        ""}}));
  CHECK(blamedIn(lines) == host);
}

TEST_CASE("a program that only quotes a failure has not failed", "[job]") {
  CHECK_THAT(run("log -", addressedJob(2) + "prompt: How do I fix 'Segmentation fault (core dumped)'?\n").out,
             says("no finding"));
}

TEST_CASE("a log that is one line of JSON is refused, with the way to read it", "[job]") {
  CHECK_THAT(run(Exit::Trouble, "log -", R"([{"log":"n1:1:1 [0] NCCL INFO a"},{"log":"b"}])").err,
             says("jq -c '.[]'"));
}

TEST_CASE("what failed first leads, and the rest follows from it", "[job]") {
  const auto noMemory = [](const std::string& time) {
    return warningOf("n4", "Cuda failure 2 'out of memory'", time);
  };
  const auto report = diagnosisOf(addressedJob(5) + noMemory("") + lostPeer("n1", 4), Exit::Findings);
  CHECK(rulesIn(report) == "error job-library-warning\nnote job-library-warning\n");
  CHECK(report["hosts_to_look_at"] == nlohmann::json{"n4"});
  CHECK(blamedIn(warningOf("n2", "NET/IB : mlx5_1:1 Got async event : port error") + lostPeer("n1", 3)) ==
        "n2\n");
  // One host's file may stand before another's that has an earlier line.
  const auto late = warningOf("n1", "NET/IB: Got completion from peer 10.0.0.4<1>", "[2026-01-02 03:04:09] ");
  CHECK_THAT(diagnosisOf(addressedJob(5) + late + noMemory("[2026-01-02 03:04:05] "),
                         Exit::Findings)["diagnostics"][0]
                 .dump(),
             says("no memory left"));
}

TEST_CASE("an unknown warning is an error if its rank gets no further", "[job]") {
  const auto failing =
      warningLine("Something odd") + infoLine("transport/net.cc:1298 -> 6 [Progress Thread]");
  CHECK(rulesFor(jobLog(1) + failing, Exit::Findings) == "error job-library-warning\n");
  CHECK(rulesFor(failing + jobLog(1)) == "warning job-library-warning\n");
  CHECK(rulesFor(warningLine("Something odd") + jobLog(1)) == "note job-library-warning\n");
  CHECK(rulesFor(warningLine("Something odd")) == "warning job-library-warning\n");
  CHECK(rulesFor(jobLog(1) + infoLine("group.cc:76 -> 2 [Async thread]"), Exit::Findings) ==
        "error job-library-warning\n");
  CHECK(rulesFor(jobLog(1) + infoLine("misc/socket.cc:47 -> 3")).empty());
}

TEST_CASE("no line that carries a warning is dropped", "[job]") {
  const std::string warning = "NCCL WARN Duplicate GPU detected\n";
  for (const std::string before : {"loss 2.31n2:4100:4200 [0] init.cc:9 ", "init.cc:9 "})
    CHECK_THAT(run(Exit::Findings, "log -", jobLog(2).append(before).append(warning)).out,
               says("two ranks use one GPU"));
  CHECK_THAT(run("log -", warningLine("Channel 3 is odd")).out, says("the library warns: Channel 3"));
}

TEST_CASE("PyTorch's errors and a launcher's last words are failures", "[job]") {
  const std::string error =
      "[rank2]: torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:275, unhandled system "
      "error, NCCL version 2.27.7\n"
      "[rank2]: ncclSystemError: System call failed.\n[rank2]: Last error:\n";
  CHECK_THAT(run(Exit::Findings, "log -", error + "[rank2]: Bootstrap : no socket interface found\n").out,
             says("set NCCL_SOCKET_IFNAME"));
  CHECK(blamedIn(error + "[rank2]: Something odd\n") == "n2\n");
  CHECK_THAT(run(Exit::Findings, "log -", jobLog(2) + error + "[rank2]: \n").out,
             says("rank 2 on n2 failed: the library returned \"unhandled system error\""));
  std::string timeouts;
  for (const int rank : {0, 2, 6, 9})
    timeouts += fmt::format(
        "[rank{}]:[E ProcessGroupNCCL.cpp:6] Watchdog caught collective operation timeout: "
        "WorkNCCL(SeqNum=8)\n",
        rank);
  CHECK(blamedIn(timeouts) == "n3\n");
  CHECK(blamedIn("srun: error: n4: task 7: Segmentation fault\nsrun: error: n1: tasks 0-1: Terminated\n") ==
        "n4\n");
  CHECK(blamedIn("mpirun noticed that process rank 3 with PID 0 on node n2 exited on signal 9 (Killed).\n") ==
        "n2\n");
  const std::string traceback =
      "Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: no\n";
  CHECK(rulesFor(jobLog(2) + traceback, Exit::Findings) == "error job-failed\n");
  CHECK(rulesFor(jobLog(2) + traceback + "step 1\nstep 2\nstep 3\nstep 4\n").empty());
  CHECK(rulesFor(jobLog(2) + "slurmstepd: error: *** JOB 1 CANCELLED DUE TO TIME LIMIT ***\nsrun: error: n1: "
                             "task 0: Exited with exit code 1\n")
            .empty());
}

TEST_CASE("the errors that are returned as CollNet is given up end nothing", "[job]") {
  const auto log = jobLog(2) + warningLine("NET/IB :SHARP coll init error: Cannot create SHArP job(-11)") +
                   infoLine("init.cc:765 -> 2");
  CHECK(rulesFor(log) == "warning job-collnet-failed\n");
}

}  // namespace
}  // namespace topo::test
