#include <fmt/format.h>

#include <set>

#include "support/catch.hpp"
#include "support/elements.hpp"
#include "support/inventories.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/validate/validate.hpp"

namespace topo::test {
namespace {

enum class Asked : std::uint8_t { Default, Complete, AgainstSample, OfOldNccl, OfOldRccl };

/// A file that fires a rule, with the verdict that it gets, and a near miss that does not.
struct RuleCase {
  std::string rule;
  std::string fires;
  LoadResult verdict;
  std::string misses;
  Asked asked = Asked::Default;
};

std::string nccl(std::string_view from, std::string_view to) {
  return replaced(kNcclFile, from, to);
}
std::string rccl(std::string_view from, std::string_view to) {
  return replaced(kRcclFile, from, to);
}
std::string graph(std::string_view from, std::string_view to) {
  return replaced(kGraphFile, from, to);
}
/// `count` copies of `pattern`, with {0} for the number of each.
std::string numbered(int count, const std::string& pattern) {
  std::string out;
  for (int i = 0; i < count; ++i) out += fmt::format(fmt::runtime(pattern), i + 2);
  return out;
}

constexpr const char* kBackLink = R"(<nvlink target="0000:1a:00.0" count="6" tclass="0x030200"/>)";
constexpr const char* kBareGpu = R"(<pci busid="0001:{0:02x}:00.0" class="0x030200"/>)";
constexpr const char* kBareNic = R"(<pci busid="0002:{0:02x}:00.0" class="0x020700"/>)";
constexpr const char* kEmptyCpu = R"(<cpu numaid="{0}"/>)";

std::vector<RuleCase> grammarCases() {
  using enum LoadResult;
  const auto padded = [](std::size_t spaces) { return nccl(" class=", std::string(spaces, ' ') + "class="); };
  const auto named = [](std::size_t length) {
    return nccl("<system", "<system name=\"" + std::string(length, 'n') + '"');
  };
  const auto withCpus = [](const std::string& file, int count) {
    return replaced(file, "</system>", numbered(count, kEmptyCpu) + "</system>");
  };
  return {
      {"byte-order-mark", "\xef\xbb\xbf" + kNcclFile, Rejected, "<!-- \xef\xbb\xbf -->" + kNcclFile},
      {"encoding", std::string("\xff\xfe<\0s\0/\0>\0", 10), Rejected, "<!-- caf\xe9 -->" + kNcclFile},
      {"xml-declaration", "<?xml version=\"1.0\"?>\n" + kNcclFile, Rejected,
       "<!-- <?xml version=\"1.0\"?> -->" + kNcclFile},
      {"unsupported-markup", "<!DOCTYPE system>" + kNcclFile, Rejected, "<!--DOCTYPE system-->" + kNcclFile},
      {"tab", nccl("  <cpu", "\t<cpu"), Rejected, nccl("  <cpu", "<!-- \t --><cpu")},
      {"tab", nccl(" speed=", " \tspeed="), Misread, nccl(" speed=", " \t speed=")},
      {"stray-text", nccl("<nic>", "<nic># first"), Rejected, nccl("<nic>", "<nic>\r\n")},
      {"wrapped-tag", nccl(" class=", "\n class="), Rejected, nccl("mlx5_0", "mlx5\n0")},
      {"single-quotes", rccl("\"gfx942\"", "'gfx942'"), Rejected, rccl("mlx5_0", "it's"), Asked::OfOldRccl},
      {"unquoted-value", nccl("\"32.0 GT/s PCIe\"", "32.0 GT/s PCIe"), Rejected,
       nccl("port=\"1\"", "port=\"1\" bare")},
      {"space-around-equals", nccl("port=", "port= "), Rejected, nccl(" port=", "  port=")},
      {"space-around-equals", nccl(" speed=", " speed ="), Misread, nccl("mlx5_0", "a = b")},
      {"malformed-tag", nccl("\"/>", "\"/ >"), Rejected, nccl("\"/>", "\" /x>")},
      {"malformed-tag", nccl("\" port", "\"port"), Rejected, nccl("<nic>", "<nic >")},
      {"malformed-tag", nccl("</nic>", "</nic >"), Rejected, kNcclFile},
      {"comment-start", "<!--====-->" + kNcclFile, Rejected, "<!-- ====-->" + kNcclFile},
      {"mismatched-tag", nccl("gdr=\"1\"/>", "gdr=\"1\">"), Rejected,
       nccl("gdr=\"1\"/>", "gdr=\"1\"></net>")},
      {"truncated", kNcclFile.substr(0, 400), Rejected, kNcclFile.substr(0, kNcclFile.size() - 1)},
      {"truncated", nccl("</system>", ""), Rejected, kNcclFile},
      {"wrong-version", nccl("version=\"1\"", "version=\"3\""), Rejected,
       nccl("version=\"1\"", "version=\"1.0\"")},
      {"value-too-long", named(254), Rejected, named(253)},
      {"too-many-attributes", padded(11), Crashes, padded(10)},
      {"too-many-attributes", nccl(" gdr=\"1\"/>", std::string(12, ' ') + "gdr=\"1\"/>"), Misread,
       nccl(" gdr=\"1\"/>", std::string(11, ' ') + "gdr=\"1\"/>"), Asked::Complete},
      {"too-many-children", withCpus(kRcclFile, 511), Rejected, withCpus(kRcclFile, 510)},
      {"too-many-elements", withCpus(kNcclFile, 243), Rejected, withCpus(kNcclFile, 242)},
      {"no-headroom", farNode(kNcclFile, numbered(80, kBareNic)), Loads,
       farNode(kNcclFile, numbered(60, kBareNic))},
      {"too-many-nodes", farNode(kRcclFile, numbered(63, kBareGpu)), Rejected,
       farNode(kRcclFile, numbered(62, kBareGpu))},
      {"older-release", nccl("\"90\"", "'90'"), Loads, nccl("mlx5_0", "it's")},
      {"older-release", withCpus(kNcclFile, 31), Loads, withCpus(kNcclFile, 30)},
  };
}

std::vector<RuleCase> schemaCases() {
  using enum LoadResult;
  return {
      {"nothing-to-load", "", Misread, R"(<system version="1"><cpu numaid="0"/></system>)"},
      {"nothing-to-load", replacedAll(kNcclFile, "system", "System"), Rejected, kNcclFile, Asked::Complete},
      {"second-root", kNcclFile + kNcclFile, Misread, kNcclFile + "<!-- end -->"},
      {"unknown-element", replacedAll(kNcclFile, "nvlink", "NVLink"), Misread, nccl("<nic>", "<npu/><nic>")},
      {"unknown-element", replacedAll(kRcclFile, "xgmi", "nvlink"), Crashes, kRcclFile},
      {"misplaced-element", replaced(nccl("<nic>", ""), "</nic>", ""), Misread, farNode(kNcclFile, "<nic/>")},
      {"unknown-attribute", nccl(" speed=", " sped="), Misread, nccl(" speed=", " rail=\"0\" speed=")},
      {"attribute-repeated", nccl("port=\"1\"", R"(port="1" port="2")"), Misread, kNcclFile},
      {"attribute-missing", nccl(" count=\"6\"", ""), Rejected, nccl(" sm=\"90\"", "")},
      {"attribute-missing", nccl(" modelid=\"143\"", ""), Rejected,
       nccl(R"( familyid="6" modelid="143")", "")},
      {"attribute-missing", nccl(" busid=\"0000:10:00.0\"", ""), Crashes, nccl(" class=\"0x060400\"", "")},
      {"attribute-missing", nccl(R"(0x020700" link_speed="32.0 GT/s PCIe")", "0x020700\""), Rejected,
       nccl(" link_speed=\"32.0 GT/s PCIe\"", ""), Asked::OfOldNccl},
      {"attribute-missing", rccl(" gcn=\"gfx942\"", ""), Crashes, nccl(" affinity=\"000000ff\"", ""),
       Asked::Complete},
      {"device-dropped", nccl("mlx5_0\" dev=\"0\"", "mlx5_0\""), Misread,
       nccl("mlx5_0\" dev=\"0\"", R"(mlx5_0" state="down")"), Asked::Complete},
      {"device-dropped", nccl("<gpu dev=\"1\"", "<gpu dev=\"-1\""), Misread, nccl("<gpu dev=\"1\"", "<gpu")},
      {"gpu-function", replacedAll(kNcclFile, "1b:00.0", "1b:00.1"), Rejected,
       replacedAll(kNcclFile, "1b:00.0", "1b:00.4")},
      {"filled-by-some-ranks", farNode(kNcclFile, numbered(1, kBareGpu)), Loads,
       farNode(kNcclFile, numbered(1, kBareNic)), Asked::OfOldNccl},
      {"number-misread", nccl("\"16\"", "\"x8\""), Misread, nccl("\"16\"", "\"8x\"")},
      {"number-misread", nccl("400000", "400G"), Misread, nccl("400000", "400000Mb/s")},
      {"number-misread", nccl("400000", "400"), Misread, nccl("400000", "1000")},
      {"number-misread", nccl("\"16\"", "\"016\""), Misread, nccl("\"16\"", "\"0x10\"")},
      {"number-misread", nccl("0xa1", "0c42:a103"), Misread, nccl("0xa1", "a1")},
      {"number-impossible", nccl("\"16\"", "\"160\""), Loads, nccl("\"16\"", "\"32\"")},
      {"number-impossible", nccl("count=\"6\"", "count=\"-6\""), Loads, nccl("400000", "-1")},
      {"entity-literal", nccl("mlx5_0", "mlx5&#95;0"), Misread, nccl("mlx5_0", "a&b")},
      {"link-speed-unknown", nccl("32.0 GT/s PCIe", "32.0 GT/s"), Misread,
       nccl("32.0 GT/s PCIe", "32 GT/s PCIe/s")},
      {"affinity-misread", nccl("000000ff", "0-7"), Misread, nccl("000000ff", "FF")},
      {"affinity-misread", nccl("000000ff", "0,1,2,3"), Misread, nccl("000000ff", "1,00000002")},
      {"busid-spelling", replacedAll(kNcclFile, "1a:00", "1A:00"), Misread,
       replacedAll(kNcclFile, "0000:1a", "10000:1a")},
      {"busid-invalid", replacedAll(kNcclFile, "1a:00.0", "1a.0"), Misread, nccl("0000:10:00.0", "switch0")},
      {"class-misread", replacedAll(kRcclFile, "tclass=\"0x", "tclass=\""), Misread,
       replacedAll(kRcclFile, "tclass=\"0x030200", "tclass=\"0x120000")},
      {"class-misread", nccl("\"0x030200", "\"0x120000"), Rejected, rccl("\"0x030200", "\"0x0b4000"),
       Asked::Complete},
      {"cpu-unknown", nccl("x86_64", "aarch64"), Misread, nccl("x86_64", "arm64")},
      {"cpu-family", rccl(R"(GenuineIntel" familyid="6)", R"(AuthenticAMD" familyid="25)"), Misread,
       rccl(R"(GenuineIntel" familyid="6)", R"(AuthenticAMD" familyid="175)")},
      {"gcn-unknown", rccl("gfx942", "90a"), Misread, rccl("gfx942", "910")},
  };
}

std::vector<RuleCase> meaningCases() {
  using enum LoadResult;
  const auto secondNet = [](const std::string& attributes) {
    return nccl("</nic>", "<net " + attributes + "/></nic>");
  };
  const auto switched = [](int last) {
    return farNode(
        kNcclFile,
        numbered(2,
                 R"(<pci busid="0001:{0:02x}:00.0"><gpu><nvlink count="6" tclass="0x068000"/></gpu></pci>)") +
            fmt::format(
                R"(<pci busid="0001:09:00.0"><gpu><nvlink count="{}" tclass="0x068000"/></gpu></pci>)",
                last));
  };
  const auto npus = [](const std::string& first, const std::string& second) {
    return farNode(
        kRcclFile,
        fmt::format(
            R"(<pci busid="0001:01:00.0"><npu {}</npu></pci><pci busid="0001:02:00.0"><npu {}</npu></pci>)",
            first, second));
  };
  const auto flat = [](int nics) { return nodeWith(numbered(2, kBareGpu) + numbered(nics, kBareNic)); };
  const auto unplaced = [](const std::string& file, const std::string& inside) {
    return replaced(farNode(file, inside), "numaid=\"1\"", "numaid=\"-1\"");
  };
  const std::string looseNet = R"(<nic><net name="mlx5_9"/></nic>)";
  return {
      {"busid-repeated", nccl("0000:1c:00.0", "0000:10:00.0"), Loads, nccl("0000:1c:00.0", "0001:10:00.0")},
      {"dev-repeated", nccl("<gpu dev=\"1\"", "<gpu dev=\"0\""), Loads, secondNet(R"(name="b" dev="1")")},
      {"rank-repeated", nccl("rank=\"1\"", "rank=\"0\""), Loads, nccl("rank=\"1\"", "rank=\"9\"")},
      {"net-name-repeated", secondNet(R"(name="mlx5_0" port="1")"), Loads,
       secondNet(R"(name="mlx5_0" port="2")")},
      {"numaid-repeated", nccl("numaid=\"1\"", "numaid=\"0\""), Loads,
       nccl("numaid=\"1\"", R"(host_hash="0x2" numaid="0")")},
      {"affinity-overlap", nccl("0000ff00", "0000ff80"), Loads, nccl("0000ff00", "000000ff,00000000")},
      {"host-hash-mixed", rccl("  <cpu", R"(<cpu host_hash="0x1" numaid="7" arch="arm64"/><cpu)"), Rejected,
       rccl("<cpu", "<cpu host_hash=\"0x1\""), Asked::OfOldRccl},
      {"link-one-way", nccl(kBackLink, ""), Rejected,
       replaced(nccl(kBackLink, ""), "1b:00.0\" count", "77:00.0\" count")},
      {"link-one-way", rccl(replaced(kBackLink, "nvlink", "xgmi"), ""), Loads, kRcclFile},
      {"link-one-way", npus("><hccs target=\"0001:02:00.0\"/>", ">"), Loads,
       npus("><hccs target=\"0001:02:00.0\"/>", "><hccs target=\"0001:01:00.0\"/>")},
      {"link-uneven", nccl("count=\"6\"", "count=\"5\""), Loads,
       replacedAll(kNcclFile, "count=\"6\"", "count=\"5\"")},
      {"link-uneven", switched(5), Loads, switched(6)},
      {"link-to-self", nccl("</gpu>", kBackLink + std::string("</gpu>")), Misread, kNcclFile},
      {"link-repeated", nccl(kBackLink, std::string(kBackLink) + kBackLink), Misread,
       nccl("</gpu>",
            numbered(2, R"(<nvlink target="fffffff:ffff:ff" count="1" tclass="0x068000"/>)") + "</gpu>")},
      {"link-target-unknown", nccl("</gpu>", replaced(kBackLink, "1a", "77") + "</gpu>"), Loads,
       nccl("</gpu>", R"(<nvlink target="0000:77:00.0" count="1" tclass="0x068000"/></gpu>)")},
      {"gpu-and-nic", rccl("</gpu>", "</gpu><nic/>"), Crashes, farNode(kRcclFile, "<nic/>")},
      {"npu-cores", npus(R"(soc="Ascend910B3" ai_cores="24">)", ">"), Loads,
       npus(R"(soc="Ascend310P3" ai_cores="8" vector_cores="7">)", ">")},
      {"npu-mixed", npus("soc=\"Ascend910B3\">", "soc=\"Ascend910B4\">"), Loads,
       npus("soc=\"Ascend910B3\">", ">")},
      {"slow-switch", nccl("32.0 GT/s PCIe", "2.5 GT/s PCIe"), Loads,
       nccl("32.0 GT/s PCIe", "16.0 GT/s PCIe")},
      {"link-narrow",
       nccl(R"(0x030200" link_speed="32.0 GT/s PCIe" link_width="16)",
            R"(0x030200" link_speed="32.0 GT/s PCIe" link_width="4)"),
       Loads,
       replacedAll(kNcclFile, R"(0x030200" link_speed="32.0 GT/s PCIe" link_width="16)",
                   R"(0x030200" link_speed="32.0 GT/s PCIe" link_width="4)")},
      {"flat-tree", flat(2), Loads, flat(1)},
      {"narrow-uplink", secondNet(R"(name="b" speed="200000")"), Loads,
       secondNet(R"(name="b" speed="1000")")},
      {"link-unstated", nccl("32.0 GT/s PCIe", ""), Loads, nccl(" link_speed=\"32.0 GT/s PCIe\"", "")},
      {"no-numa-locality", unplaced(kRcclFile, looseNet), Crashes, unplaced(kRcclFile, "")},
      {"no-numa-locality", unplaced(kNcclFile, looseNet), Loads, farNode(kNcclFile, looseNet)},
      {"rank-pinned", nccl("<cpu ", "<cpu keep=\"1\" "), Misread, nccl("<net ", "<net keep=\"1\" ")},
      {"newer-hardware", rccl("gfx942", "gfx950"), Loads, rccl("gfx942", "gfx908"), Asked::OfOldRccl},
      {"ignore-unknown", "<!-- topo-ignore: slow-swich -->" + kNcclFile, Loads,
       "<!-- topo-ignore: slow-switch (it is by design) -->" + kNcclFile},
      {"number-misread", nccl("400000", "100"), Misread,
       farNode(kNcclFile, R"(<nic><net name="usb0" dev="1" speed="100" port="1"/></nic>)")},
      {"port-unused",
       rccl("</nic>", R"(<net name="mlx5_1" dev="1" speed="200000" port="2" guid="0xa1"/></nic>)"), Loads,
       rccl("</nic>", R"(<net name="mlx5_1" dev="1" speed="200000" port="2" guid="0xa2"/></nic>)")},
      {"merged-functions", replaced(secondNet(R"(name="b" guid="0xb")"), "0x020700", "0x060000"), Loads,
       secondNet(R"(name="b" guid="0xb")")},
  };
}

std::vector<RuleCase> machineAndGraphCases() {
  using enum LoadResult;
  constexpr auto kAgainst = Asked::AgainstSample;
  const auto twoChannels = [](const std::string& second) {
    return replaced(graph("</graph>", "<channel>" + second + "</channel></graph>"), "nchannels=\"1\"",
                    "nchannels=\"2\"");
  };
  const std::string both = R"(<gpu dev="0"/><gpu dev="1"/>)";
  const auto withoutNic =
      kNcclFile.substr(0, kNcclFile.find("      <pci busid=\"0000:1c")) + "</pci></cpu></system>";
  return {
      {"busid-stale", replacedAll(kNcclFile, "1a:00", "2a:00"), Rejected,
       nccl("0000:10:00.0", "ffff:ff:01.0"), kAgainst},
      {"net-stale", nccl("mlx5_0", "mlx5_4"), Misread,
       nccl(R"(<net name="mlx5_0" dev="0" speed="400000" port="1" guid="0xa1" gdr="1"/>)", ""), kAgainst},
      {"attribute-missing", nccl(R"(0000:10:00.0" class="0x060400")", "ffff:ff:01.0\""), Rejected,
       nccl(" class=\"0x060400\"", ""), kAgainst},
      {"device-omitted", withoutNic, Loads,
       replaced(withoutNic, "</pci></cpu>", "<pci busid=\"0000:1c:00.0\"/></pci></cpu>"), kAgainst},
      {"numa-mismatch", nccl("numaid=\"0\"", "numaid=\"1\""), Loads, nccl("numaid=\"0\"", "numaid=\"0x0\""),
       kAgainst},
      {"switch-mismatch", nccl("0000:10:00.0", "0000:1c:00.0"), Rejected,
       nccl("0000:10:00.0", "ffff:ff:01.0"), kAgainst},
      {"affinity-mismatch", nccl("000000ff", "0000000f"), Loads, nccl("000000ff", "00000000,000000ff"),
       kAgainst},
      {"attribute-override", nccl("400000", "100000"), Loads, nccl("32.0 GT/s PCIe", "32 GT/s"), kAgainst},
      {"attribute-missing", graph(" typeinter=\"PIX\"", ""), Crashes, graph(" latencyinter=\"0\"", "")},
      {"graph-ignored", graph("id=\"0\"", "id=\"5\""), Misread, graph("id=\"0\"", "id=\"4\"")},
      {"graph-pattern", graph("pattern=\"4\"", "pattern=\"1\""), Loads,
       graph(R"(id="0" pattern="4")", R"(id="1" pattern="1")")},
      {"path-type-unknown", graph("NVL", "XGMI"), Misread, graph("NVL", "NVLink")},
      {"channel-count", graph("nchannels=\"1\"", "nchannels=\"2\""), Misread, twoChannels(both)},
      {"channel-shape", graph("<net dev=\"0\"/>", ""), Misread,
       replacedAll(kGraphFile, "<net dev=\"0\"/>", "")},
      {"channel-shape", twoChannels("<gpu dev=\"0\"/>"), Misread, twoChannels(both)},
      {"channel-gpu-repeated", graph("dev=\"1\"", "dev=\"0\""), Misread,
       replaced(graph("dev=\"1\"", "dev=\"0\""), R"(id="0" pattern="4")", R"(id="3" pattern="5")")},
      {"dev-read-as-hex", graph("dev=\"1\"", "dev=\"10\""), Misread, graph("dev=\"1\"", "dev=\"0x10\"")},
      {"graph-gpu-unknown", graph("dev=\"1\"", "dev=\"2\""), Rejected, graph("dev=\"1\"", "dev=\"0x1\""),
       kAgainst},
      {"graph-gpu-missing", graph("<gpu dev=\"1\"/>", ""), Misread,
       replaced(graph("<gpu dev=\"1\"/>", ""), R"(id="0" pattern="4")", R"(id="3" pattern="5")"), kAgainst},
      {"graph-net-unknown", graph("<net dev=\"0\"", "<net dev=\"1\""), Misread, kGraphFile, kAgainst},
      {"graph-rank-stale", graph("dev=\"1\"", R"(dev="1" rank="0")"), Misread,
       graph("dev=\"1\"", R"(dev="1" rank="1")"), kAgainst},
      {"graph-rank-stale", graph("dev=\"1\"", R"(dev="1" rank="7")"), Misread,
       graph("dev=\"1\"", R"(dev="1" rank="1")"), kAgainst},
      {"hop-worse-than-declared", graph("PIX", "NVB"), Loads, graph("PIX", "PHB"), kAgainst},
      {"link-oversubscribed", graph("speedinter=\"40\"", "speedinter=\"49\""), Loads,
       graph("speedinter=\"40\"", "speedinter=\"48\""), kAgainst},
  };
}

FileReport reportOn(const std::string& text, Asked asked) {
  const auto sample = inventoryIn(kNcclFile);
  ReleaseChoice release;
  if (asked == Asked::OfOldNccl) release = releaseNamed("nccl-2.30.7");
  if (asked == Asked::OfOldRccl) release = releaseNamed("rccl-2.21.5");
  const ValidationOptions options{.releases = {release},
                                  .complete = asked == Asked::Complete || asked == Asked::OfOldRccl,
                                  .against = asked == Asked::AgainstSample ? &sample : nullptr};
  return validateInput(Input::fromBytes("case.xml", text), options).front();
}

std::string ruleNamesIn(const FileReport& report) {
  std::string names = " ";
  for (const auto& finding : report.diagnostics) names.append(infoOf(finding.rule).name).append(" ");
  return names;
}

TEST_CASE("the samples have no finding under any question", "[validate]") {
  for (const auto asked : {Asked::Default, Asked::Complete, Asked::AgainstSample}) {
    CHECK(ruleNamesIn(reportOn(kNcclFile, asked)) == " ");
    CHECK(ruleNamesIn(reportOn(kGraphFile, asked)) == " ");
  }
  CHECK(ruleNamesIn(reportOn(kRcclFile, Asked::Complete)) == " ");
}

TEST_CASE("each rule on files has a file that fires it and a near miss", "[validate]") {
  for (const auto& cases : {grammarCases(), schemaCases(), meaningCases(), machineAndGraphCases()}) {
    for (const auto& each : cases) {
      INFO(each.rule << '\n' << each.fires.substr(0, 1500));
      const auto report = reportOn(each.fires, each.asked);
      CHECK_THAT(ruleNamesIn(report), says(' ' + each.rule + ' '));
      CHECK(std::string(nameOf(report.verdict)) == std::string(nameOf(each.verdict)));
      CHECK_THAT(ruleNamesIn(reportOn(each.misses, each.asked)), !says(' ' + each.rule + ' '));
      recordFiredRule(each.rule);
    }
  }
}

TEST_CASE("one cause is reported once, and one run shows every cause", "[validate]") {
  CHECK(ruleNamesIn(reportOn(nccl("count=", "cuont="), Asked::Default)) == " attribute-missing ");
  CHECK(ruleNamesIn(reportOn(nccl("1b:00.0\" count", "7b:00.0\" count"), Asked::Default)) ==
        " link-one-way ");
  CHECK(ruleNamesIn(reportOn(nccl("    </pci>\n  </cpu>", "</cpu>"), Asked::Default)) == " mismatched-tag ");
  const auto many = "<?xml version=\"1.0\"?>\n" +
                    replacedAll(replaced(nccl("400000", "400G"), "000000ff", "0-7"), "  ", "\t");
  CHECK(ruleNamesIn(reportOn(many, Asked::Default)) ==
        " xml-declaration tab affinity-misread number-misread ");
}

}  // namespace
}  // namespace topo::test
