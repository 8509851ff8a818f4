#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topo/job/evidence.hpp"

namespace topo {

/// One table of nccl-tests or rccl-tests.
struct TestRun {
  std::string collective{};  ///< `all_reduce`; empty if neither its name nor its figures tell
  bool isNamed = false;      ///< the table says which it is
  std::set<std::string> hosts{};
  std::size_t ranks = 0;  ///< that it lists
  bool isSplit = false;   ///< its ranks form several groups
  double peak = 0;        ///< GB/s of bus bandwidth
  std::int64_t bytesAtPeak = 0;
  std::int64_t mostBytes = 0;
  std::int64_t announcedBytes = 0;  ///< the largest size that it set out to measure
  bool hasFooter = false;
  Evidence firstRank{};
  Evidence peakLine{};  ///< without a line if it has no row
  std::optional<Evidence> wrongResult{};
  std::set<std::size_t> designs{};  ///< of its hosts, where a fleet tells them

  /// A table that was pasted may lack its footer.
  bool isUnfinished() const { return !hasRows() || (!hasFooter && 2 * mostBytes <= announcedBytes); }
  bool hasRows() const { return peakLine.line > 0; }
};

/// Reads those tables, also where the library's lines break into their rows.
class TestRunReader {
 public:
  /// Whether a table is open, so that any line may be of it.
  bool isInRun() const { return isOpen_; }
  /// Returns whether the line was of a table. `evidenceOf` is called only for those that are kept.
  bool take(std::string_view line, const std::function<Evidence()>& evidenceOf);
  /// A table ends with its file at the latest.
  void close() { isOpen_ = false; }
  std::vector<TestRun> finish();

 private:
  TestRun& openRun();
  bool takeComment(std::string_view comment, const std::function<Evidence()>& evidenceOf);
  void takeFigures(const std::vector<std::string_view>& words, const std::function<Evidence()>& evidenceOf);

  /// The columns that stand before a row's figures.
  struct RowStart {
    std::int64_t bytes;
    bool reduces;
    bool hasRoot;
  };

  std::vector<TestRun> runs_;
  bool isOpen_ = false;
  bool countsWrong_ = false;  ///< older releases print the largest error there
  std::optional<RowStart> row_;
};

}  // namespace topo
