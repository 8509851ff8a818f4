#include <fmt/format.h>

#include "support/run.hpp"
#include "topo/findings/causes.hpp"

namespace topo::test {
namespace {

std::string rulesLeft(Findings findings) {
  sayEachFaultOnce(findings);
  std::string names;
  for (const auto& finding : findings.all()) names.append(infoOf(finding.rule).name).append(" ");
  return names;
}

TEST_CASE("a cause hides its consequence, whichever was found first", "[findings]") {
  Findings causeFirst;
  causeFirst.add(Rule::NumberMisread, {10, 5}, "");
  causeFirst.add(Rule::DevRepeated, {10, 5}, "");
  Findings causeLast;
  causeLast.add(Rule::DevRepeated, {40, 5}, "").restsOn({10, 5});
  causeLast.add(Rule::NumberMisread, {10, 5}, "");
  CHECK(rulesLeft(causeFirst) == "number-misread ");
  CHECK(rulesLeft(causeLast) == "number-misread ");
}

TEST_CASE("a finding hides nothing elsewhere, unrelated, or fatal", "[findings]") {
  Findings findings;
  findings.add(Rule::NumberMisread, {10, 5}, "");
  findings.add(Rule::DevRepeated, {15, 5}, "");
  findings.add(Rule::AffinityOverlap, {10, 5}, "");
  findings.add(Rule::RankRepeated, {10, 5}, "").as(Severity::Error, LoadResult::Rejected);
  CHECK(rulesLeft(findings) == "number-misread dev-repeated affinity-overlap rank-repeated ");
}

TEST_CASE("no two rules hide each other", "[findings]") {
  std::string vanished;
  for (const auto& first : allRules()) {
    for (const auto& second : allRules()) {
      Findings findings;
      findings.add(first.rule, {10, 5}, "");
      findings.add(second.rule, {10, 5}, "");
      if (rulesLeft(findings).empty()) vanished += fmt::format("{} and {}; ", first.name, second.name);
    }
  }
  CHECK(vanished.empty());
}

TEST_CASE("repeats fold into the first that is no consequence", "[findings]") {
  Findings findings;
  findings.add(Rule::MergedFunctions, {0, 5}, "");
  for (const std::uint32_t offset : {0U, 10U, 20U})
    findings.add(Rule::LinkUnstated, {offset, 5}, "").onceFor("");
  sayEachFaultOnce(findings);
  REQUIRE(findings.all().size() == 2);
  CHECK(findings.all()[1].span.offset == 10);
  CHECK(findings.all()[1].notes == std::vector<std::string>{"the same in 1 more place"});
}

TEST_CASE("a tab before a required attribute is one finding, which rejects the file", "[findings]") {
  const auto report = run(Exit::Findings, "validate -",
                          "<system version=\"1\"><cpu \tnumaid=\"0\" arch=\"arm64\"><pci "
                          "busid=\"0000:01:00.0\"/></cpu></system>")
                          .out;
  CHECK_THAT(report, says("[tab]") && says("has no numaid") && says("is rejected by NCCL 2.32.3 (1 error)"));
}

}  // namespace
}  // namespace topo::test
