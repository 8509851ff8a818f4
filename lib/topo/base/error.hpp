#pragma once

#include <fmt/format.h>

#include <memory>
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

/// An Error about one value that the user gave, so that whoever knows where it came from can say so.
class BadValue : public Error {
 public:
  template <class... Args>
  BadValue(std::string_view value, fmt::format_string<Args...> message, Args&&... args)
      : Error(message, std::forward<Args>(args)...), value_(std::make_shared<const std::string>(value)) {}

  const std::string& value() const { return *value_; }

 private:
  std::shared_ptr<const std::string> value_;  ///< shared, since copying an exception must not throw
};

/// What a person should know about a result that was nevertheless produced, a sentence each.
using Remarks = std::vector<std::string>;

}  // namespace topo
