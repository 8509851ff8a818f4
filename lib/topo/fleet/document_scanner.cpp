#include "topo/fleet/document_scanner.hpp"

#include "topo/base/text.hpp"
#include "topo/fleet/line_label.hpp"

namespace topo {

bool startsJson(std::string_view text) {
  text = trimmed(text);
  return text == "{" || (text.starts_with('{') && trimmed(text.substr(1)).starts_with('"'));
}

bool isOfDocument(std::string_view text) {
  text = trimmed(text);
  return startsWithTopologyTag(text) || text.starts_with(kHwlocOpening) || startsJson(text) ||
         (contains(text, "=\"") && text.ends_with('>')) ||
         (contains(text, "\":") && (text.ends_with(',') || text.ends_with('}')));
}

bool DocumentScanner::isChatter(std::string_view line) const {
  if (state_ == State::Outside) return !isOfDocument(line);
  if (state_ != State::InXml || !endsWithTag_) return false;
  return !trimmed(line).empty() && line.find_first_of("<>=") == std::string_view::npos;
}

DocumentScanner::Boundary DocumentScanner::scan(std::string_view line) {
  if (const auto words = trimmed(line); !words.empty()) endsWithTag_ = words.ends_with('>');
  if (state_ == State::Outside && startsJson(line)) {
    state_ = State::InJson;
    hasContent_ = true;
  }
  return isInJson() ? scanJson(line) : scanXml(line);
}

DocumentScanner::Boundary DocumentScanner::scanXml(std::string_view line) {
  constexpr auto kNone = std::string_view::npos;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (isInComment()) {
      at = line.find("-->", at);
      if (at == kNone) break;
      state_ = isInDocument() ? State::InXml : State::Outside;
      at += 3;
    }
    const auto next = line.find('<', at);
    hasContent_ = hasContent_ || !trimmed(line.substr(at, next - at)).empty();
    if (next == kNone) break;
    at = next;
    const auto tag = line.substr(at);
    if (tag.starts_with("<!--")) {
      state_ = isInDocument() ? State::InXmlComment : State::InLeadingComment;
      continue;
    }
    hasContent_ = true;
    const bool opens = tag.starts_with(kDocumentOpening) || tag.starts_with(kHwlocOpening);
    if ((opens || tag.starts_with("<?xml")) && isInDocument()) return {Boundary::Kind::NewStart, at};
    if (opens) state_ = State::InXml;
    if (!opens && !tag.starts_with(kDocumentClosing) && !tag.starts_with(kHwlocClosing)) continue;
    const auto end = tag.find('>');
    if (end != kNone && (!opens || tag[end - 1] == '/')) return {Boundary::Kind::End, at + end + 1};
  }
  return {};
}

DocumentScanner::Boundary DocumentScanner::scanJson(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (state_ == State::InJsonString) {
      if (c == '"' && !isEscaped_) state_ = State::InJson;
      isEscaped_ = !isEscaped_ && c == '\\';
      continue;
    }
    if (c == '"') state_ = State::InJsonString;
    if (c == '[' || c == '{') ++jsonDepth_;
    if (c == ']' || c == '}') --jsonDepth_;
    if (c == '}' && jsonDepth_ == 0) return {Boundary::Kind::End, at + 1};
  }
  return {};
}

}  // namespace topo
