#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "topo/base/error.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// Where a result goes: standard output, or a file that is replaced in one step at the end.
class Output {
 public:
  /// No path, or `-`, means standard output.
  explicit Output(std::optional<std::string> path);

  /// Coloured only on a terminal, and not under NO_COLOR.
  Style style() const;
  void write(std::string_view text);
  void finish(std::string_view last = {});

 private:
  std::optional<std::string> path_;
  std::string pending_;
};

/// A line on standard error that counts, if that is a terminal, and is gone afterwards.
class Progress {
 public:
  Progress(std::string verb, std::string noun);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t count);

 private:
  std::string verb_;
  std::string noun_;
  bool onTerminal_;
  std::optional<std::chrono::steady_clock::time_point> lastShown_;
};

void printToStderr(std::string_view text) noexcept;
void printError(std::string_view message) noexcept;
void printRemarks(const Remarks& remarks);

/// Prints them and empties the list, so that none is said twice.
void flushRemarks(Remarks& remarks);

}  // namespace topo
