#include "topo/job/program_lines.hpp"

#include <fmt/format.h>

#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr std::size_t kLongestReason = 120;

/// A line that has one of the phrases in quotes only speaks of it, as a script or a program's data may.
bool saysAny(std::string_view line, std::initializer_list<std::string_view> phrases) {
  bool says = false;
  for (const auto phrase : phrases) {
    const auto at = line.find(phrase);
    if (at == std::string_view::npos) continue;
    if (at > 0 && contains("'\"`|", line.substr(at - 1, 1))) return false;
    says = true;
  }
  return says;
}

/// `run.sh: line 12:  4101 Killed    python train.py`.
bool isKilledInShell(std::string_view line) {
  const auto words = split(line.substr(std::min(line.find(": line "), line.size())), " ");
  return words.size() > 4 && parseInteger(words[3]) && words[4] == "Killed";
}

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
  if (saysAny(line, {"Watchdog caught collective operation timeout", "watchdog got stuck",
                     "dump signal due to a collective timeout"}))
    return timeoutIn(line);
  if (saysAny(line, {"NCCL error in", "NCCL error: ", "NCCL Error "}) ||
      (contains(line, "NCCL operation ") && contains(line, " failed: ")))
    return ProgramFailure{
        .kind = LibraryError, .rank = rankBefore(line), .what = std::string(statusIn(line))};
  if (constexpr auto kLabel = ": Test NCCL failure"; contains(line, kLabel))
    return ProgramFailure{
        .kind = LibraryError, .host = hostBefore(line, kLabel), .what = std::string(statusIn(line))};
  for (const char* label : {": Test CUDA failure", ": Test HIP failure"}) {
    if (contains(line, label))
      return ProgramFailure{.kind = Crash,
                            .host = hostBefore(line, label),
                            .what = std::string(textAfter(line.substr(line.find(label)), "'", "'"))};
  }
  if (constexpr auto kLabel = ": Test timeout"; contains(line, kLabel))
    return ProgramFailure{.kind = Timeout, .host = hostBefore(line, kLabel), .what = "a collective"};
  if (constexpr auto kLabel = "watchdog thread terminated with exception: "; saysAny(line, {kLabel})) {
    const auto ofJob = contains(line, "(default_pg) Rank ")
                           ? parseInteger(textAfter(line, "(default_pg) Rank ", "]"))
                           : std::nullopt;
    const auto what = textAfter(line, kLabel, "");
    return ProgramFailure{.kind = contains(what, "CUDA error") || contains(what, "HIP error") ? Crash : Exit,
                          .rank = rankBefore(line) ? rankBefore(line) : ofJob,
                          .what = std::string(what.substr(0, kLongestReason))};
  }
  return std::nullopt;
}

std::optional<ProgramFailure> parseException(std::string_view line) {
  const auto rank = rankBefore(line);
  const auto start = line.find("]: ", line.find("[rank"));
  const auto text = rank && start != std::string_view::npos ? line.substr(start + 3) : "";
  if (text.empty() || text.starts_with(' ') || text.starts_with("Traceback")) return std::nullopt;
  const bool isOfOthers =
      saysAny(text, {"torch.distributed.", "NCCL", "by peer", "Broken pipe", "imed out", "imeout"});
  return ProgramFailure{.kind = isOfOthers ? ProgramFailure::Kind::Exit : ProgramFailure::Kind::Crash,
                        .rank = rank,
                        .what = std::string(cutTo(trimmed(text), kLongestReason)),
                        .blamesOthers = isOfOthers};
}

std::optional<ProgramFailure> parseExit(std::string_view line) {
  ProgramFailure failure{.kind = ProgramFailure::Kind::Exit};
  if (saysAny(line, {"srun: error: Node failure on "})) {
    failure = {.kind = ProgramFailure::Kind::Crash,
               .host = std::string(wordAfter(line, "Node failure on ")),
               .what = "its host failed"};
  } else if (constexpr auto kOfTest = ": Test CUDA failure "; saysAny(line, {kOfTest})) {
    failure = {.kind = ProgramFailure::Kind::Crash,
               .host = std::string(hostBefore(line, kOfTest)),
               .what = fmt::format("CUDA failed: {}", textAfter(line, " '", "'"))};
  } else if (contains(line, "srun: error: ") && contains(line, ": task")) {
    failure.host = textAfter(line, "srun: error: ", ":");
    failure.what = trimmed(line.substr(line.rfind(": ") + 2));
    // Slurm itself ends the other tasks in this way.
    if (failure.what == "Terminated") return std::nullopt;
  } else if (contains(line, " exited on signal ") || contains(line, " died from signal ")) {
    failure.host =
        contains(line, " on node ") ? std::string(wordAfter(line, " on node ")) : hostBefore(line, ": rank ");
    failure.what = fmt::format("signal {}", wordAfter(line, " signal "));
  } else if (constexpr auto kLabel = ": ssh exited with exit code "; saysAny(line, {kLabel})) {
    failure.host = hostBefore(line, kLabel);
  } else if (saysAny(line, {"MPI_ABORT was invoked on rank "})) {
    failure.rank = parseInteger(wordAfter(line, " on rank "));
    failure.what = "it called MPI_Abort";
  } else if (saysAny(line, {"DUE TO NODE FAILURE", "has lost communication with a remote daemon"})) {
    failure = {.kind = ProgramFailure::Kind::Crash, .what = "its host failed"};
  } else if (saysAny(line, {"oom_kill", "oom-kill", "Out Of Memory"})) {
    failure.what = "Out Of Memory";
  } else if (!isKilledInShell(line) &&
             !saysAny(line,
                      {"ChildFailedError", "failed (exitcode: ", "with non-zero status",
                       "a non-zero exit code", "Segmentation fault", "(core dumped)", "BAD TERMINATION",
                       ": Test failure ", "exits with return code = ", "command terminated with exit code",
                       "ActorDiedError", "terminate called after throwing"})) {
    return contains(line, "what():") ? parseProgramFailure(line) : std::nullopt;
  }
  if (saysAny(failure.what, {"Out Of Memory", "Segmentation fault", "Bus error", "signal 11"}))
    failure.kind = ProgramFailure::Kind::Crash;
  return failure;
}

std::string_view hostOfExitIn(std::string_view line, bool isInRootCause) {
  if (contains(line, "RUNNING AT ")) return wordAfter(line, "RUNNING AT ");
  if (contains(line, "Remote daemon:")) return wordAfter(line, " on node ");
  if (contains(line, "\tip: ")) return wordAfter(line, "\tip: ");
  return isInRootCause && contains(line, "host      : ") ? wordAfter(line, "host      : ") : "";
}

bool tellsOfCancellation(std::string_view line) {
  constexpr std::array kPhrases{"CANCELLED",    "Received signal 15", "got signal: 15",
                                "death signal", "KeyboardInterrupt",  "Exception ignored in"};
  return std::ranges::any_of(kPhrases, [&](const char* phrase) { return contains(line, phrase); });
}

}  // namespace topo
