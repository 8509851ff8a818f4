#include "topo/api/validation.hpp"

#include <utility>

#include "topo/base/file.hpp"
#include "topo/base/parallel.hpp"
#include "topo/validate/fix.hpp"

namespace topo {
namespace {

struct FileOutcome {
  std::string text;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  Remarks changes;
  std::string trouble;
};

FileOutcome validateFile(const std::string& path, const ValidationRun& run) {
  FileOutcome outcome;
  try {
    auto input = Input::read(path, FileKind::Topology);
    if (run.fix) {
      if (path == "-") throw Error("--fix rewrites a file, so it cannot take standard input");
      auto repair = repairInput(std::move(input), run.options);
      if (!repair.changes.empty()) writeFile(path, repair.result.source->text());
      input = std::move(repair.result);
      outcome.changes = std::move(repair.changes);
    }
    for (const auto& report : validateInput(input, run.options)) {
      const auto text = run.format.report(report, run.style);
      outcome.text.append(outcome.text.empty() || text.empty() ? "" : run.format.separator).append(text);
      outcome.errors += countOf(report.diagnostics, Severity::Error);
      outcome.warnings += countOf(report.diagnostics, Severity::Warning);
    }
  } catch (const Error& error) {
    outcome.trouble = error.what();
  }
  return outcome;
}

}  // namespace

Tally validateFiles(const std::vector<std::string>& paths, const ValidationRun& run) {
  Tally tally;
  bool wroteAny = false;
  run.write(run.format.opening());
  mapInOrder(
      paths.size(), [&](std::size_t index) { return validateFile(paths[index], run); },
      [&](const FileOutcome& outcome) {
        if (!outcome.trouble.empty()) tally.unreadable.push_back({paths[tally.files], outcome.trouble});
        ++tally.files;
        tally.errors += outcome.errors;
        tally.warnings += outcome.warnings;
        run.remark(outcome.changes, outcome.trouble);
        if (outcome.text.empty()) return;
        if (std::exchange(wroteAny, true)) run.write(run.format.separator);
        run.write(outcome.text);
      });
  run.write(run.format.closing(tally));
  return tally;
}

}  // namespace topo
