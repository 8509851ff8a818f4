#include "topo/findings/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

namespace topo {

std::string_view nameOf(Gap::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"unreadable", "silent", "skipped", "unpaired", "file", "source", "hidden", "vendor", "asleep",
       "rights", "template", "form", "damaged", "not-logged", "unplaced"});
  static_assert(kNames.size() == static_cast<std::size_t>(Gap::Kind::Unplaced) + 1);
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe(const Gap& gap) {
  if (gap.kind == Gap::Kind::File) return fmt::format("could not read {}: {}", gap.what, gap.why);
  return fmt::format("{} went unchecked: {}", gap.what, gap.why);
}

void FindingCounts::add(Severity severity) {
  switch (severity) {
    case Severity::Error: ++errors; break;
    case Severity::Warning: ++warnings; break;
    case Severity::Note: ++notes; break;
  }
}

std::string_view nameOf(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"healthy", "degraded", "undecided", "unhealthy"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

Assessment::Assessment(FindingCounts counts, std::vector<Gap> gaps)
    : counts_(counts),
      gaps_(std::move(gaps)),
      hasUndecidedSubject_(counts.errors == 0 && std::ranges::any_of(gaps_, &Gap::matters)) {}

void Assessment::add(Assessment other) {
  counts_.errors += other.counts_.errors;
  counts_.warnings += other.counts_.warnings;
  counts_.notes += other.counts_.notes;
  addGapsOf(std::move(other));
}

void Assessment::addGapsOf(Assessment other) {
  hasUndecidedSubject_ = hasUndecidedSubject_ || other.hasUndecidedSubject_;
  listGaps(std::move(other.gaps_));
}

void Assessment::addGapsOfAll(std::vector<Gap> gaps) {
  hasUndecidedSubject_ = hasUndecidedSubject_ || Assessment(counts_, gaps).hasUndecidedSubject_;
  listGaps(std::move(gaps));
}

std::vector<Gap> Assessment::takeGaps() {
  return std::exchange(gaps_, {});
}

void Assessment::listGaps(std::vector<Gap> gaps) {
  std::ranges::move(gaps, std::back_inserter(gaps_));
}

Verdict Assessment::verdict() const {
  if (counts_.errors > 0) return Verdict::Unhealthy;
  if (hasUndecidedSubject_) return Verdict::Undecided;
  return counts_.warnings > 0 ? Verdict::Degraded : Verdict::Healthy;
}

ExitStatus Assessment::exitStatus(bool isStrict) const {
  if (hasUndecidedSubject_) return ExitStatus::Trouble;
  const bool hasFailed = verdict() == Verdict::Unhealthy || (isStrict && verdict() == Verdict::Degraded);
  return hasFailed ? ExitStatus::Findings : ExitStatus::Clean;
}

}  // namespace topo
