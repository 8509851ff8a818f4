#include "topo/api/validation.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <filesystem>
#include "topo/base/file.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/base/parallel.hpp"
#include "topo/base/text.hpp"
#include "topo/validate/fix.hpp"
#include "topo/validate/sound_files.hpp"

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

Input inputToValidate(const std::string& path, std::string bytes) {
  auto input = Input::fromBytes(inputName(path), std::move(bytes));
  refuseStoredNode(input);
  refuseHwloc(input);
  return input;
}

/// Repairs a file in place, and returns what it then holds.
Input fixFile(const std::string& path, const ValidationOptions& options, Remarks& changes) {
  std::error_code ignored;
  if (path == "-" || namesOpenDescriptor(path) || std::filesystem::is_other(path, ignored))
    throw Error("{}: --fix rewrites a file, so it cannot take standard input, a pipe or a device",
                inputName(path));
  const auto bytes = readLibraryFile(path, FileKind::Topology);
  auto repair = repairInput(inputToValidate(path, bytes), options);
  if (!repair.changes.empty()) writeFile(path, repair.result.source->text(), bytes);
  changes = std::move(repair.changes);
  return std::move(repair.result);
}

FileOutcome validateFile(const std::string& path, const ValidationRun& run, SoundFiles& soundFiles) {
  FileOutcome outcome;
  try {
    const auto input = run.fix ? fixFile(path, run.options, outcome.changes) : readToValidate(path);
    for (const auto& report : soundFiles.validate(input)) {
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

Input readToValidate(const std::string& path) {
  return inputToValidate(path, readLibraryFile(path, FileKind::Topology));
}

Tally validateFiles(const PathList& paths, const ValidationRun& run) {
  Tally tally;
  std::vector<Json> items;
  std::set<std::string> said;
  SoundFiles soundFiles(run.options);
  const auto make = [&](std::size_t index) {
    return validateFile(std::string(paths[index]), run, soundFiles);
  };
  const auto take = [&](FileOutcome&& outcome) {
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
  };
  if (run.fix) {
    // On one thread, so that a signal can wait for a write.
    for (std::size_t index = 0; index < paths.size(); ++index) take(make(index));
  } else {
    mapInOrder(paths.size(), make, take);
  }
  run.write(run.format.closing(tally, std::move(items)));
  return tally;
}

}  // namespace topo
