#include "support/diagnoses.hpp"
#include "support/job_logs.hpp"
#include "support/run.hpp"
#include "support/text.hpp"
#include "topo/job/messages.hpp"

namespace topo::test {
namespace {}  // namespace

TEST_CASE("a sound job is summed up, and has no finding", "[job]") {
  const auto job = diagnosisOf(jobLog(3));
  CHECK(job["versions"] == nlohmann::json{"2.27.7"});
  REQUIRE(job["hosts"].size() == 3);
  CHECK(job["hosts"][1]["gpus"] == nlohmann::json{"0000:13:00.0", "0000:23:00.0"});
  CHECK(job["hosts"][1]["nics"] == nlohmann::json{"mlx5_0", "mlx5_1"});
  CHECK(job["hosts"][1]["rings"][0]["channels"] == 4);
  CHECK(job["diagnostics"].empty());
  CHECK(job["not_shown"].empty());
  CHECK_THAT(run("log - --strict", jobLog(3)).out, says("n[1-3]") && says("GPUDirect   yes") &&
                                                       says("4 x 24 = 96 GB/s") &&
                                                       says("NCCL_IB_TIMEOUT=20\n"));
}

TEST_CASE("a launcher's prefix, colour, line endings and other output change nothing", "[job]") {
  const auto log = jobLog(2);
  const auto plain = diagnosisOf(log);
  for (const auto* prefix :
       {" 3: ", "[1,3]<stdout>:", "[default3]:", "[pod/worker-0/main] ",
        "(Worker pid=7, ip=10.0.0.2) (Actor pid=8) ", "[2026-01-02 03:04:05] ", "2026-01-02T03:04:05.123Z ",
        "\x1b[36m(Worker pid=7)\x1b[0m ", "step 7: loss 0.25\n", " 42%|####  | 3/7\r"}) {
    INFO(prefix);
    CHECK(diagnosisOf(withEachLine(log, prefix)) == plain);
  }
  CHECK(diagnosisOf(withEachLine(log, "", "\r")) == plain);
  CHECK(diagnosisOf(withEachLine(log, "\x1b[32m", "\x1b[0m")) == plain);
  CHECK(diagnosisOf(replacedAll(log, "] NCCL INFO", "] someFunction, 12 NCCL INFO")) == plain);
  CHECK(diagnosisOf(std::string(700000, '#') + '\n' + log) == plain);
}

TEST_CASE("output that is glued to a host's name makes no new host", "[job]") {
  const auto hostsOf = [](const std::string& log) { return diagnosisOf(log)["hosts"].size(); };
  CHECK(hostsOf("sum" + jobLog(2)) == 2);
  CHECK(hostsOf(jobLog(2) + withEachLine(hostLog("n1", 0, 2), "  float   sum")) == 2);
  CHECK(hostsOf(jobLog(2) + "1:4100:4200 [0] NCCL INFO Connected all rings\n") == 2);
  CHECK(diagnosisOf(jobLog(2).substr(1))["hosts"][0]["name"] == "n1");
  CHECK(hostsOf(hostLog("n1", 0, 2) + hostLog("gn1", 1, 2)) == 2);
  CHECK(hostsOf(hostLog("1-worker", 0, 2) + hostLog("11-worker", 1, 2)) == 2);
}

TEST_CASE("files and directories are read as one job", "[job]") {
  const Scratch folder;
  folder.write("logs/rank0.log", hostLog("n1", 0, 2));
  folder.write("logs/deep/rank2.log", hostLog("n2", 1, 2));
  folder.write("logs/notes.txt", "nothing\n");
  const auto outcome = shell("topo log logs -f json", folder.root());
  CHECK(outcome.json() == diagnosisOf(jobLog(2)));
  CHECK_THAT(outcome.err, says("logs/notes.txt has no line of NCCL"));
  const auto partly =
      shell(Exit::Trouble, "topo log logs/rank0.log logs/notes.txt absent.log", folder.root());
  CHECK_THAT(partly.out, says("n1"));
  CHECK_THAT(partly.err, says("notes.txt: no line of NCCL or RCCL; run the job with NCCL_DEBUG=INFO") &&
                             says("absent.log"));
  CHECK_THAT(
      shell(Exit::Trouble, "gzip <logs/rank0.log >packed.log && topo log packed.log", folder.root()).err,
      says("packed.log: it is compressed with gzip"));
  CHECK_THAT(run(Exit::Trouble, "log -", "NCCL version 2.21.5+cuda12.4\n").err, says("NCCL_DEBUG=INFO"));
}

TEST_CASE("each release's spelling of a message is read", "[job]") {
  using Names = std::vector<std::string>;
  CHECK(parseDeviceList(
            "Using [0]a:1/IB/SHARP [1]={[1] b:1/RoCE, [2] c:1/RoCE} [2]d:1:0:1/IB [RO]; OOB e:1.2.3.4<0>") ==
        Names{"a", "b+c", "d"});
  CHECK(parseDeviceList("Using [RO]; OOB eth0:10.0.0.1<0>").empty());
  CHECK(parseConnection("Ring 00 : 3[5d000] -> 4[6000] [send] via NET/AWS Libfabric/3(6)/GDRDMA(PCI)/Shared")
            .value()
            .isDirect);
  CHECK(parseConnection("Channel 00/0 : 1[26000] -> 8[5000] [send] via NET/IB/2 comm 0x3c nRanks 16")
            .value()
            .device == 2);
  CHECK(parseConnection("Channel 00 : 1[1] -> 2[2] via direct shared memory").value().way ==
        Connection::Way::SharedMemory);
  CHECK(parseRingResult(
            "Pattern 4, crossNic 0, nChannels 12, speed 21.000000/21.000000, type NVL/PIX, sameChannels 1")
            .value()
            .bandwidth() == 252);
  CHECK_FALSE(parseRingResult("Pattern 4, crossNic 0, nChannels 12, bw 21.000000/2"));
  CHECK(
      diagnosisOf("RCCL version : 2.22.3-HEAD:abc1234\nn1:1:1 [0] NCCL INFO Using network IB\n")["library"] ==
      "rccl");
}

TEST_CASE("a host's tree is shown through the usual views", "[job]") {
  const auto log = jobLogWith(2, "PCI[48.0] - NIC/0-24000", "PCI[24.0] - NIC/0-24000");
  const auto tree = run("log - -f tree --host n2", log);
  CHECK_THAT(tree.out, says("n2  1 NUMA node, 2 GPUs, 2 NICs") && says("0000:24:00.0  Gen4 x16") &&
                           says("18 NVLinks") && says("mlx5_1  400 Gb/s"));
  CHECK_THAT(tree.err, says("guesses"));
  CHECK_THAT(run("log - -f svg", log).out, says("<svg") && says("NVSwitch"));
  auto withCards = replacedAll(replacedAll(jobLog(1), "- GPU/0-", "- DEV/0-"), "+ NVL[370.8] - NVS/0-0",
                               "+ LOC[5000.0] - GPU/0-13000");
  CHECK_THAT(run("log - -f tree", withCards).out, says("2 GPUs, 2 NICs"));
  CHECK_THAT(run(Exit::Trouble, "log - -f tree", replacedAll(log, "NIC/0-14000", "NIC/0-14 sum")).err,
             says("no whole tree"));
  CHECK_THAT(run(Exit::Trouble, "log - -f tree --host n9", log).err, says("no host \"n9\""));
}

TEST_CASE("lines that Docker or a log service has wrapped give the plain log's report", "[job]") {
  const auto reportOf = [](const std::string& file) {
    return shell(Exit::Findings, "topo log - --strict <" + file + " | tr -d 0-9",
                 TOPO_SOURCE_DIR "/tests/cases/log/wrapped-lines")
        .out;
  };
  CHECK(reportOf("docker-json.log") == reportOf("plain.log"));
  CHECK(reportOf("export.csv") == reportOf("plain.log"));
  const auto log = replacedAll(jobLog(2), "<0>", "\\u003c0\\u003e");
  CHECK(diagnosisOf(withEachLine(log, R"({"time": "12:00", "jsonPayload": {"message": ")", R"("}})")) ==
        diagnosisOf(jobLog(2)));
}

TEST_CASE("connections that cannot be read are a gap, and the summary does not speak for them", "[job]") {
  const auto out = run(Exit::Trouble, "log -", jobLogWith(2, "/GDRDMA", ",stdout")).out;
  CHECK_THAT(out, says("4 connections went unchecked") && says("could not tell") && !says("GPUDirect   yes"));
}

}  // namespace topo::test
