#pragma once

namespace topo {

/// Follows JSON text a character at a time, without parsing it.
struct JsonNesting {
  int depth = 0;
  bool inString = false;
  bool isEscaped = false;

  void take(char c) {
    if (inString) {
      inString = isEscaped || c != '"';
      isEscaped = !isEscaped && c == '\\';
      return;
    }
    inString = c == '"';
    depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
  }
};

}  // namespace topo
