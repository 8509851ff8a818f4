#include "topo/render/plan_headline.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/render/plan_wording.hpp"

namespace topo {
namespace {

/// `by NVLS (360 as rings)`.
std::string wayOf(const Plan& plan, const Release& release) {
  const auto rings = formatNumber(plan.sustainedBusBandwidth());
  std::string way = release.tuning.isKnown() ? fmt::format(" by {}", nameOf(plan.algorithm)) : "";
  if (rings != formatNumber(plan.allReduce)) way += fmt::format(" ({} as rings)", rings);
  if (plan.job.ring.sustainedShare < 1 && plan.algorithm == Algorithm::Ring)
    way += fmt::format(" (the library counts on {})", formatNumber(plan.busBandwidth()));
  return way;
}

std::string changeOf(const Plan& plan, const Plan& before, const PlanReport& report, const Style& style) {
  std::string when = report.file ? " without the file" : "";
  if (report.formerRelease) when = " with " + report.formerRelease->title;
  if (formatNumber(before.allReduce) == formatNumber(plan.allReduce)) {
    if (plan.job.channels < std::min(before.job.channels, plan.wantedChannels))
      return " at most, with fewer channels";
    return when.empty() ? ", unchanged" : ", as" + when;
  }
  const bool falls = plan.allReduce < before.allReduce;
  const auto way = before.algorithm != plan.algorithm && before.starts()
                       ? fmt::format(" by {}", nameOf(before.algorithm))
                       : "";
  return ", " +
         style(falls ? Ink::Red : Ink::Green,
               fmt::format(
                   "{} from {}{}{} ({})", falls ? "down" : "up", formatNumber(before.allReduce), way, when,
                   !before.starts() ? "no job starts" : percentChange(before.allReduce, plan.allReduce)));
}

std::string figureLine(const Plan& plan, const Plan* before, const PlanReport& report, const Style& style) {
  auto line = jobTitleOf(plan) + ": ";
  if (plan.isLoneGpu()) return line + "one GPU, which sends nothing\n";
  line += !plan.starts() ? style(Ink::Red, "none, since the job stops")
                         : style(Ink::Bold, formatNumber(plan.allReduce) + " GB/s") +
                               wayOf(plan, report.subject.release);
  return line + (before != nullptr && !before->isLoneGpu() ? changeOf(plan, *before, report, style) : "") +
         '\n';
}

std::vector<std::string> provenanceOf(const PlanReport& report) {
  const auto& release = report.subject.release;
  auto changes = report.changes;
  if (report.file) changes.insert(changes.begin(), "given " + *report.file);
  std::vector lines{fmt::format("bus bandwidth as {} estimates it for {}{}{}; not a measurement",
                                release.title, report.name, changes.empty() ? "" : " ",
                                fmt::join(changes, ", "))};
  if (!release.tuning.isKnown())
    lines.emplace_back("it is that of the rings, since the library's choice of algorithm is not modelled");
  const bool isGuess = release.origin.kind <= ReleaseOrigin::Kind::Installed;
  lines.push_back(fmt::format("that release is {}{}", describe(release.origin),
                              isGuess ? "; if your jobs run another, name it with --for" : ""));
  if (report.file)
    lines.emplace_back("a file changes what the library believes: the figure holds only if the file is true");
  return lines;
}

std::vector<std::string> doubtsIn(const PlanReport& report) {
  auto doubts = report.plans.main.doubts;
  const auto addOf = [&](const Plan& other, const std::string& when) {
    for (const auto& doubt : other.doubts) {
      if (std::ranges::count(report.plans.main.doubts, doubt) == 0) doubts.push_back(when + doubt);
    }
  };
  if (report.plans.alone) addOf(*report.plans.alone, "on one host, ");
  if (report.formerRelease) addOf(report.unchanged.value().main, "before the change, ");
  return doubts;
}

}  // namespace

std::string percentChange(double before, double after) {
  return before > 0 ? fmt::format("{:+.0f}%", 100 * (after / before - 1)) : "";
}

std::string renderPlanHeadline(const PlanReport& report, const Style& style) {
  const auto& [plan, alone] = report.plans;
  const auto& before = report.unchanged;
  auto out = figureLine(plan, before ? &before->main : nullptr, report, style);
  if (plan.hosts == 1 && !hasJobNetwork(report.subject))
    out += "all-reduce across hosts: it has no NIC for jobs\n";
  if (alone) out += figureLine(*alone, before && before->alone ? &*before->alone : nullptr, report, style);
  for (const auto& line : provenanceOf(report)) out += style(Ink::Dim, printable(line)) + '\n';
  for (const auto& assumption : plan.assumptions)
    out += fmt::format("{} {}\n", style(Ink::Yellow, "assumed:"), assumption);
  for (const auto& doubt : doubtsIn(report))
    out += fmt::format("{} {}\n", style(Ink::Yellow, "not certain:"), printable(doubt));
  return out;
}

std::string renderSizes(const std::vector<AllReduceTiming>& timings) {
  constexpr std::int64_t kFloatBytes = 4;
  constexpr auto kRow = "{:>12}  {:>12}  {:>8}  {:>6}  {:>6}  {:>9}  {:>6}  {:>6}  {:<8}  {}\n";
  if (timings.empty()) return "";
  auto out =
      fmt::format(kRow, "size", "count", "type", "redop", "root", "time", "algbw", "busbw", "algo", "proto");
  out +=
      fmt::format("{:>12}  {:>12}  {:>35}  {:>6}  {:>6}\n", "(B)", "(elements)", "(us)", "(GB/s)", "(GB/s)");
  for (const auto& each : timings) {
    out +=
        fmt::format(kRow, each.bytes, each.bytes / kFloatBytes, "float", "sum", -1,
                    fmt::format("{:.1f}", each.microseconds), fmt::format("{:.2f}", each.algorithmBandwidth),
                    fmt::format("{:.2f}", each.busBandwidth), nameOf(each.algorithm), nameOf(each.protocol));
  }
  return out;
}

}  // namespace topo
