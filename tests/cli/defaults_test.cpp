// Cases in which a default once did harm.

#include "support/folder_cases.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("the defaults do no harm", "[cli]") {
  using enum Exit;
  checkCases(
      "defaults",
      {{"detect-pins-faults",
        "detect slow-port.json | topo plan - --against sound.json --nodes 2",
        Clean,
        {"160 GB/s"},
        {"down from"}},
       {"detect-pins-faults",
        "diff <(topo detect sound.json) <(topo detect slow-port.json)",
        Findings,
        {"[nic-speed]"}},
       {"detect-pins-faults",
        "detect gen4-slot.json --template 2>&1 >/dev/null",
        Clean,
        {"is narrow, Gen4 x16"}},
       {"dump-empty-attribute", "plan dump.xml --nodes 1", Clean, {"all-reduce"}},
       {"dump-empty-attribute", "dump dump.xml | topo validate -", Clean, {"loads in"}, {"note"}},
       {"dump-empty-attribute", "diff dump.xml dump.xml", Clean, {}},
       {"graph-net-numbers", "graph-load decimal.xml --topology node.xml", Findings, {"[graph-net-unknown]"}},
       {"graph-net-numbers", "graph-load hex.xml --topology node.xml", Clean, {}},
       {"graph-net-numbers",
        "graph-load hex.xml --topology <(topo trim node.xml --nics =mlx5_10)",
        Findings,
        {"[graph-net-unknown]"}}});
}

TEST_CASE("a nameless attribute is read past and can be fixed; a space before = is not one", "[cli]") {
  const Scratch folder;
  const auto dump = replaced(replacedAll(kNcclFile, "/>", " =\"\"/>"), "<nic>", "<nic =\"\" =\"\">");
  CHECK(run("dump -", dump).out == run("dump -", kNcclFile).out);
  CHECK_THAT(run("dump -", replaced(dump, "<nic ", "<nic label =\"\" ")).out, says("<nic label=\"\">"));
  run("validate --fix " + folder.write("dump.xml", dump));
  CHECK(folder.read("dump.xml") == kNcclFile);
}

TEST_CASE("NCCL 2.22's two CollNet graphs of one id are no fault", "[cli]") {
  const auto collNet = [](int pattern) {
    return fmt::format(
        R"(<graph id="2" pattern="{}" crossnic="0" nchannels="0" speedintra="0" speedinter="0" )"
        R"(typeintra="LOC" typeinter="LOC" samechannels="0"/>)",
        pattern);
  };
  const auto withGraphs = [&](int first, int second) {
    return replaced(kGraphFile, "</graphs>", collNet(first) + collNet(second) + "</graphs>");
  };
  CHECK_THAT(run("graph-load - --for nccl-2.22.3 --strict", withGraphs(3, 6)).out, says("loads in"));
  CHECK_THAT(run("graph-load - --for nccl-2.22.3", withGraphs(3, 3)).out, says("[graph-ignored]"));
}

}  // namespace
}  // namespace topo::test
