#pragma once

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

void printToStderr(std::string_view text) noexcept;
void printError(std::string_view message) noexcept;
void printRemarks(const Remarks& remarks);

}  // namespace topo
