#pragma once

#include <span>

#include "topo/render/style.hpp"
#include "topo/validate/report.hpp"

namespace topo {

/// What a run over many files adds up to.
struct Tally {
  struct Unreadable {
    std::string path;
    std::string message;
  };

  std::size_t files = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::vector<Unreadable> unreadable{};
};

/// A format for findings. It renders each report on its own, so that any number can be streamed.
struct ReportFormat {
  std::string_view name;
  std::string (*opening)();
  std::string (*report)(const FileReport& report, const Style& style);
  std::string_view separator;  ///< between two reports that are not empty
  std::string (*closing)(const Tally& tally);
};

/// The first is the default.
std::span<const ReportFormat> allReportFormats();

/// One finding in a compiler's manner. Without a source, `place` stands before it and nothing is quoted.
std::string renderFinding(const Diagnostic& finding, std::string_view place, const SourceText* source,
                          const Style& style);
std::string renderReportText(const FileReport& report, const Style& style);
/// `1 error, 2 warnings`, or nothing.
std::string countsText(std::size_t errors, std::size_t warnings, std::size_t notes);

}  // namespace topo
