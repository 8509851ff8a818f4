#include "console.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "topo/base/file_writer.hpp"
#include "topo/base/text.hpp"

namespace topo {

Output::Output(std::optional<std::string> path) : path_(path == "-" ? std::nullopt : std::move(path)) {}

Style Output::style() const {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  const bool isTerminal = !path_ && isatty(STDOUT_FILENO) == 1;
  return {isTerminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb", isTerminal};
}

void Output::write(std::string_view text) {
  constexpr std::size_t kBatch = std::size_t{64} * 1024;
  pending_ += text;
  if (!path_ && pending_.size() >= kBatch) finish();
}

void Output::finish(std::string_view last) {
  pending_ += last;
  if (path_) {
    writeFile(*path_, pending_);
  } else {
    writeAll(STDOUT_FILENO, pending_, "standard output");
  }
  pending_.clear();
}

Progress::Progress(std::string verb, std::string noun)
    : verb_(std::move(verb)), noun_(std::move(noun)), onTerminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (lastShown_) printToStderr("\r\x1b[K");
}

void Progress::show(std::size_t count) {
  if (!onTerminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (lastShown_ && now - *lastShown_ < std::chrono::milliseconds(100)) return;
  lastShown_ = now;
  printToStderr(fmt::format("\rtopo: {} {}\x1b[K", verb_, counted(count, noun_)));
}

void printToStderr(std::string_view text) noexcept {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void printError(std::string_view message) noexcept {
  printToStderr("topo: error: " + printable(message) + '\n');
}

void printRemarks(const Remarks& remarks) {
  for (const auto& remark : remarks) printToStderr("topo: " + printable(remark) + '\n');
}

void flushRemarks(Remarks& remarks) {
  printRemarks(remarks);
  remarks.clear();
}

}  // namespace topo
