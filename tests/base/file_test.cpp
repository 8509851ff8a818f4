#include "support/run.hpp"
#include "support/samples.hpp"
#include "topo/base/file_writer.hpp"

namespace topo::test {
namespace {

TEST_CASE("-o replaces even the input, keeping its mode and a link to it", "[base]") {
  const Scratch scratch;
  scratch.write("real.xml", "<?xml version=\"1.0\"?>\n" + kNcclFile);
  const auto outcome = shell(
      "chmod 640 real.xml; ln -s real.xml link.xml; topo dump link.xml -o link.xml; stat -c %a real.xml; ls "
      "-AF",
      scratch.root());
  CHECK(outcome.out == "640\nlink.xml@\nreal.xml\n");
  shell(Exit::Trouble, "topo validate real.xml -o link.xml", scratch.root());
  CHECK(scratch.read("real.xml") == kNcclFile);
}

TEST_CASE("a failed write is an error, and leaves the old file", "[base]") {
  const Scratch scratch;
  scratch.write("in.xml", sourceFile("share/examples/node.xml"));
  scratch.write("out.xml", "old");
  for (const char* command :
       {"topo dump in.xml >/dev/full", "topo dump in.xml -o /dev/full", "topo dump in.xml -o no/such.xml",
        "ulimit -f 1; topo dump in.xml -o out.xml"}) {
    const auto outcome = shell(Exit::Trouble, command, scratch.root());
    CHECK_THAT(outcome.err, says("cannot write"));
  }
  CHECK(shell("cat out.xml; ls -A", scratch.root()).out == "oldin.xml\nout.xml\n");
}

TEST_CASE("-o keeps hard links, and appends to a descriptor where the shell appends", "[base]") {
  const Scratch scratch;
  scratch.write("in.xml", kNcclFile);
  scratch.write("out.xml", std::string(10000, 'x'));
  scratch.write("log", "before\n");
  shell(
      "ln out.xml twin.xml; topo dump in.xml -o out.xml; topo dump in.xml -o /dev/stdout >>log; topo dump "
      "in.xml -o /dev/fd/3 3>>log",
      scratch.root());
  CHECK(scratch.read("twin.xml") == kNcclFile);
  CHECK(scratch.read("log") == "before\n" + kNcclFile + kNcclFile);
}

TEST_CASE("a file that has changed since it was read is not replaced", "[base]") {
  const Scratch scratch;
  const auto path = scratch.write("file", "edited meanwhile");
  CHECK_THROWS_WITH(writeFile(path, "new", "edited"), says("it has changed since it was read"));
  CHECK(shell("cat file; ls -A", scratch.root()).out == "edited meanwhilefile\n");
  writeFile(path, "new", "edited meanwhile");
  CHECK(scratch.read("file") == "new");
}

TEST_CASE("--fix refuses what is no file, without waiting for it", "[base]") {
  const Scratch scratch;
  scratch.write("in.xml", '\t' + kNcclFile);
  for (const std::string operand : {"fifo", "-", "<(cat in.xml)", "/dev/stdin <in.xml"}) {
    CHECK_THAT(shell(Exit::Trouble, "[ -p fifo ] || mkfifo fifo; timeout 60 topo validate --fix " + operand,
                     scratch.root())
                   .err,
               says("--fix rewrites a file"));
  }
}

TEST_CASE("a report never replaces what it was made from", "[base]") {
  const Scratch scratch;
  shell("cp -r " + kExampleFolder +
            "* . && echo strict = true >site.conf && cp node.xml hosts/.hidden.xml && mkdir .before && cp -r "
            "* .before",
        scratch.root());
  for (const std::string command :
       {"diff node.xml guest.xml -o ./guest.xml", "diff hosts -o hosts/gpu002.xml",
        "diff - guest.xml -o node.xml <node.xml", "diff hosts --baseline node.xml -o node.xml",
        "graph-load graph.xml -o graph.xml", "graph-load graph.xml --topology node.xml -f xml -o node.xml",
        "memory --trace trace.csv -o trace.csv", "log job.log -o job.log", "plan node.xml -f xml -o node.xml",
        "bind node.json -o node.json", "check node.json --expect node.xml -o node.xml",
        "check node.json --config site.conf -o site.conf", "dump node.xml -f tree -o node.xml",
        "dump lstopo.xml -o lstopo.xml", "detect --sysroot node.json -o node.json",
        "trim node.xml --guest guest.xml --map map.csv -o map.csv", "validate hosts -o hosts/gpu001.xml",
        "validate hosts -o hosts/.hidden.xml"}) {
    CHECK_THAT(shell(Exit::Trouble, "topo " + command, scratch.root()).err,
               says("-o would replace this file"));
  }
  shell("diff -r -x .before . .before", scratch.root());

  for (const std::string command :
       {"trim node.xml --template -o node.xml", "detect --sysroot node.json --from node.xml -o node.xml",
        "snapshot --sysroot node.json -o node.json", "graph-load graph.xml -f xml -o graph.xml",
        "validate hosts -o hosts/report", "validate hosts -o hosts/report"})
    shell("topo " + command, scratch.root());
}

}  // namespace
}  // namespace topo::test
