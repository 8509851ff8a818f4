#include "topo/job/program_lines.hpp"

#include <fmt/format.h>

#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

std::string_view textAfter(std::string_view line, std::string_view label, std::string_view ends) {
  const auto at = line.find(label);
  if (at == std::string_view::npos) return "";
  const auto rest = line.substr(at + label.size());
  return trimmed(rest.substr(0, rest.find_first_of(ends)));
}

ProgramFailure timeoutIn(std::string_view line) {
  const auto own = parseInteger(textAfter(line, "[Rank ", "]"));
  ProgramFailure failure{.kind = ProgramFailure::Kind::Timeout,
                         .rank = rankBefore(line) ? rankBefore(line) : own};
  const auto collective = textAfter(line, "OpType=", ",)");
  failure.what = collective.empty() ? "a collective" : collective;
  if (const auto number = textAfter(line, "SeqNum=", ",)"); !number.empty())
    failure.what += fmt::format(" number {}", number);
  return failure;
}

/// The library's own words for its statuses.
std::string_view statusIn(std::string_view line) {
  for (const std::string_view status :
       {"unhandled cuda error", "unhandled system error", "internal error", "invalid argument",
        "invalid usage", "remote process exited or there was a network error"}) {
    if (contains(line, status)) return status;
  }
  return "an error";
}

/// The word before `label`, without its colon.
std::string hostBefore(std::string_view line, std::string_view label) {
  const auto words = split(line.substr(0, line.find(label)), " :>");
  return words.empty() ? "" : std::string(words.back());
}

}  // namespace

std::optional<int> rankBefore(std::string_view line) {
  return parseInteger(textAfter(line, "[rank", "]"));
}

std::optional<ProgramFailure> parseProgramFailure(std::string_view line) {
  using enum ProgramFailure::Kind;
  if (contains(line, "Watchdog caught collective operation timeout") || contains(line, "watchdog got stuck"))
    return timeoutIn(line);
  if (contains(line, "NCCL error in") || contains(line, "NCCL error: ") || contains(line, "NCCL Error "))
    return ProgramFailure{
        .kind = LibraryError, .rank = rankBefore(line), .what = std::string(statusIn(line))};
  for (const char* label : {": Test NCCL failure", ": Test CUDA failure", ": Test HIP failure"}) {
    if (contains(line, label))
      return ProgramFailure{
          .kind = LibraryError, .host = hostBefore(line, label), .what = std::string(statusIn(line))};
  }
  return std::nullopt;
}

std::optional<ProgramFailure> parseExit(std::string_view line) {
  ProgramFailure failure{.kind = ProgramFailure::Kind::Exit};
  if (contains(line, "srun: error: ") && contains(line, ": task")) {
    failure.host = textAfter(line, "srun: error: ", ":");
    failure.what = trimmed(line.substr(line.rfind(": ") + 2));
    // Slurm itself ends the other tasks in this way.
    return failure.what == "Terminated" ? std::nullopt : std::optional(failure);
  }
  if (contains(line, " exited on signal ") || contains(line, " died from signal ")) {
    failure.host =
        contains(line, " on node ") ? std::string(wordAfter(line, " on node ")) : hostBefore(line, ": rank ");
    failure.what = fmt::format("signal {}", wordAfter(line, " signal "));
    return failure;
  }
  constexpr std::array kPhrases{"ChildFailedError",     "failed (exitcode: ", "with non-zero status",
                                "a non-zero exit code", "Segmentation fault", "(core dumped)",
                                "BAD TERMINATION",      "oom_kill",           "oom-kill",
                                "Out Of Memory",        ": Test failure "};
  for (const char* phrase : kPhrases) {
    if (contains(line, phrase)) return failure;
  }
  return std::nullopt;
}

bool tellsOfCancellation(std::string_view line) {
  constexpr std::array kPhrases{"CANCELLED",    "Received signal 15", "got signal: 15",
                                "death signal", "KeyboardInterrupt",  "Exception ignored in"};
  return std::ranges::any_of(kPhrases, [&](const char* phrase) { return contains(line, phrase); });
}

}  // namespace topo
