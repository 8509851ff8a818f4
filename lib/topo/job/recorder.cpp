#include "topo/job/recorder.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/fleet/line_label.hpp"
#include "topo/job/program_lines.hpp"
#include "topo/job/wrapped_lines.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostFailures = 65536;
constexpr std::size_t kLongestPrefix = 24;  ///< of a launcher, nearly always; the start of a row is longer

/// Newer releases start a warning with the time, as may a launcher any line.
std::string timeAtStartOf(std::string_view line) {
  constexpr std::size_t kLength = std::string_view("2026-01-02 03:04:05").size();
  const auto start = line.substr(0, 2 * kLength).find("20");
  std::string time(start != std::string_view::npos ? line.substr(start, kLength) : "");
  if (time.size() < kLength || time[4] != '-' || time[13] != ':') return "";
  time[10] = ' ';
  return time;
}

void addDevices(DeviceList& list, std::vector<std::string> names, std::uint32_t process, Evidence evidence) {
  if (list.processes.empty()) {
    list.names = std::move(names);
    list.evidence = std::move(evidence);
  } else if (names != list.names) {
    // A process may ask a plugin that has no device before it asks one that has.
    list.variesByProcess = list.variesByProcess || (!names.empty() && !list.names.empty());
    for (auto& name : names) {
      if (std::ranges::count(list.names, name) == 0) list.names.push_back(std::move(name));
    }
  }
  list.processes.insert(process);
}

/// Keeps the first of a host's largest communicators, and adds to it what another of its ranks has logged.
void addCommunicator(HostLog& host, CommunicatorLog own) {
  auto& kept = host.largest;
  if (own.ranks > kept.ranks && kept.ranks) kept = {};
  const bool isBeside = own.ranks == kept.ranks && !host.hasSeveralRuns && !own.processes.empty() &&
                        !kept.processes.contains(*own.processes.begin());
  if (isBeside && own.id && own.id < kept.id) kept = {};
  if ((own.ranks && own.ranks < kept.ranks) || (own.id && kept.id && own.id != kept.id)) return;
  if (!kept.id) kept.id = std::move(own.id);
  kept.ranks = std::max(kept.ranks, own.ranks);
  kept.hosts = std::max(kept.hosts, own.hosts);
  if (!kept.channels) kept.channels = own.channels;
  kept.ownRanks.merge(own.ownRanks);
  kept.localRanks.merge(own.localRanks);
  kept.processes.merge(own.processes);
  kept.isComplete = kept.isComplete || own.isComplete;
  const auto sizeOf = [](const CommunicatorLog& each) {
    return each.tree != nullptr ? each.tree->size() : 0;
  };
  // Where nothing counts the ranks, a smaller tree tells of a smaller communicator.
  if (!own.ranks && own.tree != nullptr && sizeOf(own) < sizeOf(kept)) return;
  if (sizeOf(own) > sizeOf(kept)) {
    if (!own.ranks && kept.tree != nullptr) kept.rings.clear();
    kept.tree = own.tree;
    kept.treeEvidence = std::move(own.treeEvidence);
    kept.treeLines = std::move(own.treeLines);
  }
  kept.rings.merge(own.rings);
  kept.graphs.merge(own.graphs);
}

/// A plugin's connections have its name, whatever carries them.
void countAsSockets(Connections& all) {
  for (auto* staged : {&all.stagedReceives, &all.stagedSends}) {
    if (!all.sockets) all.sockets.first = staged->first;
    all.sockets.count += std::exchange(*staged, {}).count;
  }
}

}  // namespace

bool LogRecorder::take(std::string_view line, bool isWhole, const std::string& file, std::size_t number) {
  file_ = &file;
  lineNumber_ = number;
  ++order_;
  const auto inner = unwrapLine(line);
  if (!inner) return takePlain(line, isWhole);
  bool hasMessage = false;
  for (const auto each : split(*inner, "\r\n")) hasMessage = takePlain(each, true) || hasMessage;
  return hasMessage;
}

