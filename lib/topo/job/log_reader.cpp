#include "topo/job/log_reader.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "topo/base/directory.hpp"
#include "topo/base/file.hpp"
#include "topo/base/other_tools.hpp"
#include "topo/base/packing.hpp"
#include "topo/base/text.hpp"
#include "topo/job/recorder.hpp"

namespace topo {
namespace {

constexpr std::size_t kChunk = std::size_t{256} * 1024;
/// Of a longer line only the end is read. Progress bars make such lines.
constexpr std::size_t kLongestLine = std::size_t{64} * 1024;

void refusePackedLog(const std::string& name, std::string_view start) {
  if (const auto packing = packingOf(start))
    throw Error("{}: it is {}; read it with `{} FILE | topo log -`", name, packing->name, packing->unpacker);
}

/// Finds the marks of lines that matter in one piece of text. Each mark is searched for once between two of
/// its kind.
class MarkFinder {
 public:
  explicit MarkFinder(std::string_view text) : text_(text) {
    for (std::size_t kind = 0; kind < next_.size(); ++kind) next_[kind] = find(LogRecorder::kMarks[kind], 0);
  }

  std::size_t firstFrom(std::size_t from) {
    for (std::size_t kind = 0; kind < next_.size(); ++kind) {
      if (next_[kind] < from) next_[kind] = find(LogRecorder::kMarks[kind], from);
    }
    return std::ranges::min(next_);
  }

 private:
  /// The search that is fast over long stretches is slow to start, and in a dense log the mark is close by.
  std::size_t find(std::string_view mark, std::size_t from) const {
    constexpr std::size_t kNear = 128;
    const auto near = text_.substr(0, from + kNear).find(mark, from);
    return near != std::string_view::npos ? near : findIn(text_, mark, from);
  }

  std::string_view text_;
  std::array<std::size_t, LogRecorder::kMarks.size()> next_{};
};

/// Passes on the lines that may matter, and skips the rest without looking at them one by one.
class LogScanner {
 public:
  /// `isNamed` says that the user has given this very file, and not its directory.
  LogScanner(const std::string& path, bool isNamed, LogRecorder& recorder)
      : file_(path), isNamed_(isNamed), recorder_(recorder) {}

  /// Returns whether the file had any message.
  bool run() {
    std::string buffer = file_.readUpTo(kChunk);
    refusePackedLog(file_.name(), buffer);
    const auto head = buffer.substr(0, kLongestLine);
    if (head.starts_with("[{\"") && !contains(trimmed(head), "\n"))
      throw Error("{}: it is one list of JSON on one line; read it with `jq -c '.[]' FILE | topo log -`",
                  file_.name());
    std::string tail;
    for (std::size_t got = buffer.size(); got > 0;) {
      const auto whole = buffer.find_last_of("\n\r") + 1;
      scan(std::string_view(buffer).substr(0, whole));
      keepEnd(tail, std::string_view(buffer).substr(0, whole));
      buffer.erase(0, std::max(whole, buffer.size() - std::min(buffer.size(), kLongestLine)));
      const auto kept = buffer.size();
      buffer.resize(kept + kChunk);
      got = file_.read(buffer.data() + kept, kChunk);
      buffer.resize(kept + got);
    }
    scan(buffer);
    recorder_.takeEnd(tail + buffer, file_.name(), lineNumber_);
    // A job's script may print those before the job's own lines.
    if (!hasMessages_ && isNamed_) refuseOtherToolsOutput(file_.name(), head);
    return hasMessages_;
  }

 private:
  static void keepEnd(std::string& tail, std::string_view more) {
    constexpr std::size_t kTail = 32768;
    tail += more.substr(more.size() - std::min(more.size(), kTail));
    tail.erase(0, tail.size() - std::min(tail.size(), kTail));
  }

  void scan(std::string_view text) {
    // Carriage returns number the lines only of a log that has nothing else; elsewhere progress bars write
    // them.
    if (lineEnding_ == '\r' && contains(text, "\n")) {
      lineEnding_ = '\n';
      lineNumber_ = 1;
    }
    std::size_t done = 0;
    MarkFinder marks(text);
    const auto findNext = [&] {
      return recorder_.wantsNextLine() ? text.find_first_not_of("\r\n", done) : marks.firstFrom(done);
    };
    for (auto at = findNext(); at != std::string_view::npos; at = findNext()) {
      auto start = at;
      while (start > done && text[start - 1] != '\n' && text[start - 1] != '\r') --start;
      auto end = std::min(text.find('\n', at), text.size());
      end = std::min(text.substr(0, end).find('\r', at), end);
      countLines(text.substr(done, start - done));
      hasMessages_ =
          recorder_.take(text.substr(start, end - start), end < text.size(), file_.name(), lineNumber_) ||
          hasMessages_;
      done = end;
    }
    countLines(text.substr(done));
  }

  void countLines(std::string_view text) {
    for (auto at = text.find(lineEnding_); at != std::string_view::npos; at = text.find(lineEnding_, at + 1))
      ++lineNumber_;
  }

  InputFile file_;
  bool isNamed_;
  LogRecorder& recorder_;
  char lineEnding_ = '\r';
  std::size_t lineNumber_ = 1;
  bool hasMessages_ = false;
};

std::vector<std::string> filesBelow(const std::string& directory) {
  PathList found;
  addFilesBelow(directory, {}, found);
  std::vector<std::string> paths(found.size());
  for (std::size_t index = 0; index < found.size(); ++index) paths[index] = found[index];
  std::ranges::sort(paths, naturalLess);
  return paths;
}

}  // namespace

ReadLogs readLogs(const std::vector<std::string>& operands, Remarks& remarks) {
  LogRecorder recorder;
  std::vector<std::string> troubles;
  bool hasAnyMessage = false;
  for (const auto& operand : operands) {
    std::error_code ignored;
    const bool isDirectory = std::filesystem::is_directory(operand, ignored);
    const auto paths = isDirectory ? filesBelow(operand) : std::vector{operand};
    std::vector<std::string> silent;
    for (const auto& path : paths) {
      try {
        const bool hasMessages = LogScanner(path, !isDirectory, recorder).run();
        if (!hasMessages) silent.push_back(inputName(path));
        hasAnyMessage = hasAnyMessage || hasMessages;
      } catch (const Error& error) {
        troubles.emplace_back(error.what());
      }
    }
    if (silent.size() == paths.size()) {
      troubles.push_back(
          inputName(operand) +
          ": no line of NCCL or RCCL; run the job with NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH,NET");
    } else if (!silent.empty()) {
      remarks.push_back(
          fmt::format("{} no line of NCCL or RCCL", listed(silent) + (silent.size() > 1 ? " have" : " has")));
    }
  }
  ReadLogs logs{recorder.finish(), std::move(troubles)};
  if (!hasAnyMessage) throw Error("{}", listed(logs.troubles, 1));
  return logs;
}

}  // namespace topo
