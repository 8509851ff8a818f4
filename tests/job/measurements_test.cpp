#include "support/run.hpp"

#include <fmt/format.h>

#include "support/diagnoses.hpp"
#include "support/job_logs.hpp"
#include "support/test_tables.hpp"
#include "support/text.hpp"

#include <random>

namespace topo::test {
namespace {

std::string hostNumbered(std::size_t number) {
  return fmt::format("gpu{:02}", number);
}

TEST_CASE("one to three slow hosts among 64 are found in noisy pairwise runs, and no others", "[job]") {
  constexpr std::size_t kHosts = 64;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) {
      return low + (high - low) * static_cast<double>(random() % 1000) / 1000;
    };
    std::map<std::string, double> shares;
    while (shares.size() <= seed % 3) shares[hostNumbered(random() % kHosts)] = between(0.4, 0.78);
    std::string log;
    // Each host runs with four others.
    for (std::size_t host = 0; host < kHosts; ++host) {
      for (const std::size_t step : {1U, 17U}) {
        const std::vector pair{hostNumbered(host), hostNumbered((host + step) % kHosts)};
        double share = 1;
        for (const auto& name : pair) share = std::min(share, shares.contains(name) ? shares.at(name) : 1);
        log += testTable(pair, 480 * share * between(0.96, 1.04));
      }
    }
    INFO("seed " << seed);
    const auto report = diagnosisOf(log);
    CHECK(report["hosts_to_look_at"] == nlohmann::json(keysOf(shares)));
    CHECK(report["diagnostics"].size() == shares.size());
  }
}

TEST_CASE("the host that all failed runs have in common is named, and a table that stops early is no pass",
          "[job]") {
  const auto sound = testTable({"a", "b"}, 480) + testTable({"c", "d"}, 478);
  const auto withoutEnd = [](const std::string& table) {
    return table.substr(0, table.find("# Out of bounds"));
  };
  const auto wrong = [&](const std::string& partner) {
    return withoutEnd(testTable({partner, "x"}, 480)) +
           "# Out of bounds values : 1 FAILED\n# Avg bus bandwidth : 300\n";
  };
  const auto hung = [](const std::string& partner) {
    const auto table = testTable({partner, "x"}, 480);
    return table.substr(0, table.find('\n', table.find("busbw")) + 1);
  };
  CHECK(run(Exit::Findings, "log - -f hosts", sound + wrong("a") + wrong("c")).out == "x\n");
  CHECK(run(Exit::Findings, "log - -f hosts", sound + hung("a") + hung("c")).out == "x\n");
  const auto whole = testTable({"a", "b"}, 480);
  CHECK_THAT(run(Exit::Trouble, "log -", whole.substr(0, whole.find("  8589934592 "))).out,
             says("stops early"));
  run("log -", withoutEnd(whole));
}

TEST_CASE("runs say when they cannot tell which host is slow", "[job]") {
  const auto sound = testTable({"a", "b"}, 480) + testTable({"c", "d"}, 478) + testTable({"e", "f"}, 483);
  run("log - --strict", sound);
  CHECK_THAT(run("log -", sound + testTable({"g", "h"}, 240)).out,
             says("g,h reach 240 GB/s together") && says("cannot tell which"));
  CHECK_THAT(run("log -", sound + testTable({"g", "h"}, 240) + testTable({"g", "i"}, 245)).out,
             says("g is slow in both of its runs") && says("h,i ran only with a slow host"));
  const auto ofPath = sound + testTable({"a", "c"}, 240);
  CHECK_THAT(run("log -", ofPath).out, says("it is the network between them"));
  CHECK(run("log - -f hosts", ofPath).out.empty());
  const auto hung = testTable({"g", "h"}, 1);
  CHECK_THAT(run(Exit::Trouble, "log -", sound + hung.substr(0, hung.find("#       size"))).out,
             says("the bandwidth of a test on g,h went unchecked"));
}

TEST_CASE("a table is read through a launcher's prefix and the library's lines, and set beside a plan",
          "[job]") {
  const auto table = testTable({"n1", "n2"}, 200);
  const auto peakOf = [](const std::string& log) { return diagnosisOf(log)["measured"][0]["bus_bandwidth"]; };
  CHECK(peakOf(withEachLine(table, "[1,0]<stdout>:")) == 200);
  CHECK(peakOf(replacedAll(table, "      -1", "      -1" + infoLine("Connected all rings"))) == 200);
  const auto out = run("log - --against " + kExampleFolder + "h100.xml", table).out;
  CHECK_THAT(out, says("200 GB/s by all_reduce at 8 GiB") && says("modelled by the plan for") &&
                      says("[job-below-model]"));
  run("log - --strict --against " + kExampleFolder + "h100.xml", testTable({"n1", "n2"}, 440));
}

}  // namespace
}  // namespace topo::test
