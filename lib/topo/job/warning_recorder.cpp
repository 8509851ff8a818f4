#include "topo/job/warning_recorder.hpp"

#include <fmt/format.h>

#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// A host's unknown warnings beyond this many kinds are counted as one kind.
constexpr std::size_t kMostKindsOfWarning = 32;

/// A warning's text without what varies between ranks: any word with a digit in it.
std::string shapeOf(std::string_view message) {
  constexpr std::size_t kMostWords = 8;
  std::string shape;
  std::size_t count = 0;
  for (const auto word : split(message, " ")) {
    if (word.find_first_of(kDigits) == std::string_view::npos && count++ < kMostWords)
      shape.append(word).append(1, ' ');
  }
  return shape;
}

/// The library writes an address or a name with its port, as in `10.0.0.2<4000>`.
std::string_view peerIn(std::string_view message) {
  for (const auto word : split(message, " ")) {
    if (const auto port = word.find('<'); port != std::string_view::npos && port > 0 && contains(word, ">"))
      return word.substr(0, port);
  }
  return "";
}

bool showsProgress(std::string_view message) {
  constexpr std::array kSigns{"Init COMPLETE", "Destroy COMPLETE", "Using network", "Connected all", " via "};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(message, sign); });
}

/// An error that gets as far as these is the program's to deal with.
bool isAtInterface(std::string_view message) {
  const auto place = message.substr(0, message.find(':'));
  const auto file = place.substr(place.rfind("src/") == std::string_view::npos ? 0 : place.rfind("src/") + 4);
  return file == "init.cc" || file == "group.cc" || file == "enqueue.cc";
}

}  // namespace

LoggedWarning& WarningRecorder::take(const LogLine& line, HostLog& host, Evidence evidence) {
  constexpr std::size_t kMostPeers = 64;
  const auto* known = findKnownWarning(line.text);
  auto shape = known != nullptr ? '=' + std::string(known->meaning) : shapeOf(line.message);
  if (known == nullptr && host.warnings.size() >= kMostKindsOfWarning && !host.warnings.contains(shape))
    shape.clear();
  auto& warning = host.warnings[shape];
  if (warning.lines.count++ == 0) {
    warning.message = trimmed(line.message).substr(0, Evidence::kLongestText);
    warning.lines.first = std::move(evidence);
    warning.level = line.level;
    warning.known = known;
  }
  warning.level = std::max(warning.level, line.level);
  if (const auto peer = peerIn(line.message); !peer.empty() && warning.peers.size() < kMostPeers)
    warning.peers.try_emplace(std::string(peer), wordAfter(line.message, " hca "));
  troubled_[{&host, line.process}].lastOfThread[line.thread] = &warning;
  return warning;
}

void WarningRecorder::takeReturnOfError(const LogLine& line, HostLog& host, const Evidence& evidence) {
  const auto found = troubled_.find({&host, line.process});
  const bool hasCause = found != troubled_.end() &&
                        (found->second.lastOfThread.contains(line.thread) || !found->second.returned.empty());
  if (!hasCause) {
    // With no warning before it, the error itself stands for one. The library's status 7 says only that a
    // call is in progress.
    if (!isAtInterface(line.message) || wordAfter(line.message, " -> ") == "7") return;
    // The library goes on without CollNet.
    if (host.signs.contains(Sign::SharpFailed) || host.signs.contains(Sign::CollNetFailed)) return;
    auto silent = line;
    silent.message = silent.text = "a call has returned an error, with no word of its cause";
    take(silent, host, evidence);
  }
  auto& trouble = troubled_.at({&host, line.process});
  if (const auto last = trouble.lastOfThread.extract(line.thread)) {
    last.mapped()->hasReturnedError = true;
    trouble.returned.insert(last.mapped());
  }
}

void WarningRecorder::takeOtherMessage(const LogLine& line, HostLog& host) {
  const auto found = troubled_.find({&host, line.process});
  if (found == troubled_.end()) return;
  auto& trouble = found->second;
  trouble.lastOfThread.erase(line.thread);
  if (showsProgress(line.message)) trouble.returned.clear();
  if (trouble.lastOfThread.empty() && trouble.returned.empty()) troubled_.erase(found);
}

void WarningRecorder::finish() {
  for (const auto& [process, trouble] : troubled_) {
    for (auto* warning : trouble.returned) warning->hasEndedRank = true;
  }
}

}  // namespace topo
