#include "topo/loader/tag_scanner.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/loader/characters.hpp"

namespace topo {
namespace {

/// What the libraries pass over between tags.
std::size_t endOfBlanks(std::string_view text, std::size_t at) {
  constexpr std::string_view kIndent = "    ";
  if (text.substr(at).starts_with('\n')) ++at;
  while (text.substr(at).starts_with(kIndent)) at += kIndent.size();
  while (at < text.size() && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r')) ++at;
  return at;
}

std::string expectedTag(char got) {
  return fmt::format("XML Parse error : expecting '<', got '{}'", got);
}

}  // namespace

const ScannedTag& TagScanner::next() {
  tag_.attributes.clear();
  tag_.slots = 0;
  tag_.damaged = tag_.dropsAttributes = false;
  tag_.form = ScannedTag::Form::EndOfFile;
  if (skipToTag()) {
    if (lookingAt("</")) {
      scanClosingTag();
    } else {
      scanOpeningTag();
    }
  }
  if (cutShort_) tag_.form = ScannedTag::Form::EndOfFile;

  return tag_;
}

bool TagScanner::skipToTag() {
  while (!atEnd()) {
    const char c = text_[at_];
    if (c == ' ' || c == '\n' || c == '\r') {
      at_ = endOfBlanks(text_, at_);
    } else if (c != '<') {
      skipStrayText();
    } else if (lookingAt("<!--")) {
      skipComment();
    } else if (lookingAt("<?") || lookingAt("<!")) {
      skipForeignMarkup();
    } else {
      return true;
    }
  }
  return false;
}

void TagScanner::skipStrayText() {
  const auto start = at_;
  if (text_[at_] == '\t') {
    at_ = std::min(text_.find_first_not_of('\t', at_), text_.size());
    const auto span = Span::between(start, at_);
    reportOnce(Rule::Tab, LoadResult::Rejected, span, "rejects tabs between tags", expectedTag('\t'))
        .advise("indent with spaces")
        .repair(span, std::string(std::size_t{2} * span.length, ' '));
  } else if (lookingAt(kUtf8Mark)) {
    at_ += kUtf8Mark.size();
    const auto span = Span::between(start, at_);
    reportOnce(Rule::ByteOrderMark, LoadResult::Rejected, span, "rejects a byte-order mark",
               expectedTag(text_[start]))
        .advise("save the file as UTF-8 without the mark")
        .repair(span, "");
  } else {
    at_ = findOrEnd("<", at_);
    reportOnce(Rule::StrayText, LoadResult::Rejected,
               Span::between(start, start + trimmed(text_.substr(start, at_ - start)).size()),
               "rejects text between tags", expectedTag(text_[start]))
        .advise("delete it, or put it between <!-- and -->");
  }
}

void TagScanner::skipComment() {
  const auto start = at_;
  const auto body = start + 4;
  const auto end = findOrEnd("-->", body);
  if (end == text_.size()) return reportCutShort(start, "comment");
  at_ = end + 3;
  budget_.addPart(start);
  comments_.push_back(Span::between(body, end));
  const auto firstWord = text_.substr(start + 1, text_.find_first_of(" \n\r/>", body) - start - 1);
  const auto equals = firstWord.find('=');
  if (equals == std::string_view::npos && firstWord.size() < 255) return;
  reportOnce(Rule::CommentStart, LoadResult::Rejected, Span::between(start, start + 1 + firstWord.size()),
             equals < 255 ? "rejects a comment whose first word holds '='"
                          : "rejects a comment whose first word is this long",
             equals < 255
                 ? fmt::format("XML Parse : Unexpected value with name {}", firstWord.substr(0, equals))
                 : "")
      .advise("put a space after <!--")
      .repair(Span::between(body, body), " ");
}

void TagScanner::skipForeignMarkup() {
  const auto start = at_;
  const bool instruction = lookingAt("<?");
  const bool declaration = lookingAt("<?xml ") || lookingAt("<?xml\t");
  const auto next = text_.find_first_of("[>", start);
  const bool bracketed = !instruction && next != std::string_view::npos && text_[next] == '[';
  const std::string_view closer = lookingAt("<![") ? "]]>" : bracketed ? "]>" : ">";
  const auto end = findOrEnd(closer, start);
  if (end == text_.size()) return reportCutShort(start, "tag");
  at_ = end + closer.size();
  const auto span = Span::between(start, at_);
  if (!declaration) {
    reportOnce(Rule::UnsupportedMarkup, LoadResult::Rejected, span,
               "rejects a DOCTYPE, CDATA or processing instruction",
               instruction ? expectedEnd('?') : "XML Parse : unterminated")
        .advise("delete it, or make it a comment");
    return;
  }
  at_ += lookingAt("\r\n") ? 2U : lookingAt("\n") ? 1U : 0U;
  reportOnce(Rule::XmlDeclaration, LoadResult::Rejected, span, "rejects an XML declaration", expectedEnd('?'))
      .advise("delete the declaration")
      .repair(Span::between(start, at_), "");
}

void TagScanner::scanClosingTag() {
  const auto start = at_;
  const auto nameStart = endOfSpace(text_, start + 2);
  tag_.name = trimmed(text_.substr(nameStart, endOfName(text_, nameStart) - nameStart));
  const auto nameEnd = nameStart + tag_.name.size();
  tag_.form = ScannedTag::Form::Closing;
  tag_.span = Span::between(start, nameEnd);
  at_ = endOfSpace(text_, nameEnd);
  if (atEnd()) return reportCutShort(start, "tag");
  if (text_[at_] != '>') {
    findings_.add(Rule::MalformedTag, tag_.span, "this closing tag does not end with '>' after its name");
    return abandonTag();
  }
  ++at_;
  if (at_ - start == tag_.name.size() + 3) return;
  const auto whole = Span::between(start, at_);
  const auto tight = fmt::format("</{}>", tag_.name);
  findings_.add(Rule::MalformedTag, whole, "{} rejects white space in a closing tag", release_.title)
      .advise(tight)
      .repair(whole, tight);
}

/// Gives up on the rest of a tag.
void TagScanner::abandonTag() {
  tag_.damaged = true;
  at_ = std::min(text_.find_first_of("<>", at_), text_.size());
  if (!lookingAt(">")) return;
  if (tag_.form != ScannedTag::Form::Closing) {
    tag_.form = text_[at_ - 1] == '/' ? ScannedTag::Form::Empty : ScannedTag::Form::Opening;
  }
  ++at_;
}

void TagScanner::reportCutShort(std::size_t start, std::string_view inside) {
  findings_.add(Rule::Truncated, Span::between(start, start + 1), "the file ends inside this {}", inside)
      .quote("XML Parse : Unexpected EOF");
  at_ = text_.size();
  cutShort_ = true;
}

Finding& TagScanner::reportOnce(Rule rule, LoadResult effect, Span span, std::string_view message,
                                std::string_view libraryMessage) {
  budget_.addPart(span.offset);
  auto& known = reported_[{rule, effect}];
  if (known != nullptr) return known->alsoAt(span);
  known = &findings_.add(rule, span, "{} {}", release_.title, message).as(Severity::Error, effect);
  return libraryMessage.empty() ? *known : known->quote("{}", libraryMessage);
}

std::size_t TagScanner::findOrEnd(std::string_view needle, std::size_t from) const {
  return std::min(text_.find(needle, from), text_.size());
}

}  // namespace topo
