#include <fmt/format.h>

#include "support/diagnoses.hpp"
#include "support/gpu_boards.hpp"
#include "support/job_logs.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

std::string overSockets(int hosts) {
  auto log =
      replacedAll(jobLog(hosts), "NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB eth0:10.0.0.1<0>",
                  "NET/IB : No device found.");
  return replacedAll(replacedAll(replacedAll(log, "network IB", "network Socket"), "NET/IB/", "NET/Socket/"),
                     "/GDRDMA", "");
}

}  // namespace

TEST_CASE("sockets between hosts are a fault, and on one host none", "[job]") {
  const auto job = diagnosisOf(overSockets(2));
  CHECK(rulesIn(job) == "warning job-over-sockets\n");
  CHECK(job["diagnostics"][0]["range"] == "n[1-2]");
  CHECK_THAT(job["diagnostics"][0]["evidence"].get<std::string>(), says("via NET/Socket/0"));
  CHECK_THAT(job.dump(), says("found no RDMA device"));
  CHECK_THAT(run("log -", warningLine("Failed to open libibverbs.so[.1]") + overSockets(2)).out,
             says("libibverbs is missing"));
  CHECK_THAT(run("log -", infoLine("NCCL_IB_DISABLE set by environment to 1.") + overSockets(2)).out,
             says("NCCL_IB_DISABLE is set"));
  CHECK(rulesFor(warningLine("Failed to open libibverbs.so[.1]") + overSockets(1)) ==
        "note job-library-warning\n");
  run(Exit::Findings, "log - --strict", overSockets(2));
  run("log - --strict --ignore job-over-sockets", overSockets(2));
}

TEST_CASE("connections without GPUDirect are a fault, and lines that were cut short none", "[job]") {
  const auto staged = replacedAll(jobLog(2), "/GDRDMA", "");
  CHECK(rulesFor(staged) == "warning job-without-gpudirect\n");
  CHECK_THAT(run("log -", infoLine("NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'") + staged).out,
             says("peer-memory module nor DMA-BUF"));
  CHECK_THAT(run("log -", replacedAll(staged, "NVL/PXN", "NVL/PHB")).out, says("reached through a CPU"));
  CHECK(rulesFor(replacedAll(replacedAll(jobLog(2), "[send] via NET/IB/0/GDRDMA", "[send] via NET/IB/0"),
                             "[send] via NET/IB/1/GDRDMA", "[send] via NET/IB/1")) ==
        "note job-without-gpudirect\n");
  const std::string line = "n3:1:1 [0] NCCL INFO Channel 01/0 : 1[1] -> 2[0] [receive] via NET/IB/0";
  for (const auto& end : {std::string(), std::string("/GDR\n"), std::string("step 7 loss\n"),
                          infoLine("Connected all rings")}) {
    INFO(end);
    CHECK_THAT(rulesFor(jobLog(2).append(line).append(end), Exit::Trouble), !says("gpudirect"));
  }
  CHECK(rulesFor(replaced(jobLog(2), "/GDRDMA", "")).empty());
  CHECK(rulesFor(infoLine("NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'") + jobLog(1)).empty());
}

TEST_CASE("the odd host stands out among many", "[job]") {
  const auto fewer = diagnosisOf(jobLogWith(40, " [1]mlx5_1:1/IB", ""));
  CHECK(rulesIn(fewer) == "warning job-hosts-differ\n");
  CHECK(fewer["diagnostics"][0]["message"] ==
        "n40 differs from the other hosts: 1 NIC instead of 2 (without mlx5_1)");
  CHECK_THAT(run("log -", jobLogWith(3, "nChannels 4", "nChannels 3")).out,
             says("n3 differs") && says("falls from 96 to 72 GB/s"));
  CHECK_THAT(run("log -", jobLogWith(3, "1/50.000000", "1/25.000000")).out,
             says("n3 differs") && says("runs at 200 Gb/s instead of 400"));
  CHECK_THAT(run("log -", jobLogWith(3, "mlx5_1:1/IB", "mlx5_1:1/RoCE")).out,
             says("n3 differs from the other hosts: 1 RoCE port instead of 0"));
  CHECK(rulesFor(jobLogWith(3, "mlx5_1", "mlx5_7")) == "note job-hosts-differ\n");
}

