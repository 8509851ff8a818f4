#pragma once

#include <deque>
#include <map>

#include "topo/base/file.hpp"
#include "topo/machine/source/source.hpp"

namespace topo {

/// The files under a directory, read as if it were the root. The tree may be someone else's, so links are
/// followed here rather than by the kernel and never lead outside it. A link loop or a FIFO is an Error.
class TreeSource : public Source {
 public:
  explicit TreeSource(std::string root);
  Answer ask(Topic topic, const std::string& subject) override;

 private:
  /// A file or directory, with every link on the way to it followed.
  struct Entry {
    Entry* parent = nullptr;
    std::string path;                                       ///< `/a/b`; empty for the root
    std::map<std::string, Entry*, std::less<>> children{};  ///< null for a name that leads nowhere
  };

  Answer answer(Topic topic, const std::string& subject);
  /// Keeps `errno`, unless it says only that there is no such file or value.
  void noteFailure();
  int open(const std::string& realPath, int flags);
  Answer nameOfUser(const std::string& id);
  Entry* resolve(std::string_view path);
  Entry* resolve(Entry* from, std::string_view path, int& linksLeft);
  Entry* lookUp(Entry& directory, std::string_view name, int& linksLeft);
  Entry& addEntry(Entry& directory, std::string_view name);
  Answer readLink(const std::string& realPath);
  int openFile(std::string_view path);
  Answer read(const std::string& path, std::size_t limit);
  Answer list(const std::string& path);

  std::string rootName_;
  Descriptor root_;
  std::deque<Entry> entries_;  ///< the root first
  std::string lastPath_;
  Entry* lastResolved_ = nullptr;
  int failure_ = 0;  ///< of the question in hand
  std::map<std::string, int> failures_;
};

}  // namespace topo
