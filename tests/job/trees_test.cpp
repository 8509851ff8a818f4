#include "support/diagnoses.hpp"
#include "support/job_logs.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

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

}  // namespace
}  // namespace topo::test