bool LogRecorder::takePlain(std::string_view line, bool isWhole) {
  std::string plain;
  if (line.find('\x1b') != std::string_view::npos) line = plain = withoutColour(line);
  if (line.ends_with(']') || line.ends_with(')')) {
    const auto folded = line.find(" [repeated ");
    job_.dropsLines = job_.dropsLines || folded != std::string_view::npos;
    line = line.substr(0, folded);
  }
  line_ = line;
  bool hasMessage = false;
  for (auto rest = line; auto message = topo::takeMessage(rest); hasMessage = true) {
    // A row of a table may be cut short by a message.
    if (const auto before = static_cast<std::size_t>(message->text.data() - line.data());
        !hasMessage && before > kLongestPrefix && runs_.isInRun())
      takeTableLine(line.substr(0, before));
    message->isWhole = message->isWhole && isWhole;
    takeMessage(*message, message->host.empty() ? job_.unknownHost : hosts_.hostOf(*message));
  }
  if (hasMessage) return true;
  if (contains(line, "NCCL INFO ")) sight(job_.linesWithoutSender, {.text = line});
  if (isWhole) takeVersion(line, line, nullptr);
  const bool isOfException = takeTracebackLine(line);
  return takeProgramLine(line) || isOfException || takeTableLine(line);
}

bool LogRecorder::takeTableLine(std::string_view line) {
  return runs_.take(line, [&] { return evidenceOf(line); });
}

/// Ranks that fail together mix their lines.
bool LogRecorder::takeTracebackLine(std::string_view line) {
  constexpr int kLongestTraceback = 400;
  linesOfTraceback_ = std::max(linesOfTraceback_ - 1, 0);
  const auto rank = rankBefore(line);
  if (!rank) return false;
  if (contains(line, kUncaughtMark)) ranksInTraceback_.insert(*rank);
  if (!ranksInTraceback_.contains(*rank)) return false;
  linesOfTraceback_ = kLongestTraceback;
  auto exception = parseException(line);
  if (!exception) return false;
  ranksInTraceback_.erase(*rank);
  if (ranksInTraceback_.empty()) linesOfTraceback_ = 0;
  if (tellsOfCancellation(line) || parseProgramFailure(line)) return false;
  addFailure(std::move(*exception), line);
  return true;
}

bool LogRecorder::takeProgramLine(std::string_view line) {
  constexpr int kLinesToLastError = 4;
  linesAfterError_ = std::max(linesAfterError_ - 1, 0);
  if (std::exchange(isAtLastError_, trimmed(line).ends_with("Last error:"))) {
    const auto rank = rankBefore(line);
    const auto message = trimmed(rank ? line.substr(std::min(line.find("]:") + 2, line.size())) : line);
    if (message.empty() || contains(message, "Exception raised")) return false;
    auto& warning = warnings_.take({.level = LogLine::Level::Warning, .message = message, .text = message},
                                   job_.unknownHost, evidenceOf(line));
    warning.hasEndedRank = true;
    if (rank && warning.ranks.size() < kMostFailures) warning.ranks.insert(*rank);
    return true;
  }
  if (isAtLastError_) linesAfterError_ = 1;
  auto failure = parseProgramFailure(line);
  if (!failure) return false;
  if (failure->kind == ProgramFailure::Kind::LibraryError) linesAfterError_ = kLinesToLastError;
  addFailure(std::move(*failure), line);
  return true;
}

void LogRecorder::addFailure(ProgramFailure failure, std::string_view line) {
  job_.showsEnd = true;
  runs_.close();
  if (job_.failures.size() >= kMostFailures) return;
  // Only one of the first of a kind is ever quoted.
  constexpr std::size_t kMostQuoted = 64;
  const bool isFirst = job_.failures.size() < kMostQuoted || job_.failures.back().kind != failure.kind;
  failure.evidence = evidenceOf(isFirst ? line : "");
  job_.failures.push_back(std::move(failure));
}

Evidence LogRecorder::evidenceOf(std::string_view text) const {
  return {*file_, lineNumber_, std::string(trimmed(text).substr(0, Evidence::kLongestText)), order_,
          timeAtStartOf(line_)};
}

void LogRecorder::sight(Sightings& sightings, const LogLine& line) const {
  if (sightings.count++ == 0) sightings.first = evidenceOf(line.text);
}

