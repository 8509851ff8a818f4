#pragma once

#define CSV_IO_NO_THREAD
#include <limits>
// The header uses <limits> without including it.
#include <libfccp/csv.h>

#include "topo/base/file.hpp"

namespace topo {

/// Feeds a file to the CSV parser, which takes one line for one row. Call stacks hold line breaks inside
/// their quotes, so those become spaces here.
class CsvSource : public io::ByteSourceBase {
 public:
  /// For each row with line breaks inside it, the number of all such breaks up to its end.
  using Folds = std::vector<std::pair<std::size_t, std::size_t>>;

  /// `folds` must outlive the parser, which destroys its source early.
  CsvSource(const std::string& path, Folds& folds) : file_(path), folds_(folds) {}
  int read(char* buffer, int size) override;

  /// The line of the file on which the parser's `row` starts.
  static std::size_t lineOf(std::size_t row, const Folds& folds);

 private:
  InputFile file_;
  Folds& folds_;
  std::size_t row_ = 1;
  bool inQuotes_ = false;
  bool atStart_ = true;
  bool endedInReturn_ = false;
};

}  // namespace topo
