#pragma once

#include <functional>
#include <string>
#include "topo/base/path_list.hpp"

namespace topo {

struct DirectorySearch {
  bool skipsHidden = true;
  std::function<bool(std::string_view path)> takesFile{};  ///< without it, every file is taken
  /// Whether a folder is one thing, and not to be searched. Its path is then added with a slash at its end.
  std::function<bool(const std::string& path)> takesWhole{};
};

/// Adds the files below a directory, in sorted order. A dangling link or a folder that cannot be searched is
/// added as if it were a file, so that reading it fails in its turn and names the cause.
void addFilesBelow(const std::string& directory, const DirectorySearch& search, PathList& paths);

/// Whether that search would come upon an existing file, if it takes no folder whole.
bool wouldFind(const std::string& directory, const DirectorySearch& search, const std::string& file);

}  // namespace topo
