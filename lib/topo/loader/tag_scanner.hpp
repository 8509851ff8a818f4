#pragma once

#include <array>
#include <map>

#include "topo/findings/finding.hpp"
#include "topo/loader/release.hpp"
#include "topo/xml/limits.hpp"

namespace topo {

/// A tag as the library holds it.
struct ScannedTag {
  enum class Form : std::uint8_t { Opening, Empty, Closing, EndOfFile };

  Form form = Form::EndOfFile;
  std::string_view name;
  Span span;  ///< `<name` or `</name`
  std::vector<Attribute> attributes;
  std::uint32_t slots = 0;
  bool damaged = false;          ///< some of it could not be made out
  bool dropsAttributes = false;  ///< it has more than the library has slots for
};

/// Cuts a text into tags by the libraries' hand-made grammar, which is not XML's. Where the library would
/// stop, it reports a finding and goes on with what the author must have meant.
class TagScanner {
 public:
  TagScanner(const SourceText& source, const Release& release, Findings& findings, DocumentBudget& budget)
      : text_(source.text()), release_(release), findings_(findings), budget_(budget) {}

  /// The next tag; it holds until the next call.
  const ScannedTag& next();
  /// Whether the text ended inside a tag or comment, which has then been reported.
  bool wasCutShort() const { return cutShort_; }
  bool sawSingleQuotes() const { return singleQuotes_; }
  /// What stands between `<!--` and `-->`, for each comment so far.
  const std::vector<Span>& comments() const { return comments_; }

 private:
  bool skipToTag();
  void skipStrayText();
  void skipComment();
  void skipForeignMarkup();
  void scanClosingTag();
  void scanOpeningTag();
  bool scanPlainAttributes();
  std::size_t scanGap(bool afterName);
  void scanSlash();
  void scanAttribute(std::size_t nameStart);
  bool scanEquals(Attribute& attribute);
  bool scanValue(Attribute& attribute);
  void scanUnquotedValue(Attribute& attribute);
  void checkLength(Span span, std::string_view what, std::size_t length);
  void keep(const Attribute& attribute);
  void abandonTag();
  void reportCutShort(std::size_t start, std::string_view inside);
  /// Reports the first of a fault that recurs, such as tabs, and adds the others to that finding.
  Finding& reportOnce(Rule rule, LoadResult effect, Span span, std::string_view message,
                      std::string_view libraryMessage);

  bool atEnd() const { return at_ >= text_.size(); }
  bool lookingAt(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }
  std::size_t findOrEnd(std::string_view needle, std::size_t from) const;

  std::string_view text_;
  const Release& release_;
  Findings& findings_;
  DocumentBudget& budget_;
  std::size_t at_ = 0;
  ScannedTag tag_;
  bool cutShort_ = false;
  bool singleQuotes_ = false;
  std::vector<Span> comments_;

  std::map<std::pair<Rule, LoadResult>, Finding*> reported_;
};

}  // namespace topo