TEST_CASE("hosts of different communicators, or with lines missing, do not differ", "[job]") {
  CHECK(rulesFor(hostLog("a", 0, 1) + replacedAll(hostLog("b", 0, 1), "nChannels 4", "nChannels 3")).empty());
  CHECK(
      rulesFor(hostLog("a", 0, 2) +
               replacedAll(replacedAll(hostLog("b", 0, 2), "nChannels 4", "nChannels 3"), "c0ffee", "decaf"))
          .empty());
  CHECK(rulesFor(jobLog(2) + replacedAll(replacedAll(hostLog("n2", 0, 1), "nChannels 4", "nChannels 1"),
                                         "c0ffee", "decaf"))
            .empty());
  CHECK(rulesFor(jobLogWith(2, " [1]mlx5_1:1/IB [RO]; OOB eth0:10.0.0.1<0>", "")).empty());
  CHECK(rulesFor(replaced(jobLog(2),
                          "n2:4100:4200 [0] NCCL INFO                             + NVL[370.8] - NVS/0-0\n",
                          ""))
            .empty());
}

TEST_CASE("host memory between GPUs is a warning only if something speaks against it", "[job]") {
  const auto shared = replacedAll(jobLog(1), "P2P/CUMEM", "SHM/direct/direct");
  CHECK(rulesFor(shared) == "warning job-through-host-memory\n");
  const auto withoutLinks = replacedAll(shared, "NVL[370.8] - NVS/0-0", "SYS[16.0] - CPU/0-1");
  CHECK(rulesFor(withoutLinks) == "note job-through-host-memory\n");
  CHECK_THAT(run("log -", infoLine("NCCL_P2P_DISABLE set by environment to 1.") + withoutLinks).out,
             says("warning: ") && says("NCCL_P2P_DISABLE is set"));
}

TEST_CASE("a topology file that was named and not opened is a fault", "[job]") {
  CHECK(rulesFor(infoLine("Could not open XML topology file /etc/topo.xml : No such file or directory") +
                 jobLog(1)) == "warning job-file-not-opened\n");
  CHECK(rulesFor(infoLine("Could not open XML topology file /var/run/nvidia-topologyd/virtualTopology.xml : "
                          "No such file") +
                 jobLog(1))
            .empty());
  CHECK_THAT(run("log - --strict", infoLine("Loading topology file /etc/topo.xml") + jobLog(1)).out,
             says("/etc/topo.xml"));
}

TEST_CASE("releases and settings must agree within a communicator", "[job]") {
  CHECK(rulesFor(jobLogWith(3, "2.27.7", "2.26.2")) == "warning job-versions-differ\n");
  CHECK(rulesFor(hostLog("a", 0, 1) + replacedAll(hostLog("b", 0, 1), "2.27.7", "2.26.2")) ==
        "note job-versions-differ\n");
  CHECK(rulesFor(
            jobLog(2) +
                warningLine("Mismatched NCCL version detected : rank 1 version 22602 rank 0 version 22707"),
            Exit::Findings) == "error job-versions-differ\n");
  CHECK_THAT(run("log -", jobLogWith(3, "to 20.", "to 14.")).out,
             says("NCCL_IB_TIMEOUT is 14 on n3, and 20 on n[1-2] [job-settings-differ]"));
  CHECK(rulesFor(jobLogWith(3, "NCCL_IB_TIMEOUT set by environment to 20.", "Connected all trees")) ==
        "note job-settings-differ\n");
  CHECK(rulesFor(infoLine("NCCL_ALGO set by environment to Ring") + jobLog(3)).empty());
}

