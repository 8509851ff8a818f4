#include "topo/machine/file_closer.hpp"

#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>

namespace topo {
namespace {

/// Old headers lack it. It is the same on every architecture that has GPUs.
constexpr long kCloseRangeCall = 436;
/// Well within the table of descriptors that a process starts with, which is slow to grow.
constexpr long kDescriptorsWithoutGrowth = 48;

}  // namespace

FileCloser::FileCloser() : closesFrom_(std::min(kDescriptorsWithoutGrowth, sysconf(_SC_OPEN_MAX) / 2)) {}

int FileCloser::adopt(int file) {
  if (file >= closesFrom_) closeAll();
  return file < 0 ? file : files_.emplace_back(file);
}

void FileCloser::closeAll() {
  std::sort(files_.begin(), files_.end());
  for (auto first = files_.begin(); first != files_.end();) {
    const auto gap = std::adjacent_find(first, files_.end(), [](int a, int b) { return b != a + 1; });
    const auto end = gap == files_.end() ? gap : gap + 1;
    // Linux has had close_range since 5.9.
    if (syscall(kCloseRangeCall, *first, end[-1], 0) != 0) std::for_each(first, end, close);
    first = end;
  }
  files_.clear();
}

}  // namespace topo
