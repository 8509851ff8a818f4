#pragma once

#include <vector>

namespace topo {

/// Closes files many at a time, which saves a third of the system calls of reading small ones. It leaves half
/// of the process's descriptors to the rest of the program, however many closers there are.
class FileCloser {
 public:
  FileCloser();
  FileCloser(const FileCloser&) = delete;
  FileCloser& operator=(const FileCloser&) = delete;
  ~FileCloser() { closeAll(); }

  /// Returns `file`, which stays open until the next call.
  int adopt(int file);

 private:
  void closeAll();

  long closesFrom_;  ///< a descriptor this high is a sign that enough are open
  std::vector<int> files_;
};

}  // namespace topo
