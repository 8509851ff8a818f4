#include "topo/job/recorder.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/fleet/line_label.hpp"
#include "topo/job/known_warnings.hpp"
#include "topo/job/wrapped_lines.hpp"

namespace topo {
namespace {

/// A host's unknown warnings beyond this many kinds are counted as one kind.
constexpr std::size_t kMostKindsOfWarning = 32;

/// A warning's text without what varies between ranks: any word with a digit in it.
std::string shapeOf(std::string_view message) {
  constexpr std::size_t kMostWords = 8;
  if (const auto* known = findKnownWarning(message)) return std::string(known->phrase);
  std::string shape;
  std::size_t count = 0;
  for (const auto word : split(message, " ")) {
    if (word.find_first_of(kDigits) == std::string_view::npos && count++ < kMostWords)
      shape.append(word).append(1, ' ');
  }
  return shape;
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
  bool hasMessage = false;
  for (auto rest = line; auto message = topo::takeMessage(rest); hasMessage = true) {
    message->isWhole = message->isWhole && isWhole;
    takeMessage(*message, hosts_.hostOf(*message));
  }
  if (!hasMessage && contains(line, "NCCL INFO ")) sight(job_.linesWithoutSender, {.text = line});
  if (!hasMessage && isWhole) takeVersion(line, line, nullptr);
  return hasMessage;
}

Evidence LogRecorder::evidenceOf(std::string_view text) const {
  constexpr std::size_t kLongest = 400;
  return {*file_, lineNumber_, std::string(trimmed(text).substr(0, kLongest))};
}

void LogRecorder::sight(Sightings& sightings, const LogLine& line) const {
  if (sightings.count++ == 0) sightings.first = evidenceOf(line.text);
}

void LogRecorder::takeMessage(const LogLine& line, HostLog& host) {
  const auto message = line.message;
  if (!lastWarnings_.empty()) takeSequelOfWarning(line, host);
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
  if (line.isWarning || isFormerWarning(message)) return takeWarning(line, host);
  if (const auto step = parseInitialisation(message)) return takeInitialisation(*step, line, host);
  if (!line.isWhole) return;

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
  } else if (const auto ring = parseRingResult(message)) {
    setup.communicator.rings.try_emplace(*ring, evidenceOf(line.text));
    host.rings.insert(*ring);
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
  auto shape = shapeOf(line.message);
  const bool isKept = host.warnings.size() < kMostKindsOfWarning || host.warnings.contains(shape) ||
                      findKnownWarning(line.message) != nullptr;
  if (!isKept) shape.clear();
  sight(host.warnings[shape], line);
  lastWarnings_[{&host, line.process, line.thread}] = std::move(shape);
}

void LogRecorder::takeSequelOfWarning(const LogLine& line, HostLog& host) {
  const auto warning = lastWarnings_.extract({&host, line.process, line.thread});
  if (warning && isReturnOfError(line.message)) host.warningsOfFailedCalls.insert(warning.mapped());
}

void LogRecorder::takeEnd(std::string_view tail) {
  constexpr std::array kSignsOfEnd{
      "CANCELLED", "DUE TO TIME LIMIT", "Watchdog caught",       "imed out",         "Traceback (most recent",
      "Killed",    "Terminated",        "Exited with exit code", "exited on signal", "SIGTERM"};
  job_.showsEnd = job_.showsEnd ||
                  std::ranges::any_of(kSignsOfEnd, [&](const char* sign) { return contains(tail, sign); });
}

JobLog LogRecorder::finish() {
  // In a fixed order, so that the same log gives the same report.
  std::vector<std::pair<ThreadKey, Setup>> open(std::make_move_iterator(setups_.begin()),
                                                std::make_move_iterator(setups_.end()));
  std::ranges::sort(open, {}, &std::pair<ThreadKey, Setup>::first);
  for (auto& [thread, setup] : open)
    addCommunicator(*std::get<HostLog*>(thread), std::move(setup.communicator));
  for (auto& [key, unfinished] : unfinished_) {
    // A host's ranks finish together, so if one has, the other's line has been lost.
    auto& host = *std::get<HostLog*>(key);
    if (!host.largest.isComplete || host.largest.id != unfinished.id)
      host.unfinishedRanks.try_emplace(unfinished.rank, std::move(unfinished.evidence));
  }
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
