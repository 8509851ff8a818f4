#pragma once

#include <functional>

#include "topo/loader/grammar.hpp"
#include "topo/validate/report.hpp"

namespace topo {

/// A file that the newest release of a library has been asked about.
struct FileBesideReleases {
  const ParsedFile& parsed;
  FileKind kind;
  bool isMerged;   ///< with a machine
  bool mayRunAny;  ///< nothing tells which release jobs run
  std::function<FileReport(const Release&)> reportOf;
};

/// Adds a finding if the newest release loads a file that an older one rejects, or plainly misreads. It is a
/// warning if jobs may run that one, and otherwise a note.
void checkStricterReleases(const FileBesideReleases& file, const Release& release, Findings& findings);

}  // namespace topo
