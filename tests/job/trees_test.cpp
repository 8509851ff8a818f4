#include <fmt/format.h>

#include "support/diagnoses.hpp"
#include "support/job_logs.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

#include <array>

namespace topo::test {
namespace {

/// The `job-slow-link` findings, as `hosts: message` lines.
std::string slowLinksLoggedIn(const std::string& log) {
  const auto job = diagnosisOf(log);
  std::string out;
  for (const auto& each : job["diagnostics"]) {
    if (each["rule"] == "job-slow-link")
      out += each["range"].get<std::string>() + ": " + each["message"].get<std::string>() + '\n';
  }
  return out;
}

TEST_CASE("a tree shows slow links, and the rings far NICs", "[job]") {
  CHECK(rulesFor(replacedAll(jobLog(2), "PCI[48.0] - GPU/0-23000", "PCI[0.2] - GPU/0-23000")) ==
        "warning job-slow-link\n");
  const auto far = replacedAll(jobLog(2), "NVL/PXN", "NVL/PHB");
  CHECK(rulesFor(far) == "note job-nic-far\n");
  CHECK_THAT(
      rulesFor(replacedAll(replacedAll(far, "+ PCI[48.0] - PCI/", "+ SYS[48.0] - CPU/"), "/GDRDMA", "")),
      says("warning job-nic-far"));
  CHECK(rulesFor(replacedAll(jobLog(1), "NVL/PXN", "NVL/PHB")).empty());
}

TEST_CASE("two GPUs must agree on the links between them", "[job]") {
  const auto pairWith = [](const std::string& back) {
    return infoLine("=== System : maxBw 20.0 totalBw 240.0 ===") + infoLine("CPU/0-0 (1/1/2)") +
           infoLine("+ PCI[24.0] - GPU/0-13000 (0)") + infoLine("              + NVL[240.0] - GPU/0-23000") +
           infoLine("+ PCI[24.0] - GPU/0-23000 (1)") +
           infoLine("              + NVL[" + back + "] - GPU/0-13000") + infoLine("==========");
  };
  CHECK(rulesFor(pairWith("240.0")).empty());
  CHECK_THAT(
      run("log -", pairWith("20.0")).out,
      says("GPU 0000:23:00.0 has 1 NVLink to GPU 0000:13:00.0, which has 12 back") && says("at line 5"));
}

TEST_CASE("hosts with one tree name a slow port each as its own list does", "[job]") {
  const auto hostWithSlowNet = [](const std::string& host, const std::string& name) {
    auto log = infoLine(
        "NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [2]" + name + ":1/IB [RO]; OOB eth0:10.0.0.1<0>", host);
    for (const char* message :
         {"=== System : maxBw 48.0 totalBw 48.0 ===", "CPU/0-0 (1/1/2)", "+ PCI[48.0] - GPU/0-13000 (0)",
          "+ PCI[48.0] - NIC/0-14000", "              + NET[50.0] - NET/0-0 (0/a0/1/50.000000)",
          "+ PCI[48.0] - NIC/0-24000", "              + NET[50.0] - NET/0-1 (0/a1/1/50.000000)",
          "+ PCI[48.0] - NIC/0-34000", "              + NET[25.0] - NET/0-2 (0/a2/1/25.000000)",
          "=========="})
      log += infoLine(message, host);
    return log;
  };
  CHECK(slowLinksLoggedIn(hostWithSlowNet("n1", "mlx5_2") + hostWithSlowNet("n2", "mlx5_7") +
                          hostWithSlowNet("n3", "mlx5_2")) ==
        "n[1,3]: port mlx5_2 runs at 200 Gb/s, and most others at 400 Gb/s\n"
        "n2: port mlx5_7 runs at 200 Gb/s, and most others at 400 Gb/s\n");
}

TEST_CASE("a slow link that sets one host apart is still reported for others", "[job]") {
  const std::string fast = "PCI[48.0] - GPU/0-23000";
  const std::string slow = "PCI[0.2] - GPU/0-23000";
  const auto oneOdd = jobLogWith(3, fast, slow);
  CHECK(rulesFor(oneOdd) == "warning job-hosts-differ\n");
  // Both hosts of another communicator have that link, so neither differs from the other.
  const auto bothSlow =
      replacedAll(replacedAll(hostLog("a1", 0, 2) + hostLog("a2", 1, 2), fast, slow), "c0ffee", "decaf");
  CHECK(rulesFor(oneOdd + bothSlow) == "warning job-hosts-differ\nwarning job-slow-link\n");
  CHECK(slowLinksLoggedIn(oneOdd + bothSlow) == "a[1-2]: the PCIe link of GPU 0000:23:00.0 has 0.19 GB/s\n");
}

TEST_CASE("hosts that share any communicator are compared, in whatever order their ranks log", "[job]") {
  const auto logOf = [](bool isLastReversed) {
    std::string log;
    for (int place = 0; place < 3; ++place) {
      auto lines = hostLog("n" + std::to_string(place + 1), place, 3);
      if (place == 2) lines = replacedAll(lines, " [1]mlx5_1:1/IB", "");
      const std::array ranks{
          shell("grep :4100: <<'END'\n" + lines + "END").out,
          replacedAll(shell("grep :4101: <<'END'\n" + lines + "END").out, "c0ffee", "beef")};
      log += place == 2 && isLastReversed ? ranks[1] + ranks[0] : ranks[0] + ranks[1];
    }
    return log;
  };
  for (const bool isLastReversed : {false, true}) {
    const auto outcome = run("log -", logOf(isLastReversed));
    CHECK_THAT(outcome.out, says("n3 differs from the other hosts: 1 NIC instead of 2"));
    CHECK(outcome.err.empty());
  }
}

TEST_CASE("another choice of GPUs is no fault, and hides none", "[job]") {
  const auto other = jobLogWith(3, "GPU/0-23000", "GPU/0-27000");
  CHECK(rulesFor(other).empty());
  const auto last = other.find("n3:");
  CHECK_THAT(run("log -", other.substr(0, last) + replacedAll(other.substr(last), "PCI[48.0] - PCI/0-11000",
                                                              "PCI[24.0] - PCI/0-11000"))
                 .out,
             says("n3 differs"));
}

TEST_CASE("what all hosts' trees lack alike is found by the rules of check", "[job]") {
  CHECK_THAT(run("log -", replacedAll(jobLog(2), "PCI[48.0] - NIC", "PCI[24.0] - NIC")).out,
             says("which is less than its port"));
  auto h100 = replacedAll(jobLog(2), "NVL[370.8]", "NVL[350.2]");
  for (const char* rank : {"0", "1", "2", "3"})
    h100 = replacedAll(h100, fmt::format("3000 ({})", rank), "3000 (10de233010de16c1)");
  CHECK_THAT(run("log -", h100).out, says("no GPU has more than 17 NVLinks, where the H100 has 18"));
}

}  // namespace
}  // namespace topo::test
