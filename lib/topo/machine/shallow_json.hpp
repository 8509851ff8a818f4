#pragma once

#include <nlohmann/json.hpp>

#include "topo/base/error.hpp"

namespace topo {

/// Parses JSON that may be someone else's. What topo writes is shallow and modest, and a deep or vast tree
/// would exhaust the stack or memory, so those are Errors.
inline nlohmann::json parseShallowJson(std::string_view text) {
  constexpr int kMostLevels = 16;
  constexpr std::size_t kMostValues = 1'000'000;
  int depth = 0;
  std::size_t values = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') inString = !inString;
    if (inString) {
      at += c == '\\' ? 1 : 0;
      continue;
    }
    depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    values += c == ',' || c == '[' || c == '{' ? 1 : 0;
    if (depth > kMostLevels || values > kMostValues)
      throw Error("past the limits of 16 levels and 1,000,000 values");
  }
  return nlohmann::json::parse(text);
}

}  // namespace topo
