#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// The sample with `number` for `dev`, and its GPUs and its NIC out of the library's sight.
std::string safelySpelt(std::string file) {
  file = replacedAll(file, " dev=", " number=");
  file = replacedAll(replacedAll(file, "<gpu ", "<seen><gpu "), "</gpu>", "</gpu></seen>");
  return replacedAll(replacedAll(file, "<nic>", "<seen><nic>"), "</nic>", "</nic></seen>");
}

TEST_CASE("number and <seen> are read as if they were plain", "[xml]") {
  const auto plain = GENERATE(kNcclFile, kRcclFile);
  const auto safe = safelySpelt(plain);
  for (const char* command :
       {"dump - -f json", "dump - -f inventory", "dump - -f tree", "dump - -f paths --policy",
        "plan - -f json", "check - -f json", "trim - --template", "trim - --gpus 1 -f json"}) {
    INFO(command);
    CHECK(run(command, safe).out == run(command, plain).out);
  }
}

TEST_CASE("dump and trim keep number and <seen>", "[xml]") {
  const auto safe = safelySpelt(kNcclFile);
  CHECK(occurrences(run("dump -", safe).out, "<seen>") == 3);
  const auto trimmed = run("trim - --gpus 1", safe).out;
  CHECK(occurrences(trimmed, "<seen>") == 2);
  CHECK_THAT(trimmed, says("<gpu number=\"1\"") && !says(" dev="));
}

TEST_CASE("a GPU that loses a link to trim is left to the library", "[xml]") {
  CHECK_THAT(run("trim - --gpus 1", replacedAll(kNcclFile, " dev=", " number=")).out, says("<seen>"));
  CHECK_THAT(run("trim - --gpus 1", kNcclFile).out, !says("<seen>"));
}

TEST_CASE("to a library, number and <seen> say nothing", "[xml]") {
  const auto safe = safelySpelt(GENERATE(kNcclFile, kRcclFile));
  CHECK(run("validate - -f json", safe).json()["files"][0]["diagnostics"].empty());
  CHECK_THAT(run(Exit::Findings, "validate - --complete --strict", safe).out,
             says("leaves out what <seen> holds") && says("--pinned"));
  CHECK_THAT(run(Exit::Findings, "validate - --complete", replacedAll(kNcclFile, " dev=", " number=")).out,
             says("has no dev") && says("--pinned"));
}

}  // namespace
}  // namespace topo::test
