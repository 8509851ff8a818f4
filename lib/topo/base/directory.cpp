#include "topo/base/directory.hpp"

#include <algorithm>
#include <filesystem>
#include "topo/base/file.hpp"

namespace topo {
namespace {

bool skips(const DirectorySearch& search, std::string_view name) {
  return search.skipsHidden && name.starts_with('.');
}

bool takes(const DirectorySearch& search, std::string_view path) {
  return !search.takesFile || search.takesFile(path);
}

void searchFolder(const std::string& folder, const DirectorySearch& search, PathList& paths) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const auto& path = entry->path().native();
    if (skips(search, baseName(path))) continue;
    std::error_code unknown;
    if (entry->is_regular_file(unknown) || unknown) {
      if (takes(search, path)) paths.add(path);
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

bool wouldFind(const std::string& directory, const DirectorySearch& search, const std::string& file) {
  std::error_code ignored;
  const auto below = std::filesystem::relative(file, directory, ignored);
  const auto isSkipped = [&](const std::filesystem::path& step) {
    return step == ".." || skips(search, step.native());
  };
  return std::filesystem::is_directory(directory, ignored) && !below.empty() &&
         std::none_of(below.begin(), below.end(), isSkipped) && takes(search, file);
}

}  // namespace topo