void LogRecorder::takeMessage(const LogLine& line, HostLog& host) {
  const auto message = line.message;
  if (line.level != LogLine::Level::Info) return takeWarning(line, host);
  host.hasInfoLines = true;
  if (warnings_.isFollowing() && !isReturnOfError(message)) warnings_.takeOtherMessage(line, host);
  // The commonest kinds of line are told first.
  if (trimmed(message).starts_with('+') && takeGraphLine(line, host)) return;
  if (message.starts_with("Channel ") || message.starts_with("Ring ")) {
    if (const auto connection = parseConnection(message)) return takeConnection(*connection, line, host);
    // The other such lines list a ring's ranks. CollNet has connections of its own, which nothing judges.
    if (contains(message, "] -> ") && !contains(message, " via COLLNET"))
      sight(host.connections.unread, line);
    return;
  }
  // The tables of paths and of channels are most of a log with GRAPH.
  if (message.starts_with("Trees ") || message.starts_with("GPU/") ||
      message.substr(std::min<std::size_t>(2, message.size())).starts_with(" : ") ||
      takeGraphLine(line, host))
    return;
  if (const auto sign = signIn(message)) return sight(host.signs[*sign], line);
  if (isFormerWarning(message)) return takeWarning(line, host);
  if (isReturnOfError(message)) return warnings_.takeReturnOfError(line, host, evidenceOf(line.text));
  if (const auto step = parseInitialisation(message)) return takeInitialisation(*step, line, host);
  if (!line.isWhole) return;

  if (const auto address = ownAddressIn(message); !address.empty()) host.addresses.emplace(address);
  if (message.starts_with("NET/") || message.starts_with("Using network "))
    return takeNetworkLine(line, host);
  if (message.starts_with("comm ") && contains(message, " nNodes ")) {
    auto& communicator = setupOf(line, host).communicator;
    communicator.ranks = parseInteger(wordAfter(message, " nRanks "));
    communicator.hosts = parseInteger(wordAfter(message, " nNodes "));
    if (const auto rank = parseInteger<std::uint16_t>(wordAfter(message, " localRank ")))
      communicator.localRanks.insert(*rank);
    host.usesNvlinkToOthers = host.usesNvlinkToOthers || wordAfter(message, " MNNVL ") == "1";
  } else if (message.starts_with("MNNVL busId")) {
    if (const auto fabric = wordAfter(message, " UUID ");
        fabric.find_first_not_of("0.") != std::string_view::npos)
      host.nvlinkDomain = fmt::format("{}:{}", fabric, wordAfter(message, " cliqueId "));
  } else if (const auto affinity =
                 contains(message, "ffinity for GPU ") ? parseAffinity(message) : std::nullopt) {
    if (affinity->isOneCore) sight(host.signs[Sign::OneCore], line);
    if (affinity->isFarFromGpu) sight(host.signs[Sign::OtherSocket], line);
  } else if (message.starts_with("comm:")) {
    setupOf(line, host).communicator.channels = parseInteger(wordAfter(message, " coll channels:"));
  } else if (contains(message, " coll channels")) {
    setupOf(line, host).communicator.channels = parseInteger(message.substr(0, message.find(' ')));
  } else if (message.starts_with("NCCL_") || message.starts_with("RCCL_")) {
    if (const auto setting = parseSetting(message))
      host.settings[std::string(setting->name)].try_emplace(std::string(setting->value),
                                                            evidenceOf(line.text));
  } else {
    takeVersion(message, line.text, &host);
  }
}

void LogRecorder::takeVersion(std::string_view message, std::string_view text, HostLog* host) {
  const auto announcement = findAnnouncement(message);
  if (!announcement) return;
  job_.isRccl = job_.isRccl || announcement->isRccl;
  job_.versions.try_emplace(std::string(announcement->version), evidenceOf(text));
  if (host != nullptr) host->versions.try_emplace(std::string(announcement->version), evidenceOf(text));
}

bool LogRecorder::takeGraphLine(const LogLine& line, HostLog& host) {
  const auto message = line.message;
  const bool isOfTree = trimmed(message).starts_with("+ ") || message.starts_with("CPU/");
  if (!isOfTree && !message.starts_with("===") && !message.starts_with("Pattern ")) return false;
  auto& setup = setupOf(line, host);
  if (message.starts_with("=== System")) {
    // A second tree of one thread is another communicator's.
    if (setup.communicator.tree != nullptr) addCommunicator(host, std::exchange(setup.communicator, {}));
    setup.openTree.emplace();
    setup.treeLines.clear();
    setup.treeStart = evidenceOf(line.text);
  } else if (isOfTree) {
    constexpr std::size_t kMostEntries = 65536;
    auto entry = setup.openTree && line.isWhole && setup.openTree->size() < kMostEntries
                     ? parseTreeEntry(message)
                     : std::nullopt;
    if (!entry) {
      job_.damagedTrees += setup.openTree ? 1 : 0;
      setup.openTree.reset();
      return true;
    }
    setup.openTree->push_back(std::move(*entry));
    setup.treeLines.push_back(lineNumber_);
  } else if (const auto graph = parseGraph(message)) {
    setup.communicator.graphs.insert(*graph);
    if (const auto ring = parseRingResult(message)) {
      setup.communicator.rings.try_emplace(*ring, evidenceOf(line.text));
      host.rings.insert(*ring);
    }
  } else if (auto tree = std::exchange(setup.openTree, std::nullopt);
             tree && message.starts_with("====") && (job_.trees.contains(*tree) || isWhole(*tree))) {
    setup.communicator.tree = &*job_.trees.insert(std::move(*tree)).first;
    setup.communicator.treeEvidence = std::move(setup.treeStart);
    setup.communicator.treeLines = std::move(setup.treeLines);
  }
  return true;
}

