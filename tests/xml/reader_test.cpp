#include "topo/xml/reader.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/xml/writer.hpp"

namespace topo::test {
namespace {

std::string canonical(const std::string& xml) {
  Remarks remarks;
  return writeXml(parseNodeXml("f.xml", xml, remarks));
}

TEST_CASE("UTF-16 reads as UTF-8 does, and errors keep their line", "[xml]") {
  const auto wide = [](const std::string& text) {
    std::string bytes = "\xff\xfe";
    for (const char c : text) bytes += {c, '\0'};
    return bytes;
  };
  CHECK(run("dump -", wide(kNcclFile)).out == kNcclFile);
  CHECK_THAT(run(Exit::Trouble, "dump -", wide(replaced(kNcclFile, "</nic>", "</nix>"))).err,
             says("<stdin>:17: "));
  CHECK_THAT(run(Exit::Trouble, "dump -", wide(kNcclFile) + '<').err,
             says("it starts as UTF-16, but is not"));
  const auto log = sourceFile("share/examples/job.log");
  CHECK(run("log -", wide(log)).out == run("log -", log).out);
}

TEST_CASE("nothing is lost, and all that is written fits the libraries' grammar", "[xml]") {
  const auto outcome = run("dump -",
                           "<!DOCTYPE s><!--a=b\tc--><system z='&lt;\"&#9;' "
                           "version='1'>\nx--y<rack><b/></rack></system><!-- end -->");
  CHECK(outcome.out ==
        "<!-- DOCTYPE s -->\n<!-- a=b c-->\n<system version=\"1\" z=\"&lt;&quot;&#9;\">\n  <!-- x- -y -->\n  "
        "<rack>\n    <b/>\n  </rack>\n</system>\n<!-- end -->\n");
  CHECK_THAT(outcome.err, says("became a comment"));
  CHECK_THAT(canonical("<system>GPU notes for this rack, at some length</system>"),
             says("<!-- GPU notes for this rack, at some length -->"));
}

TEST_CASE("bad input gets one message with file, line and cause", "[xml]") {
  std::string deep = "<system>";
  for (int i = 0; i < 64; ++i) deep = deep.insert(8, "<a>") + "</a>";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "<stdin>:1: the file is empty"},
      {kNcclFile.substr(0, 300), "<stdin>:4: the file ends before its elements are closed"},
      {std::string("\x7f"
                   "ELF\0\0\x01",
                   7),
       "<stdin>:1: binary data"},
      {kGraphFile, "<stdin>:1: this is a graph file"},
      {"<html/>", "the root element is <html>"},
      {kNcclFile + kNcclFile, "<stdin>:23: not well-formed XML: a second root"},
      {replaced(kNcclFile, "dev=\"1\"", "dev=\"1\" dev=\"2\""),
       "<stdin>:10: not well-formed XML: <gpu> has the attribute dev twice"},
      {deep + "</system>", "limit of 64 levels"}};
  for (const auto& [input, message] : cases) {
    const auto outcome = run(Exit::Trouble, "dump -", input);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, says(message));
    CHECK(occurrences(outcome.err, "\n") == 1);
  }
  CHECK_THAT(run(Exit::Trouble, "dump /usr").err, says("/usr: not the root of a machine's files"));
  CHECK_THAT(run(Exit::Trouble, "dump /no/such").err, says("/no/such: cannot read"));
}

}  // namespace
}  // namespace topo::test
