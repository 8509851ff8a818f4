// The half of the TagScanner that reads what stands inside an opening tag.
#include <algorithm>
#include <utility>

#include "topo/base/lookalikes.hpp"
#include "topo/loader/characters.hpp"
#include "topo/loader/tag_scanner.hpp"

namespace topo {

void TagScanner::scanOpeningTag() {
  const auto start = at_++;
  tag_.name = text_.substr(at_, endOfName(text_, at_) - at_);
  tag_.name = tag_.name.substr(0, tag_.name.find('\t'));
  at_ += tag_.name.size();
  tag_.form = ScannedTag::Form::Opening;
  tag_.span = Span::between(start, at_);
  checkLength(tag_.span, "name", tag_.name.size());
  for (bool afterName = true; !tag_.damaged && !cutShort_; afterName = false) {
    if (scanPlainAttributes()) afterName = false;
    const auto gapStart = at_;
    const auto nameStart = scanGap(afterName);
    if (atEnd()) return reportCutShort(start, "tag");
    const char c = text_[at_];
    if (c == '/') return scanSlash();
    if (c == '>') {
      ++at_;
      return;
    }
    if (at_ > gapStart && c != '<') {
      scanAttribute(nameStart);
    } else if (!afterName && startsAttribute(text_, at_)) {
      findings_
          .add(Rule::MalformedTag, Span::between(at_, at_ + 1), "a space is missing between two attributes")
          .quote("{}", expectedEnd(c))
          .advise("add a space")
          .repair(Span::between(at_, at_), " ");
      scanAttribute(at_);
    } else if (lookingAt(kNoBreakSpace)) {
      const auto span = Span::between(at_, at_ + kNoBreakSpace.size());
      reportOnce(Rule::MalformedTag, LoadResult::Rejected, span,
                 "rejects a no-break space, as web pages have them", expectedEnd(c))
          .advise("use a plain space")
          .repair(span, " ");
      at_ = span.end();
      if (startsAttribute(text_, at_)) scanAttribute(at_);
    } else {
      findings_
          .add(Rule::MalformedTag, Span::between(at_, at_ + 1), "{}",
               c == '<' ? "the tag before this one lacks its '>'"
                        : "this tag is malformed; a quote may be missing before here")
          .quote("{}", expectedEnd(c));
      abandonTag();
    }
  }
}

/// Takes each ` name="value"` that is exactly so and within the limits, as nearly all are. False if none.
bool TagScanner::scanPlainAttributes() {
  const auto text = text_;
  const auto first = at_;
  auto at = first;
  while (at < text.size() && text[at] == ' ' && tag_.slots < release_.attributeSlots) {
    const auto start = at + 1;
    const auto equals = endOfName(text, start);
    if (equals + 2 >= text.size() || text[equals] != '=' || text[equals + 1] != '"' || equals == start ||
        text[start] == '\t')
      break;
    const auto close = text.find('"', equals + 2);
    if (close - start > release_.longestValue) break;
    budget_.addPart(start);
    at = close + 1;
    ++tag_.slots;
    auto& attribute = tag_.attributes.emplace_back();
    attribute.name = {&text[start], equals - start};
    attribute.value = {&text[equals + 2], close - equals - 2};
    attribute.span = Span::between(start, at);
    attribute.key = keyNamed(attribute.name);
  }
  at_ = at;
  return at != first;
}

/// Passes the white space inside a tag, and returns where the library takes the next name to start.
std::size_t TagScanner::scanGap(bool afterName) {
  const auto start = at_;
  at_ = endOfSpace(text_, at_);
  const auto gap = text_.substr(start, at_ - start);
  if (gap.empty() || gap == " ") {
    tag_.slots += static_cast<std::uint32_t>(gap.size());
    return at_;
  }
  if (atEnd() || text_[at_] == '<') return at_;
  const auto span = Span::between(start, at_);
  const char* const tight = text_[at_] == '>' || text_[at_] == '/' ? "" : " ";
  if (const auto lineBreak = gap.find_first_of("\r\n"); lineBreak != std::string_view::npos) {
    reportOnce(Rule::WrappedTag, LoadResult::Rejected, span, "rejects a line break inside a tag",
               expectedEnd(gap[lineBreak]))
        .advise("put the tag on one line")
        .repair(span, tight);
  } else if (gap[0] == '\t') {
    const auto joined = text_.substr(tag_.span.offset + 1, endOfName(text_, start) - tag_.span.offset - 1);
    reportOnce(Rule::Tab, LoadResult::Rejected, span, "rejects a tab inside a tag",
               afterName ? fmt::format("XML Parse : Unexpected value with name {}", joined.substr(0, 64))
                         : expectedEnd('\t'))
        .advise("use a space")
        .repair(span, tight);
  } else {
    tag_.slots += static_cast<std::uint32_t>(std::count(gap.begin(), gap.end(), ' '));
    if (gap.back() != '\t' || *tight == '\0') return at_;
    const auto nameStart = start + gap.rfind(' ') + 1;
    reportOnce(Rule::Tab, LoadResult::Misread, Span::between(nameStart, at_),
               "takes this tab for part of the attribute's name, and loses the attribute", "")
        .advise("use a space")
        .repair(span, tight);
    return nameStart;
  }
  ++tag_.slots;
  return at_;
}

void TagScanner::scanSlash() {
  const auto slash = at_;
  tag_.form = ScannedTag::Form::Empty;
  at_ = endOfName(text_, at_ + 1);  // the library ignores a word here
  const auto fault = at_;
  at_ = endOfSpace(text_, at_);
  if (atEnd()) return reportCutShort(tag_.span.offset, "tag");
  if (at_ == fault && text_[at_] == '>') {
    ++at_;
    return;
  }
  auto& finding =
      findings_.add(Rule::MalformedTag, Span::between(slash, at_ + 1), "'/' must be followed by '>' at once")
          .quote("{}", expectedEnd(text_[fault]));
  if (text_[at_] != '>') return abandonTag();
  finding.advise("/>").repair(Span::between(fault, at_++), "");
}

void TagScanner::scanAttribute(std::size_t nameStart) {
  budget_.addPart(at_);
  at_ = endOfName(text_, at_);
  Attribute attribute{text_.substr(nameStart, at_ - nameStart), "", Span::between(nameStart, at_)};
  attribute.key = keyNamed(attribute.name);
  checkLength(attribute.span, "name", attribute.name.size());
  const auto slots = tag_.slots;
  const bool readsValue = scanEquals(attribute);
  if (at_ > attribute.span.end() && !scanValue(attribute)) return;
  attribute.span = Span::between(nameStart, at_);
  checkLength(attribute.span, "value", attribute.value.size());
  if (!readsValue) attribute.value = "";
  const auto extraSlots = std::exchange(tag_.slots, slots) - slots;
  keep(attribute);
  tag_.slots += extraSlots;
}

/// Passes `=` and the space around it, if it follows. Returns whether the value will belong to the name.
bool TagScanner::scanEquals(Attribute& attribute) {
  const auto nameEnd = at_;
  const auto equals = endOfSpace(text_, nameEnd);
  if (!text_.substr(equals).starts_with('=')) return false;
  at_ = endOfSpace(text_, equals + 1);
  if (at_ == nameEnd + 1 || atEnd()) return true;
  const auto around = Span::between(nameEnd, at_);
  const auto span = Span::between(attribute.span.offset, at_);
  const auto before = text_.substr(nameEnd, equals - nameEnd);
  const bool fatal = at_ > equals + 1 || before.find_first_of("\r\n") != std::string_view::npos;
  auto& finding =
      fatal ? reportOnce(Rule::SpaceAroundEquals, LoadResult::Rejected, span, "rejects white space after '='",
                         kExpectedQuote)
            : findings_
                  .add(Rule::SpaceAroundEquals, span, "{} reads {} as empty, because of the space before '='",
                       release_.title, attribute.name)
                  .as(Severity::Error, LoadResult::Misread);
  finding.advise("remove the space").repair(around, "=");
  if (!fatal) tag_.slots += static_cast<std::uint32_t>(std::count(before.begin(), before.end(), ' '));
  return fatal;
}

/// Returns false if the text ends first.
bool TagScanner::scanValue(Attribute& attribute) {
  const auto open = at_;
  if (!atEnd() && text_[open] != '"' && text_[open] != '\'') {
    scanUnquotedValue(attribute);
    return true;
  }
  const bool single = lookingAt("'");
  singleQuotes_ = singleQuotes_ || single;
  const auto close = atEnd()                            ? text_.npos
                     : single && !release_.singleQuotes ? text_.find_first_of("'\"", open + 1)
                                                        : text_.find(text_[open], open + 1);
  if (close == std::string_view::npos) {
    reportCutShort(attribute.span.offset, "value");
    return false;
  }
  attribute.value = text_.substr(open + 1, close - open - 1);
  at_ = close + 1;
  if (release_.singleQuotes || text_[close] != '\'') return true;
  const auto span = Span::between(open, at_);
  const bool isFirst = !reported_.contains({Rule::SingleQuotes, LoadResult::Rejected});
  const auto libraryEnd = isFirst ? findOrEnd("\"", open) + 1 : text_.size();
  reportOnce(Rule::SingleQuotes, LoadResult::Rejected, span, "does not end a value at a single quote",
             libraryEnd < text_.size() ? expectedEnd(text_[libraryEnd]) : "XML Parse : Unexpected EOF")
      .advise("use double quotes")
      .repair(span, fmt::format("\"{}\"", attribute.value));
  return true;
}

void TagScanner::scanUnquotedValue(Attribute& attribute) {
  // A value such as 16.0 GT/s PCIe holds spaces and a slash, so it runs up to the next attribute.
  const auto start = at_;
  const auto endsHere = [&] {
    return lookingAt("/>") || contains("<>\r\n", text_.substr(at_, 1)) ||
           (isSpace(text_[at_]) && startsAttribute(text_, at_ + 1));
  };
  while (!atEnd() && !endsHere()) ++at_;
  const auto written = trimmed(text_.substr(start, at_ - start));
  at_ = start + written.size();
  const auto value = withoutOuterQuotes(written);
  attribute.value = value;
  const auto span = Span::between(start, at_);
  auto& finding = reportOnce(Rule::UnquotedValue, LoadResult::Rejected, span,
                             "rejects a value without straight quotes", kExpectedQuote)
                      .advise("put the value in double quotes");
  if (!contains(value, "\"")) finding.repair(span, fmt::format("\"{}\"", value));
}

void TagScanner::checkLength(Span span, std::string_view what, std::size_t length) {
  if (length <= release_.longestValue) return;
  auto& finding = findings_.add(Rule::ValueTooLong, span, "this {} has {} characters; {} has room for {}",
                                what, length, release_.title, release_.longestValue);
  if (release_.checksValueLength || what == "name") {
    finding.quote("Error : {} ... too long (max 255)", what);
  } else {
    finding.as(Severity::Error, LoadResult::Misread)
        .note("the rest overruns the library's memory, with any result");
  }
}

void TagScanner::keep(const Attribute& attribute) {
  if (tag_.slots <= release_.attributeSlots) return tag_.attributes.push_back(attribute);
  if (std::exchange(tag_.dropsAttributes, true)) return;
  findings_.add(Rule::TooManyAttributes, tag_.span,
                "{} drops {} and the attributes after it: it has {} slots", release_.title,
                attribute.name.substr(0, 64), release_.attributeSlots);
}

}  // namespace topo