void LogRecorder::takeInitialisation(const Initialisation& step, const LogLine& line, HostLog& host) {
  if (step.gpu) host.gpus.insert(*step.gpu);
  if (step.gpu && step.ranks > 1 && !step.id.empty()) {
    const auto& [process, id] =
        host.firstUseOfGpu.try_emplace(*step.gpu, line.process, step.id).first->second;
    host.hasSeveralRuns = host.hasSeveralRuns || (process != line.process && id != step.id &&
                                                  !host.communicatorIds.contains(std::string(step.id)));
    constexpr std::size_t kMostIds = 1024;
    if (host.communicatorIds.size() < kMostIds) host.communicatorIds.emplace(step.id);
  }
  if (step.ranks == 1) {
    host.singleRankProcesses.insert(line.process);
    sight(host.signs[Sign::SingleRank], line);
  }
  const ThreadKey thread{&host, line.process, line.thread};
  auto& communicator = setups_[thread].communicator;
  if (!step.isComplete && communicator.ranks) addCommunicator(host, std::exchange(communicator, {}));
  communicator.ranks = step.ranks;
  communicator.ownRanks.insert(step.rank);
  communicator.processes.insert(line.process);
  communicator.isComplete = step.isComplete;
  if (!step.id.empty()) communicator.id = step.id;

  RankKey rank{&host, line.process, step.pointer};
  if (!step.isComplete)
    return void(unfinished_.insert_or_assign(
        std::move(rank), Unfinished{step.rank, std::string(step.id), evidenceOf(line.text)}));
  unfinished_.erase(rank);
  if (!step.id.empty()) completedIds_.emplace(step.id);
  addCommunicator(host, std::move(communicator));
  setups_.erase(thread);
}

void LogRecorder::takeConnection(const Connection& connection, const LogLine& line, HostLog& host) const {
  using enum Connection::Way;
  auto& all = host.connections;
  if (connection.way == P2p || connection.way == SharedMemory)
    return sight(connection.way == P2p ? all.p2p : all.sharedMemory, line);
  if (connection.way == Rdma && !connection.isDirect && !line.isWhole) return sight(all.unread, line);
  auto& direct = connection.isSend ? all.directSends : all.directReceives;
  auto& staged = connection.isSend ? all.stagedSends : all.stagedReceives;
  sight(connection.way == Socket ? all.sockets : connection.isDirect ? direct : staged, line);
  all.devices.insert(connection.device);
}

void LogRecorder::takeNetworkLine(const LogLine& line, HostLog& host) const {
  constexpr std::string_view kUsingNetwork = "Using network ";
  const auto message = line.message;
  const auto list = message.substr(std::min(message.find(" : Using"), message.size()));
  if (message.starts_with(kUsingNetwork)) {
    host.networks.try_emplace(std::string(trimmed(message.substr(kUsingNetwork.size()))),
                              evidenceOf(line.text));
  } else if (message.starts_with("NET/IB") && contains(list, "OOB")) {
    if (host.rdmaDevices.names.empty())
      host.rdmaDevices.roceCount = std::ranges::count_if(
          split(list, " "), [](std::string_view port) { return contains(port, "/RoCE"); });
    addDevices(host.rdmaDevices, parseDeviceList(list), line.process, evidenceOf(line.text));
  } else if (message.starts_with("NET/Socket") && trimmed(list).ends_with('>')) {
    addDevices(host.socketDevices, parseDeviceList(list), line.process, evidenceOf(line.text));
  } else if (const auto number = wordAfter(message, "Made virtual device ["); number.ends_with(']')) {
    if (const auto device = parseInteger(number.substr(0, number.size() - 1)))
      host.virtualDevices.try_emplace(*device, wordAfter(message, " name="));
  }
}