TEST_CASE("ranks that never finish are an error only if the log shows the job's end", "[job]") {
  const auto waiting = replacedAll(hostLog("n1", 0, 2), "Init COMPLETE", "waiting");
  CHECK(rulesFor(waiting) == "note job-ranks-stalled\n");
  const auto stopped =
      waiting + "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02 DUE TO TIME LIMIT ***\n";
  CHECK(rulesFor(stopped, Exit::Findings) == "error job-ranks-stalled\n");
  CHECK_THAT(run(Exit::Findings, "log -", stopped).out, says("no start of 2 others, from rank 2, 3"));
  CHECK(rulesFor(replaced(jobLog(1), "Init COMPLETE", "Init COM") + "DUE TO TIME LIMIT\n").empty());
  CHECK(rulesFor(stopped + "n1:4100:4200 [0] NCCL INFO Connected all rings [repeated 7x across cluster]\n")
            .empty());
}

TEST_CASE("several processes with one rank each are a fault, and one such process none", "[job]") {
  const auto alone = [](int process) {
    return fmt::format(
        "n1:{0}:{0} [0] NCCL INFO comm 0x1 rank 0 nranks 1 cudaDev 0 busId 13000 - Init COMPLETE\n", process);
  };
  CHECK(rulesFor(alone(1) + alone(2)) == "warning job-single-ranks\n");
  CHECK(rulesFor(alone(1) + alone(1)).empty());
  CHECK(rulesFor(alone(1) + alone(2) + jobLog(1)).empty());
}

TEST_CASE("the library's own warnings are explained", "[job]") {
  CHECK(
      rulesFor(jobLog(2) + warningLine("Cannot initialize CollNet, using point-to-point network instead")) ==
      "warning job-collnet-failed\n");
  CHECK(rulesFor(jobLog(2) + infoLine("CollNet 00 : 8 [receive] via COLLNET/SHARP/0/GDRDMA")).empty());
  CHECK_THAT(run(Exit::Findings, "log -", warningLine("XML Parse error : expecting '<', got 'x'")).out,
             says("<stdin>:2: error: ") && says("topo validate"));
  CHECK_THAT(run("log -", infoLine("Could not find a path for pattern 4, falling back to simple order")).out,
             says("warning: ") && says("topo plan"));
  CHECK(rulesFor(
            warningLine("Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 13000") + jobLog(1),
            Exit::Findings) == "error job-library-warning\n");
  CHECK(rulesFor(warningLine("Request ended with error 12 from peer 7") +
                 warningLine("Request ended with error 12 from peer 9")) == "warning job-library-warning\n");
  CHECK(rulesFor(warningLine("Something harmless") + infoLine("Attribute coll of node net not found")) ==
        "note job-library-warning\n");
}

TEST_CASE("the warnings with which jobs commonly end are errors, each with its cure", "[job]") {
  const std::vector<std::pair<std::string, std::string>> cures{
      {"NET/IB : Got completion with error 12, opcode 0, len 0", "ib_write_bw"},
      {"NET/IB: Got completion from peer 10.0.0.3<4123> with status=12 opcode=0", "ib_write_bw"},
      {"Call to ibv_modify_qp failed with error Connection timed out", "NCCL_IB_GID_INDEX"},
      {"Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory", "ulimit -l"},
      {"Bootstrap : no socket interface found", "NCCL_SOCKET_IFNAME"},
      {"Cuda failure 2 'out of memory'", "topo memory"}};
  for (const auto& [warning, cure] : cures)
    CHECK_THAT(run(Exit::Findings, "log -", warningLine(warning)).out, says("error: ") && says(cure));
  for (const auto* warning : {"socketProgress: Connection closed by remote peer n2<4123>",
                              "NET/IB : mlx5_2:1 Got async event : port error"})
    CHECK_THAT(run("log -", warningLine(warning)).out, says("warning: ") && !says("the library warns"));
}

TEST_CASE("a library's warning says where it was logged, whichever host it names", "[job]") {
  // The name n10 holds that of n1, which logs the warning.
  for (const std::string peer : {"n2", "n10"}) {
    const auto warning = "Lost the peer " + peer + "<4242>";
    CHECK_THAT(run("log -", jobLog(10) + warningLine(warning)).out,
               says("the library warns: " + warning) && says(warning + "\n      = on n1\n"));
  }
  CHECK_THAT(run("log -", jobLogWith(3, "nChannels 4", "nChannels 3")).out,
             says("n3 differs") && !says("= on n3"));
}

