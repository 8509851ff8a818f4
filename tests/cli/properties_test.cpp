#include <random>

#include "support/catch.hpp"
#include "support/inventories.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/diff/compare.hpp"
#include "topo/trim/trim.hpp"
#include "topo/validate/fix.hpp"
#include "topo/xml/writer.hpp"

namespace topo::test {
namespace {

FileReport verdictOn(const std::string& xml) {
  return validateInput(Input::fromBytes("random", xml), {}).front();
}

TEST_CASE("properties of random topologies", "[cli]") {
  const unsigned seed = GENERATE(range(0U, 100U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const auto sound = randomTopology(random);
  const auto other = respelt(sound, random);
  const auto dumped = writeXml(documentIn(other));

  // The generator writes a tag a line in the schema's order, so a dump that loses nothing differs only in
  // indent.
  CHECK(replacedAll(dumped, "  ", "") == sound);
  CHECK(writeXml(documentIn(dumped)) == dumped);
  CHECK(verdictOn(dumped).verdict == LoadResult::Loads);

  CHECK(compareHosts(inventoryIn(sound), inventoryIn(other), {.strict = true}).differences.empty());

  CHECK(repairInput(Input::fromBytes("random", sound), {}).changes.empty());
  const std::string repaired(repairInput(Input::fromBytes("random", other), {}).result.source->text());
  CHECK(writeXml(documentIn(repaired)) == dumped);
  CHECK(verdictOn(repaired).verdict == LoadResult::Loads);

  const Selection selection{GpuSelection(std::to_string(random() % 2)), NicSelection("=mlx5_0")};
  for (const bool asTemplate : {false, true}) {
    const auto trimmedOnce = [&](const std::string& xml) {
      auto document = documentIn(xml);
      Remarks remarks;
      trimAsAsked(document, asTemplate ? Selection() : selection, asTemplate, remarks);
      return writeXml(document);
    };
    const auto once = trimmedOnce(other);
    CHECK(trimmedOnce(once) == once);
    CHECK(verdictOn(once).verdict == LoadResult::Loads);
    CHECK(countsOf(verdictOn(once).diagnostics).errors == 0);
  }
}

}  // namespace
}  // namespace topo::test