void LogRecorder::takeWarning(const LogLine& line, HostLog& host) {
  host.isNameSure = host.isNameSure || line.startsLine;
  // These have findings of their own, for which a host must be known.
  if (const auto sign = line.host.empty() ? std::nullopt : signIn(line.message)) {
    sight(host.signs[*sign], line);
    if (sign != Sign::NoVerbsLibrary && sign != Sign::NoRdmaDevice && sign != Sign::NoPlugin) return;
  }
  warnings_.take(line, host, evidenceOf(line.text));
}

void LogRecorder::takeEnd(std::string_view tail, const std::string& file, std::size_t lastLine) {
  file_ = &file;
  lineNumber_ = lastLine - std::min<std::size_t>(std::ranges::count(tail, '\n'), lastLine - 1);
  std::optional<Evidence> traceback;
  int linesAfterTraceback = 0;
  bool isCancelled = false;
  bool isInRootCause = false;
  for (; !tail.empty(); ++lineNumber_) {
    const auto raw = takeUpTo(tail, '\n');
    const auto text = withoutColour(unwrapLine(raw).value_or(std::string(raw)));
    line_ = text;
    ++order_;
    // Processes that are being stopped end badly as a matter of course.
    if (auto exit = isCancelled ? std::nullopt : parseExit(text)) addFailure(std::move(*exit), text);
    isInRootCause = isInRootCause || contains(text, "Root Cause");
    if (const auto host = hostOfExitIn(text, isInRootCause); !host.empty() && !job_.failures.empty()) {
      if (auto& last = job_.failures.back(); last.host.empty() && !last.rank) last.host = host;
    }
    isCancelled = isCancelled || tellsOfCancellation(text);
    job_.showsEnd = job_.showsEnd || contains(text, "imed out") || contains(text, "Killed") ||
                    contains(text, "Terminated");
    if (contains(text, "Traceback (most recent call last)")) {
      traceback = evidenceOf(text);
      linesAfterTraceback = 0;
    } else if (!contains(text, "  ") && !trimmed(text).empty()) {
      ++linesAfterTraceback;
    }
  }
  line_ = {};
  // A program may print the traceback of an error that it has caught, but it then goes on.
  constexpr int kLinesOfException = 3;
  if (traceback && linesAfterTraceback <= kLinesOfException && !isCancelled && job_.failures.empty())
    job_.failures.push_back(
        {.kind = ProgramFailure::Kind::Exit, .evidence = *traceback, .what = "an exception"});
  job_.showsEnd = job_.showsEnd || isCancelled || traceback;
  runs_.close();
  linesAfterError_ = linesOfTraceback_ = 0;
  ranksInTraceback_.clear();
  isAtLastError_ = false;
}

/// No rank finishes its start before all have come that far, so if one has, the others' lines have been lost.
void LogRecorder::settleUnfinishedRanks() {
  for (auto& [key, unfinished] : unfinished_) {
    auto& host = *std::get<HostLog*>(key);
    if (completedIds_.contains(unfinished.id)) {
      host.hasLostOutput = true;
    } else if (!unfinished.id.empty() || !host.largest.isComplete) {
      host.unfinishedRanks.try_emplace(unfinished.rank, std::move(unfinished.evidence));
    }
  }
}

JobLog LogRecorder::finish() {
  // In a fixed order, so that the same log gives the same report.
  std::vector<std::pair<ThreadKey, Setup>> open(std::make_move_iterator(setups_.begin()),
                                                std::make_move_iterator(setups_.end()));
  std::ranges::sort(open, {}, &std::pair<ThreadKey, Setup>::first);
  for (auto& [thread, setup] : open)
    addCommunicator(*std::get<HostLog*>(thread), std::move(setup.communicator));
  settleUnfinishedRanks();
  warnings_.finish();
  job_.runs = runs_.finish();
  job_.hosts = hosts_.finish();
  for (auto& host : job_.hosts) {
    if (host.signs.contains(Sign::PluginOverTcp)) countAsSockets(host.connections);
    auto& own = host.largest;
    if (own.tree != nullptr &&
        std::ranges::any_of(*own.tree, [](const TreeEntry& entry) { return entry.system > 0; }))
      own.tree = &*job_.trees.insert(ownPartOf(*own.tree, own.localRanks, own.treeLines)).first;
  }
  return std::move(job_);
}

}  // namespace topo