TEST_CASE("a log says what it does not show", "[job]") {
  const auto out = run("log -", infoLine("Using network Socket")).out;
  CHECK_THAT(out, says("This log does not show") && says("(GRAPH)") && says("by RDMA") &&
                      says("NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH,NET"));
}

TEST_CASE("a job is set beside its node's ports and plan", "[job]") {
  const Scratch folder;
  folder.write("eight.xml", Board{Board::Wiring::NvSwitch}.xml());
  shell("topo trim eight.xml --gpus 0,1 --nics =mlx5_0,mlx5_1 -o two.xml", folder.root());
  const auto beside = [&](const std::string& log, const std::string& node) {
    folder.write("job.log", log);
    return shell("topo log job.log -f json --against " + node, folder.root()).json();
  };
  const auto sound = beside(jobLog(2), "two.xml");
  CHECK(rulesIn(sound).empty());
  CHECK(sound["against"]["planned"]["channels"].get<double>() *
            sound["against"]["planned"]["speed_inter"].get<double>() ==
        96);
  CHECK_THAT(beside(jobLog(2), "eight.xml").dump(), says("did not see 6 ports of the node"));
  folder.write("init.log", shell("grep -Ev '===|CPU/|[+] ' job.log", folder.root()).out);
  CHECK(shell("topo log init.log -f json --against eight.xml", folder.root()).json()["against"]["planned"] ==
        beside(jobLog(2), "eight.xml")["against"]["planned"]);
  const auto elsewhere =
      shell("topo trim eight.xml --gpus 4-7 | topo log init.log --strict --against -", folder.root());
  CHECK_THAT(elsewhere.err, says("warning: - does not have the job's GPUs"));
  CHECK_THAT(elsewhere.out, !says("Planned"));
  const auto ofAmd = shell(
      R"(sed 's/class="0x0302[0-9]*"/& vendor="0x1002"/' eight.xml | topo log init.log --strict --against -)",
      folder.root());
  CHECK_THAT(ofAmd.err, says("has another vendor's GPUs") && !says("--for"));
  CHECK(rulesIn(beside(replacedAll(replacedAll(jobLog(2), "nChannels 4", "nChannels 1"), "2.27.7", "2.27.6"),
                       "two.xml")) == "note job-below-plan\n");
  CHECK(rulesIn(beside(replacedAll(replacedAll(jobLog(2), "nChannels 4", "nChannels 1"), "2.27.7", "2.30.7"),
                       "two.xml")) == "warning job-below-plan\n");
  CHECK(rulesIn(beside(replacedAll(jobLog(2), "NET/IB/1", "NET/IB/0"), "two.xml")) ==
        "note job-ports-unused\n");
}

TEST_CASE("a log of several runs, or of hosts with one name, says so", "[job]") {
  CHECK_THAT(
      run("log -", jobLog(2) + replacedAll(replacedAll(jobLog(2), "c0ffee", "decaf"), ":410", ":510")).err,
      says("several runs"));
  CHECK(run("log -", jobLog(2) + replacedAll(jobLog(2), "c0ffee", "decaf")).err.empty());
  CHECK_THAT(run("log -", hostLog("worker", 0, 2) + hostLog("worker", 1, 2)).out, says("share names"));
}

TEST_CASE("a rank's CPUs are read as a mask or as a list", "[job]") {
  const auto rulesUnder = [](const std::string& cpus) {
    return rulesFor(jobLog(1) + infoLine("Setting affinity for GPU 0 to " + cpus));
  };
  for (const char* oneCore : {"01", "0100,00000000,00000001", "7", "3,67"})
    CHECK(rulesUnder(oneCore) == "warning job-ranks-pinned\n");
  for (const char* several : {"ff", "0-31", "0,2,4,6", "55555555,55555555", "03", "12"})
    CHECK(rulesUnder(several).empty());
}

TEST_CASE("a host that lacks the NVLS of the others is named", "[job]") {
  const auto log = jobLog(2) + infoLine("NVLS multicast support is not available on dev 0", "n2");
  CHECK(rulesFor(log).empty());
  CHECK_THAT(run("log -", log + infoLine("NVLS multicast support is available on dev 0")).out,
             says("NVLS is not available on n2"));
}

}  // namespace topo::test
