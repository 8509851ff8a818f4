#pragma once

#include <memory>
#include <set>

#include "topo/base/error.hpp"
#include "topo/findings/finding.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// What one release makes of one file.
struct FileReport {
  std::shared_ptr<const SourceText> source;
  std::string library;       ///< `nccl-2.30.7`
  std::string libraryTitle;  ///< `NCCL 2.30.7`
  ReleaseOrigin libraryOrigin{};
  LoadResult verdict = LoadResult::Loads;
  std::vector<Finding> diagnostics{};  ///< in the order of the file
  Remarks remarks{};                   ///< on the settings
  std::vector<std::string> hosts{};    ///< those of a fleet for which it holds

  /// The first finding that has the verdict for its effect; null if the file loads.
  const Finding* cause() const;
  Assessment assessment() const { return {countsOf(diagnostics), {}}; }
};

/// Marks the findings of one file that the report for an earlier release has too, and names the others there.
void markSharedFindings(std::vector<FileReport>& reports);

/// Sorts and places the findings, less those of `ignored` rules and those that a `topo-ignore` comment
/// silences. Neither changes the verdict: the library does not read them.
FileReport makeReport(std::shared_ptr<const SourceText> source, const Release& release, Findings findings,
                      const Outline& outline, const std::vector<Span>& comments,
                      const std::set<Rule>& ignored);

}  // namespace topo
