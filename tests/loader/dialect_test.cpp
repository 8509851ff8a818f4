#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("--for converts between dialects and says what it dropped", "[loader]") {
  const auto outcome = run("dump - --for nccl", kRcclFile);
  CHECK(outcome.out == replacedAll(kNcclFile, " sm=\"90\"", ""));
  CHECK_THAT(outcome.err, says("dropped gcn from 2 GPUs") && says("2 GPU links became <nvlink>"));
  run("validate - --strict", run("dump - --for nccl", sourceFile("share/examples/node.xml")).out);
  CHECK(run("dump - --for rccl", kRcclFile).out == kRcclFile);
  CHECK_THAT(run("dump - --for sccl", kRcclFile).out, !says("sm="));
  CHECK_THAT(run("dump - --for nccl-2.10", replacedAll(kNcclFile, "32.0", "16.0")).out,
             says("\"16 GT/s\"") && !says("PCIe"));
  run(Exit::Trouble, "dump - --for nccl-3", kNcclFile);
  const auto large = run("dump -", sourceFile("tests/cases/field/too-many-nodes/n256.xml"));
  CHECK_THAT(large.err, says("warning") && says("at most 255"));
}

}  // namespace
}  // namespace topo::test
