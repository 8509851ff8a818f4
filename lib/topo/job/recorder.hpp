#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "topo/job/host_table.hpp"
#include "topo/job/messages.hpp"
#include "topo/job/warning_recorder.hpp"

namespace topo {

/// Gathers what a log's lines say, host by host.
class LogRecorder {
 public:
  /// Most lines look their thread up, and a sparse table spares them the walk along a bucket.
  LogRecorder() { setups_.max_load_factor(0.25); }

  /// `line` has no line ending, and `isWhole` says that it had one. Returns whether it held a message.
  bool take(std::string_view line, bool isWhole, const std::string& file, std::size_t number);
  /// Whether the next line may matter whatever it holds. Otherwise only those with one of `kMarks` do.
  bool wantsNextLine() const { return linesAfterError_ > 0 || linesOfTraceback_ > 0 || runs_.isInRun(); }
  static constexpr std::string_view kUncaughtMark = "]: Traceback (most recent call last)";
  static constexpr auto kMarks = std::to_array<std::string_view>({"CCL", kFatalMark, "#", kUncaughtMark});
  /// Looks in a file's last lines for how the job ended. `lastLine` is the number of the last of them.
  void takeEnd(std::string_view tail, const std::string& file, std::size_t lastLine);

  JobLog finish();

 private:
  /// What a thread has logged of the communicator that it is setting up.
  struct Setup {
    CommunicatorLog communicator{};
    std::optional<LogTree> openTree{};
    Evidence treeStart{};
    std::vector<std::size_t> treeLines{};
  };
  using ThreadKey = std::tuple<HostLog*, std::uint32_t, std::uint32_t>;
  using RankKey = std::tuple<HostLog*, std::uint32_t, std::string>;

  bool takePlain(std::string_view line, bool isWhole);
  void takeMessage(const LogLine& line, HostLog& host);
  bool takeGraphLine(const LogLine& line, HostLog& host);
  void takeInitialisation(const Initialisation& step, const LogLine& line, HostLog& host);
  void takeConnection(const Connection& connection, const LogLine& line, HostLog& host) const;
  void takeNetworkLine(const LogLine& line, HostLog& host) const;
  void takeWarning(const LogLine& line, HostLog& host);
  bool takeProgramLine(std::string_view line);
  bool takeTracebackLine(std::string_view line);
  bool takeTableLine(std::string_view line);
  void addFailure(ProgramFailure failure, std::string_view line);
  void settleUnfinishedRanks();
  void takeVersion(std::string_view message, std::string_view text, HostLog* host);
  Setup& setupOf(const LogLine& line, HostLog& host) { return setups_[{&host, line.process, line.thread}]; }
  Evidence evidenceOf(std::string_view text) const;
  void sight(Sightings& sightings, const LogLine& line) const;

  JobLog job_;
  HostTable hosts_;
  struct ThreadHash {
    std::size_t operator()(const ThreadKey& key) const noexcept {
      return std::hash<HostLog*>()(std::get<0>(key)) * 31 + std::get<2>(key);
    }
  };

  std::unordered_map<ThreadKey, Setup, ThreadHash> setups_;
  WarningRecorder warnings_;
  TestRunReader runs_;
  std::set<std::string, std::less<>> completedIds_;
  int linesAfterError_ = 0;  ///< in which the program may still quote the library's last warning
  bool isAtLastError_ = false;
  int linesOfTraceback_ = 0;  ///< in which the ranks below may still name their exceptions
  std::set<int> ranksInTraceback_;
  std::size_t order_ = 0;
  std::string_view line_;
  struct Unfinished {
    int rank;
    std::string id;
    Evidence evidence;
  };

  std::map<RankKey, Unfinished> unfinished_;
  const std::string* file_ = nullptr;
  std::size_t lineNumber_ = 0;
};

}  // namespace topo
