#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace topo {

/// The work could not be done: usage, unreadable input, a limit or a failed write. Exit status 2.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// What a person should know about a result that was nevertheless produced, a sentence each.
using Remarks = std::vector<std::string>;

}  // namespace topo
