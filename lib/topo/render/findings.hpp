#pragma once

#include <span>

#include "topo/base/json.hpp"
#include "topo/findings/verdict.hpp"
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
  std::vector<Unreadable> unreadable{};
  Assessment assessment{};

  /// Counts its findings, but not those that an earlier release has too.
  void add(const FileReport& report);
  void addUnreadable(std::string path, std::string message);
};

/// What a format makes of one report: text to write at once, or items for the JSON that closes the run.
struct RenderedReport {
  std::string text{};
  std::vector<Json> items{};
};

struct ReportFormat {
  std::string_view name;
  RenderedReport (*report)(const FileReport& report, const Style& style);
  std::string (*closing)(const Tally& tally, std::vector<Json>&& items);
};

/// The first is the default.
std::span<const ReportFormat> allReportFormats();

/// `on gpu007: slot 4, serial 1653`.
std::string describe(const Nameplate& plate);

/// One finding in a compiler's manner. Without a source, `place` stands before it and nothing is quoted.
std::string renderFinding(const Finding& finding, std::string_view place, const SourceText* source,
                          const Style& style);
std::string renderReportText(const FileReport& report, const Style& style);
}  // namespace topo
