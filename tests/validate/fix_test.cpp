#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("--fix makes the least edits, says so, and then has nothing to do", "[validate]") {
  const Scratch scratch;
  const auto sound = replacedAll("<!-- rack\t7 -->\n" + replaced(kNcclFile, "\"16\"", "\"8\""), "\n", "\r\n");
  auto broken = "\xef\xbb\xbf<?xml version=\"1.0\"?>\r\n" + replacedAll(sound, "    <pci", "\t\t<pci");
  const std::vector<std::pair<std::string, std::string>> slips{{"\"8\"", "x8"},
                                                               {"32.0 GT/s PCIe", "32.0 GT/s"},
                                                               {"\"000000ff\"", "'0-7'"},
                                                               {"1c:00", "1C:00"},
                                                               {" rank=", "\r\n  rank="},
                                                               {"400000", "400 Gb/s"},
                                                               {"\"mlx5_0\"", "\u201cmlx5_0\u201d"},
                                                               {"port=", "port ="},
                                                               {" guid=", "\u00a0guid="},
                                                               {"\"90\"", "'90'"}};
  for (const auto& [from, to] : slips) broken = replaced(broken, from, to);
  broken = replaced(broken, "\"0000:1a:00.0\" class", "\"00000000:1a:00.0\" class");
  const auto path = scratch.write("f.xml", broken);
  const auto first = run("validate --fix " + path);
  CHECK(scratch.read("f.xml") == sound);
  CHECK_THAT(first.err, says("fixed [tab]") && says("fixed [affinity-misread]: affinity=\"000000ff\""));
  CHECK(run("validate --fix " + path).err.empty());
}

TEST_CASE("--fix converts UTF-16, and leaves what has no one answer", "[validate]") {
  const Scratch scratch;
  const auto doubtful = replaced(kNcclFile, "400000", "50GB/s");
  scratch.write("narrow.xml", doubtful);
  shell(Exit::Findings, "iconv -t UTF-16 narrow.xml >f.xml; topo validate --fix f.xml", scratch.root());
  CHECK(scratch.read("f.xml") == doubtful);
  run(Exit::Trouble, "validate --fix -", kNcclFile);
}

}  // namespace
}  // namespace topo::test
