#include "support/fabric_reports.hpp"

#include <fmt/ranges.h>

namespace topo::test {
namespace {

/// What a host of four rails hears, as `json0` or as `json`.
std::string heardBy(int host, bool isRegular, bool isSwapped) {
  std::vector<std::string> interfaces;
  for (int rail = 0; rail < 4; ++rail) {
    const int leaf = isSwapped && rail < 2 ? 1 - rail : rail;
    interfaces.push_back(
        isRegular
            ? fmt::format(
                  R"({{"name":"rail{0}","via":"LLDP","chassis":[{{"id":[{{"type":"mac","value":"02:00:00:00:00:0{1}"}}],)"
                  R"("name":[{{"value":"leaf{1}"}}]}}],"port":[{{"id":[{{"type":"ifname","value":"swp{2}"}}]}}]}})",
                  rail, leaf, host)
            : fmt::format(
                  R"({{"rail{0}":{{"via":"LLDP","chassis":{{"leaf{1}":{{"id":{{"type":"mac","value":"02:00:00:00:00:0{1}"}}}}}},)"
                  R"("port":{{"id":{{"type":"local","value":"7"}},"descr":"swp{2}"}}}}}})",
                  rail, leaf, host));
  }
  const auto report = fmt::format(R"({{"interface":[{}]}})", fmt::join(interfaces, ",\n  "));
  return "{\n\"lldp\":" + (isRegular ? '[' + report + ']' : report) + "\n}\n";
}

TEST_CASE("LLDP finds a swap in either form, from a directory or a stream", "[network]") {
  const bool isRegular = GENERATE(true, false);
  const Scratch folder;
  std::string stream;
  for (int host = 1; host <= 6; ++host) {
    folder.write(fmt::format("lldp/n{}.json", host), heardBy(host, isRegular, host == 3));
    stream += labelled(fmt::format("n{}", host), heardBy(host, isRegular, host == 3));
  }
  const auto text = run("network -", stream).out;
  CHECK_THAT(text, says("n3: warning: the cables of rail0 and rail1 are swapped "
                        "[network-off-rail]\n      = rail0 is on leaf1 port swp3"));
  CHECK(shell("topo network lldp", folder.root()).out == text);

  folder.write("lldp/n3.json", "Last login: today\n" + heardBy(3, isRegular, true));
  CHECK(shell("topo network lldp", folder.root()).out == text);
  CHECK_THAT(shell(Exit::Trouble, "topo network lldp/n[1-5].json --baseline lldp", folder.root()).out,
             says("n6: the cables went unchecked") && !says("network-cable-lost"));

  folder.write("fabric.txt", FakeFabric().dump());
  CHECK(shell("topo network lldp fabric.txt -f json", folder.root()).json()["counts"]["links"] == 24 + 80);

  folder.write("lldp/n7.json", R"({"lldp":[{}]})");
  CHECK_THAT(shell(Exit::Trouble, "topo network lldp", folder.root()).out,
             says("n7: the cables went unchecked: lldpctl has heard no switch"));
}

}  // namespace
}  // namespace topo::test
