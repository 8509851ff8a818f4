#include "topo/base/directory.hpp"

#include <filesystem>
#include "topo/base/file.hpp"

namespace topo {
namespace {

void searchFolder(const std::string& folder, const DirectorySearch& search, PathList& paths) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const auto& path = entry->path().native();
    if (search.skipsHidden && baseName(path).starts_with('.')) continue;
    std::error_code unknown;
    if (entry->is_regular_file(unknown) || unknown) {
      if (!search.takesFile || search.takesFile(path)) paths.add(path);
    } else if (search.takesWhole && search.takesWhole(path)) {
      paths.add(path + '/');
    } else if (entry->is_directory(unknown) && !entry->is_symlink(unknown)) {
      searchFolder(path, search, paths);
    }
  }
  if (failure) paths.add(folder);
}

}  // namespace

void addFilesBelow(const std::string& directory, const DirectorySearch& search, PathList& paths) {
  const auto first = paths.size();
  searchFolder(directory, search, paths);
  paths.sortFrom(first);
}

}  // namespace topo
