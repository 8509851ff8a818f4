#include "topo/api/validation.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "topo/base/file.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/base/parallel.hpp"
#include "topo/base/text.hpp"
#include "topo/validate/fix.hpp"

namespace topo {
namespace {

struct FileOutcome {
  std::vector<RenderedReport> reports;
  Tally counts;
  Remarks changes;
  Remarks onSettings;
  std::string trouble;
};

void refuseHwloc(const Input& input) {
  const auto text = input.source->text();
  constexpr std::size_t kHead = 4096;
  const auto head = text.substr(0, kHead);
  if (contains(head, "<system") || !contains(head, "<topology") || !contains(text, "<object type=")) return;
  throw Error(
      "{}: hwloc's XML, which no library loads; `topo trim FILE --template` makes a topology file of it",
      input.source->name());
}

void refuseStoredNode(const Input& input) {
  constexpr std::size_t kHead = 64;
  const auto head = input.source->text().substr(0, kHead);
  if (!head.starts_with('{') || !contains(head, "\"topo-")) return;
  throw Error(
      "{}: an inventory or a snapshot, which no library loads; give it to `topo check` or to --against, or "
      "validate what `topo dump` makes of it",
      input.source->name());
}

FileOutcome validateFile(const std::string& path, const ValidationRun& run) {
  FileOutcome outcome;
  try {
    auto input = Input::read(path, FileKind::Topology);
    refuseStoredNode(input);
    refuseHwloc(input);
    if (run.fix) {
      if (path == "-") throw Error("--fix rewrites a file, so it cannot take standard input");
      auto repair = repairInput(std::move(input), run.options);
      if (!repair.changes.empty()) writeFile(path, repair.result.source->text());
      input = std::move(repair.result);
      outcome.changes = std::move(repair.changes);
    }
    for (const auto& report : validateInput(input, run.options)) {
      outcome.reports.push_back(run.format.report(report, run.style));
      outcome.onSettings.insert(outcome.onSettings.end(), report.remarks.begin(), report.remarks.end());
      outcome.counts.add(report);
    }
  } catch (const Error& error) {
    outcome.trouble = error.what();
  }
  return outcome;
}

}  // namespace

Tally validateFiles(const PathList& paths, const ValidationRun& run) {
  Tally tally;
  std::vector<Json> items;
  std::set<std::string> said;
  mapInOrder(
      paths.size(), [&](std::size_t index) { return validateFile(std::string(paths[index]), run); },
      [&](FileOutcome&& outcome) {
        if (!outcome.trouble.empty())
          tally.unreadable.push_back({std::string(paths[tally.files]), outcome.trouble});
        ++tally.files;
        tally.errors += outcome.counts.errors;
        tally.warnings += outcome.counts.warnings;
        for (auto& remark : outcome.onSettings) {
          if (said.insert(remark).second) outcome.changes.push_back(std::move(remark));
        }
        run.remark(outcome.changes, outcome.trouble);
        for (auto& report : outcome.reports) {
          run.write(report.text);
          std::ranges::move(report.items, std::back_inserter(items));
        }
      });
  run.write(run.format.closing(tally, std::move(items)));
  return tally;
}

}  // namespace topo
