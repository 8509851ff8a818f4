#include <set>

#include "support/run.hpp"
#include "support/text.hpp"
#include "topo/render/findings.hpp"
#include "topo/validate/sound_files.hpp"

namespace topo::test {
namespace {

TEST_CASE("a file gets the same report whatever was validated before it", "[validate]") {
  // The two nets have different speeds, so it matters whether their GUIDs are equal.
  const auto node = replaced(sourceFile("share/examples/node.xml"), "400000", "390000");
  const auto guidAfter = [&](std::size_t from) { return node.substr(node.find("guid=\"", from), 20); };
  const auto first = guidAfter(0);
  const auto second = guidAfter(node.find(first) + 1);
  const ValidationOptions options{.releases = {newestRelease("rccl")}};
  SoundFiles soundFiles(options);
  std::set<std::size_t> counts;
  for (const auto& text : {node, replaced(node, "gpu001", "gpu002"), replaced(node, "gpu001", "gpu0001"),
                           replaced(node, "gpu001", "g&amp;"), replaced(node, first, "guid=\"0x123456789abc"),
                           replaced(node, first, "guid=\"0x123456789xyz"), replaced(node, second, first),
                           replaced(node, second, "guid=\"0x0" + second.substr(8)),
                           replaced(node, second, "guid=\"0x0" + first.substr(8)), node}) {
    const auto input = Input::fromBytes("file" + std::to_string(counts.size()), text);
    const auto alone = validateInput(input, options).front();
    CHECK(renderReportText(soundFiles.validate(input).front(), {}) == renderReportText(alone, {}));
    counts.insert(alone.diagnostics.size());
  }
  CHECK(counts.size() > 1);
}

}  // namespace
}  // namespace topo::test
