#include "topo/loader/grammar.hpp"

#include <algorithm>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/tag_scanner.hpp"

namespace topo {
namespace {

/// Nests the scanner's tags, and holds them to the release's limits.
class Parser {
 public:
  Parser(const Release& release, FileKind kind, const SourceText& source, Findings& findings)
      : release_(release),
        kind_(kind),
        source_(source),
        findings_(findings),
        budget_(source),
        scanner_(source, release, findings, budget_),
        builder_(source.text().size()) {}

  ParsedFile run() {
    for (const auto* tag = &scanner_.next(); tag->form != ScannedTag::Form::EndOfFile;
         tag = &scanner_.next()) {
      if (tag->damaged) file_.nestingIsSound = false;
      if (tag->form == ScannedTag::Form::Closing) {
        close(*tag);
      } else {
        open(*tag);
      }
    }
    if (builder_.depth() > 0 && !scanner_.wasCutShort() && file_.nestingIsSound) {
      const auto& element = innermost();
      findings_.add(Rule::Truncated, element.span, "the file ends before this <{}> is closed", element.name)
          .quote("XML Parse : unterminated {}", element.name);
    }
    if (builder_.depth() > 0 || scanner_.wasCutShort()) file_.nestingIsSound = false;
    file_.outline = builder_.finish();
    file_.comments = scanner_.comments();
    file_.hasSingleQuotes = scanner_.sawSingleQuotes();
    checkCounts();
    return std::move(file_);
  }

 private:
  Element& innermost() { return builder_.openAt(builder_.depth() - 1); }

  void open(const ScannedTag& tag) {
    budget_.addElement(tag.span.offset, builder_.depth() + 1);
    auto& element = builder_.open(tag.name, tag.span);
    const auto* parent = builder_.depth() > 1 ? &builder_.openAt(builder_.depth() - 2) : nullptr;
    const auto root = kind_ == FileKind::Graph ? Tag::Graphs : Tag::System;
    element.skipped = !release_.reads(element.tag) || !isWellPlaced(element, parent) ||
                      (parent == nullptr && element.tag != root);
    element.slots = std::min(tag.slots, static_cast<std::uint32_t>(release_.attributeSlots));
    for (const auto& attribute : tag.attributes) builder_.add(attribute);
    if (!element.skipped) ++file_.recognisedElements;
    if (!element.skipped && parent == nullptr && !tag.damaged) checkVersion(tag);
    if (tag.form == ScannedTag::Form::Empty) builder_.close();
  }

  void close(const ScannedTag& tag) {
    if (builder_.depth() > 0 && innermost().name == tag.name) return builder_.close();
    budget_.addPart(tag.span.offset);
    auto level = builder_.depth();
    while (level > 0 && builder_.openAt(level - 1).name != tag.name) --level;
    // After one broken pair, the later ones are its echo.
    if (std::exchange(file_.nestingIsSound, false)) reportMismatch(tag, level > 0);
    if (level == 0 && builder_.depth() > 0 && tagNamed(tag.name) == Tag::Unknown) level = builder_.depth();
    while (level > 0 && builder_.depth() >= level) builder_.close();
  }

  void reportMismatch(const ScannedTag& tag, bool closesAncestor) {
    if (builder_.depth() == 0) {
      findings_.add(Rule::MismatchedTag, tag.span, "</{}> closes nothing: its opening tag is missing",
                    tag.name);
      return;
    }
    const auto& element = innermost();
    findings_
        .add(Rule::MismatchedTag, tag.span, "</{}> does not close the <{}> of line {}", tag.name,
             element.name, source_.line(element.span.offset))
        .quote("XML Mismatch : {} / {}", element.name, tag.name)
        .advise(closesAncestor ? fmt::format("end a <{0}> with /> or </{0}>", element.name)
                               : fmt::format("add the missing <{}>, or correct this tag", tag.name));
  }

  void checkVersion(const ScannedTag& tag) {
    const int needed = kind_ == FileKind::Graph ? 1 : release_.fileVersion;
    const auto advice = fmt::format("version=\"{}\"", needed);
    for (const auto& attribute : tag.attributes) {
      if (attribute.key != Key::Version) continue;
      const int version = readInteger(attribute.value);
      if (version == needed) return;
      findings_
          .add(Rule::WrongVersion, attribute.span, "{} needs version {}, not \"{}\"", release_.title, needed,
               attribute.value)
          .quote("XML {} has wrong version {}, {} needed", kind_ == FileKind::Graph ? "Graph" : "Topology",
                 version, needed)
          .advise(advice);
      return;
    }
    findings_.add(Rule::WrongVersion, tag.span, "<{}> has no version", tag.name)
        .quote("Attribute version of node {} not found", tag.name)
        .advise(advice);
  }

  void checkCounts() {
    const auto most = kind_ == FileKind::Graph ? release_.mostGraphElements : release_.mostElements;
    std::size_t count = 0;
    for (const auto& element : file_.outline.elements()) {
      if (element.skipped) continue;
      if (count++ == most) {
        findings_
            .add(Rule::TooManyElements, element.span, "the file has {} elements; {} reads at most {}",
                 file_.recognisedElements, release_.title, most)
            .note("it has {} slots, and its parser needs one to spare", most + 1);
      }
      if (element.descendantCount > std::min(file_.mostChildren, release_.mostChildren))
        checkChildren(element);
    }
  }

  void checkChildren(const Element& element) {
    std::size_t children = 0;
    for (const auto& child : element.children()) children += child.skipped ? 0 : 1;
    file_.mostChildren = std::max(file_.mostChildren, children);
    if (children <= release_.mostChildren) return;
    findings_
        .add(Rule::TooManyChildren, element.span, "this <{}> has {} children; {} holds at most {}",
             element.name, children, release_.title, release_.mostChildren)
        .as(Severity::Error, release_.checksChildren ? LoadResult::Rejected : LoadResult::Crashes);
  }

  const Release& release_;
  FileKind kind_;
  const SourceText& source_;
  Findings& findings_;
  DocumentBudget budget_;
  TagScanner scanner_;
  Outline::Builder builder_;
  ParsedFile file_;
};

}  // namespace

ParsedFile parseAs(const Release& release, FileKind kind, const SourceText& source, Findings& findings) {
  return Parser(release, kind, source, findings).run();
}

FileHeader readHeader(const SourceText& source) {
  Findings ignored;
  DocumentBudget budget(source);
  TagScanner scanner(source, newestRelease("nccl"), ignored, budget);
  const auto& tag = scanner.next();
  FileHeader header;
  header.root = tag.name;
  const auto name = lowerCase(tag.name);
  if (name == "graphs" || name == "graph") header.kind = FileKind::Graph;
  for (const auto& attribute : tag.attributes) {
    if (attribute.key == Key::Version && header.version.empty()) header.version = attribute.value;
  }
  return header;
}

std::vector<std::string> limitsPassed(const Release& release, const std::string& xml) {
  const SourceText source("output", xml);
  Findings findings;
  parseAs(release, FileKind::Topology, source, findings);
  std::vector<std::string> sentences;
  std::vector<Rule> seen;
  for (const auto& finding : findings.all()) {
    const bool isLimit = infoOf(finding.rule).family == infoOf(Rule::TooManyElements).family;
    if (!isLimit || std::find(seen.begin(), seen.end(), finding.rule) != seen.end()) continue;
    seen.push_back(finding.rule);
    sentences.push_back(fmt::format("warning: line {} of the output is past a limit: {}",
                                    source.line(finding.span.offset), finding.message()));
  }
  return sentences;
}

}  // namespace topo
