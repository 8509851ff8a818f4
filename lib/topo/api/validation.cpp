#include "topo/api/validation.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <filesystem>
#include "topo/base/file.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/base/parallel.hpp"
#include "topo/base/text.hpp"
#include "topo/health/caveats.hpp"
#include "topo/inventory/gaps.hpp"
#include "topo/render/verdict_views.hpp"
#include "topo/validate/fix.hpp"
#include "topo/validate/foreign_files.hpp"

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

/// Nothing for a file of another kind that a search has come upon.
std::optional<Input> inputToValidate(const FilesToValidate& files, std::size_t index, std::string bytes,
                                     Remarks& remarks) {
  auto input = Input::fromBytes(inputName(std::string(files.paths[index])), std::move(bytes));
  if (const auto root = files.wereSearchedFor[index] ? rootOfForeignFile(input) : std::nullopt) {
    remarks.push_back(fmt::format("{}: passed over: its root is <{}>, so it is no topology or graph file",
                                  input.source->name(), root->substr(0, 64)));
    return std::nullopt;
  }
  refuseStoredNode(input);
  refuseHwloc(input);
  return input;
}

/// Repairs a file in place, and returns what it then holds.
std::optional<Input> fixFile(const FilesToValidate& files, std::size_t index,
                             const ValidationOptions& options, Remarks& changes) {
  const std::string path(files.paths[index]);
  std::error_code ignored;
  if (path == "-" || namesOpenDescriptor(path) || std::filesystem::is_other(path, ignored))
    throw Error("{}: --fix rewrites a file, so it cannot take standard input, a pipe or a device",
                inputName(path));
  const auto bytes = readLibraryFile(path, FileKind::Topology);
  auto input = inputToValidate(files, index, bytes, changes);
  if (!input) return input;
  if (!isSurelyLibraryFile(*input)) {
    changes.push_back(path + ": left as it is: --fix rewrites only what is plainly a topology or graph file");
    return input;
  }
  auto repair = repairInput(std::move(*input), options);
  if (!repair.changes.empty()) writeFile(path, repair.result.source->text(), bytes);
  changes = std::move(repair.changes);
  return std::move(repair.result);
}

FileOutcome validateFile(const FilesToValidate& files, std::size_t index, const ValidationRun& run) {
  FileOutcome outcome;
  try {
    const auto input = run.fix ? fixFile(files, index, run.options, outcome.changes)
                               : readToValidate(files, index, outcome.changes);
    if (!input) return outcome;
    for (const auto& report : validateInput(*input, run.options)) {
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

std::optional<Input> readToValidate(const FilesToValidate& files, std::size_t index, Remarks& remarks) {
  return inputToValidate(files, index, readLibraryFile(std::string(files.paths[index]), FileKind::Topology),
                         remarks);
}

std::vector<Gap> gapsOfMachine(const Inventory& machine, const ValidationOptions& options) {
  auto gaps = gapsOf(machine);
  // No merge depends on these.
  std::erase_if(gaps, [](const Gap& gap) {
    return gap.kind == Gap::Kind::Rights || gap.kind == Gap::Kind::Asleep || gap.kind == Gap::Kind::Form;
  });
  return options.ignored.contains(Rule::NotChecked) ? harmless(std::move(gaps)) : gaps;
}

void requireSomeFile(const Tally& tally) {
  if (tally.files == 0) throw Error("nothing to validate: none of the files is a topology or graph file");
}

Tally validateFiles(const FilesToValidate& files, const ValidationRun& run) {
  const auto& paths = files.paths;
  std::size_t taken = 0;
  Tally tally;
  std::vector<Json> items;
  std::set<std::string> said;
  const auto make = [&](std::size_t index) { return validateFile(files, index, run); };
  const auto take = [&](FileOutcome&& outcome) {
    if (!outcome.trouble.empty()) tally.addUnreadable(std::string(paths[taken]), outcome.trouble);
    ++taken;
    if (!outcome.reports.empty() || !outcome.trouble.empty()) ++tally.files;
    tally.assessment.add(std::move(outcome.counts.assessment));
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
  requireSomeFile(tally);
  if (run.options.against != nullptr) {
    const auto gaps = gapsOfMachine(*run.options.against, run.options);
    Remarks remarks;
    // The verdict is on the files, which may be sound on a machine that is not.
    remarkOnCaveats({findCaveats(*run.options.against).faults, gaps}, remarks);
    run.remark(remarks, "");
    tally.assessment.addGapsOfAll(gaps);
  }
  run.write(run.format.closing(tally, std::move(items)));
  return tally;
}

}  // namespace topo
