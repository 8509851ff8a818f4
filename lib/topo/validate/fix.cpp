#include "topo/validate/fix.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// An edit that overlaps an earlier one waits for the next round.
std::string applyEdits(std::string_view text, std::vector<Edit> edits) {
  std::stable_sort(edits.begin(), edits.end(),
                   [](const auto& a, const auto& b) { return a.span.offset < b.span.offset; });
  std::string out;
  std::size_t done = 0;
  const Edit* previous = nullptr;
  for (const auto& edit : edits) {
    if (edit.span.offset < done || (previous != nullptr && previous->span.offset == edit.span.offset))
      continue;
    out.append(text.substr(done, edit.span.offset - done)).append(edit.text);
    done = edit.span.end();
    previous = &edit;
  }
  return out.append(text.substr(done));
}

}  // namespace

Repair repairInput(Input input, const ValidationOptions& options) {
  // One repair can bring another to light: a value is checked only once its quotes are right.
  constexpr int kMostRounds = 16;
  Remarks changes;
  for (int round = 0; round < kMostRounds; ++round) {
    const auto& source = *input.source;
    std::vector<Edit> edits;
    std::set<std::uint32_t> claimed;
    for (const auto& report : validateInput(input, options)) {
      for (const auto& finding : report.diagnostics) {
        if (finding.edits.empty() || !claimed.insert(finding.span.offset).second) continue;
        edits.insert(edits.end(), finding.edits.begin(), finding.edits.end());
        changes.push_back(fmt::format(
            "{}: fixed [{}]: {}{}", source.place(finding.span.offset), infoOf(finding.rule).name, finding.fix,
            finding.edits.size() > 1 ? fmt::format(" ({})", counted(finding.edits.size(), "place")) : ""));
      }
    }
    if (edits.empty()) break;
    input = Input::fromBytes(source.name(), applyEdits(source.text(), std::move(edits)));
  }
  return {std::move(input), std::move(changes)};
}

}  // namespace topo
