#include "topo/job/test_runs.hpp"

#include <array>
#include <cmath>

#include "topo/base/text.hpp"

namespace topo {
namespace {

using Words = std::vector<std::string_view>;

bool isDataType(std::string_view word) {
  constexpr std::array kStems{"float", "half", "double", "bfloat", "int", "uint", "f8", "fp8", "bf8", "char"};
  return std::ranges::any_of(kStems, [&](const char* stem) { return word.starts_with(stem); });
}

/// Bandwidths are printed with two decimals.
bool isBandwidth(std::string_view word) {
  return word.size() > 3 && word[word.size() - 3] == '.' &&
         word.find_first_not_of("0123456789.") == std::string_view::npos;
}

/// A launcher's prefix may be glued to the number.
std::optional<std::int64_t> sizeAtEndOf(std::string_view word) {
  return parseInteger<std::int64_t>(word.substr(word.find_last_not_of(kDigits) + 1));
}

/// Of those that the figures cannot tell apart, the one that a file is named after.
std::string collectiveInName(std::string_view path) {
  for (const auto* name : {"all_gather", "alltoall", "sendrecv"}) {
    if (contains(path, name)) return name;
  }
  return "";
}

/// Each collective has its own ratio of bus bandwidth to the algorithm's. Those that reduce nothing and have
/// no root share theirs.
std::string collectiveBy(bool reduces, bool hasRoot, double ratio) {
  if (hasRoot) return reduces ? "reduce" : ratio > 0.995 ? "broadcast" : "";
  if (!reduces) return "";
  return ratio > 0.9995 ? "all_reduce" : "reduce_scatter";
}

}  // namespace

TestRun& TestRunReader::openRun() {
  if (!isOpen_ || runs_.back().hasRows()) runs_.emplace_back();
  isOpen_ = true;
  row_.reset();
  return runs_.back();
}

bool TestRunReader::takeComment(std::string_view comment, const std::function<Evidence()>& evidenceOf) {
  const auto words = split(comment, " \t#");
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (words.empty()) return false;
  if (contains(comment, "Collective test starting:")) {
    const auto name = words.back();
    if (isOpen_ && runs_.back().ranks > 0) isOpen_ = false;
    auto& run = openRun();
    run.collective = name.substr(0, name.rfind("_perf"));
    run.isNamed = true;
  } else if (words.front() == "nThread") {
    // A run that has died before its first row leaves its ranks behind.
    if (isOpen_ && runs_.back().ranks > 0) isOpen_ = false;
    openRun().announcedBytes = parseInteger<std::int64_t>(valueAfter(comment, "maxBytes")).value_or(0);
  } else if (words.front() == "Rank" && has("Pid") && has("on")) {
    auto& run = openRun();
    if (run.ranks++ == 0) run.firstRank = evidenceOf();
    run.hosts.emplace(valueAfter(comment, " on "));
    run.isSplit = run.isSplit || parseInteger(valueAfter(comment, "Group")) > 0;
  } else if (words.front() == "size" && has("busbw")) {
    openRun();
    countsWrong_ = has("wrong");
  } else if (isOpen_ && contains(comment, "Out of bounds values")) {
    if (has("FAILED") && !runs_.back().wrongResult) runs_.back().wrongResult = evidenceOf();
  } else if (isOpen_ && contains(comment, "Avg bus bandwidth")) {
    runs_.back().hasFooter = true;
    close();
  } else {
    return false;
  }
  return true;
}

void TestRunReader::takeFigures(const Words& words, const std::function<Evidence()>& evidenceOf) {
  auto& run = runs_.back();
  // Each half of a row is a time, two bandwidths and a count of wrong values.
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    const auto wrong = at + 2 < words.size() ? words[at + 2] : "";
    if (!isBandwidth(words[at]) || !isBandwidth(words[at + 1]) || isBandwidth(wrong)) continue;
    const double microseconds = leadingNumber(words[at - 1]).value_or(0);
    const double algorithm = leadingNumber(words[at]).value_or(0);
    const double bus = leadingNumber(words[at + 1]).value_or(0);
    // The figures of a row agree with its size, and a program's other numbers do not.
    const double expected = microseconds > 0 ? static_cast<double>(row_->bytes) / microseconds / 1000 : -1;
    if (std::abs(algorithm - expected) > 0.02 + expected / 10) continue;
    const bool isCount = wrong.find_first_not_of("0123456789.e+") == std::string_view::npos;
    if (countsWrong_ && isCount && leadingNumber(wrong) > 0 && !run.wrongResult)
      run.wrongResult = evidenceOf();
    run.mostBytes = std::max(run.mostBytes, row_->bytes);
    if (run.hasRows() && bus <= run.peak) continue;
    run.peak = bus;
    run.bytesAtPeak = row_->bytes;
    run.peakLine = evidenceOf();
    if (!run.isNamed && algorithm > 0)
      run.collective = collectiveBy(row_->reduces, row_->hasRoot, bus / algorithm);
    if (run.collective.empty() && !row_->reduces) run.collective = collectiveInName(run.peakLine.file);
  }
}

bool TestRunReader::take(std::string_view line, const std::function<Evidence()>& evidenceOf) {
  if (const auto hash = line.find('#'); hash != std::string_view::npos)
    return takeComment(line.substr(hash), evidenceOf);
  if (!isOpen_) return false;
  const auto words = split(line, " \t");
  const auto type = std::ranges::find_if(words, isDataType);
  if (type - words.begin() >= 2 && type != words.end() && parseInteger<std::int64_t>(type[-1]) &&
      sizeAtEndOf(type[-2])) {
    const auto wordAt = [&](std::ptrdiff_t offset) {
      return words.end() - type > offset ? type[offset] : "";
    };
    const bool hasOperation = !wordAt(1).empty() && !isDigit(wordAt(1).front()) && wordAt(1).front() != '-';
    const auto root = wordAt(hasOperation ? 2 : 1);
    // Older releases have no column for a root that the collective lacks, so a time may stand there.
    row_ = {*sizeAtEndOf(type[-2]), hasOperation && !wordAt(1).starts_with("none"), root == "0"};
  }
  if (row_) takeFigures(words, evidenceOf);
  return runs_.back().hasRows();
}

std::vector<TestRun> TestRunReader::finish() {
  std::erase_if(runs_,
                [](const TestRun& run) { return !run.hasRows() && !run.wrongResult && run.hosts.empty(); });
  return std::move(runs_);
}

}  // namespace topo
