#pragma once

#include <fmt/format.h>

#include <deque>
#include <string>
#include <unordered_set>
#include <vector>

#include "topo/base/rule.hpp"
#include "topo/base/source_text.hpp"

namespace topo {

/// A replacement in the source text.
struct Edit {
  Span span;
  std::string text;
};

/// A finding. The setters return it, so that a rule states one in a single expression.
struct Diagnostic {
  Rule rule;
  Severity severity;
  Verdict effect;  ///< what the library would do if this were the file's only fault
  Span span;
  std::string message;
  std::vector<std::string> notes{};
  std::string fix{};          ///< in words
  std::vector<Edit> edits{};  ///< only where there is one right answer
  Position position{};        ///< line 0 if it has no place in a file

  Diagnostic& as(Severity newSeverity, Verdict newEffect) {
    severity = newSeverity;
    effect = newEffect;
    return *this;
  }
  template <class... Args>
  Diagnostic& note(fmt::format_string<Args...> text, Args&&... args) {
    notes.push_back(fmt::format(text, std::forward<Args>(args)...));
    return *this;
  }
  /// Adds the library's own words, so that a search for them finds the cause.
  template <class... Args>
  Diagnostic& quote(fmt::format_string<Args...> text, Args&&... args) {
    return note("the library says: {}", fmt::format(text, std::forward<Args>(args)...));
  }
  Diagnostic& advise(std::string advice) {
    fix = std::move(advice);
    return *this;
  }
  Diagnostic& repair(Span where, std::string replacement) {
    edits.push_back({where, std::move(replacement)});
    return *this;
  }
};

/// A finding that stands for its cause wherever that recurs.
struct RepeatedFinding {
  Diagnostic* finding = nullptr;
  std::size_t repeats = 0;

  void noteRepeats() const;
};

/// The findings of one input, in the order in which the library would meet their causes.
class Findings {
 public:
  template <class... Args>
  Diagnostic& add(Rule rule, Span span, fmt::format_string<Args...> message, Args&&... args) {
    return addText(rule, span, fmt::format(message, std::forward<Args>(args)...));
  }
  /// Whether a finding already points at the start of `span`: one cause is reported once.
  bool explains(Span span) const { return !starts_.empty() && starts_.contains(span.offset); }
  void markExplained(Span span) { starts_.insert(span.offset); }

  /// The first fatal effect, else the worst.
  Verdict verdict() const;
  const std::deque<Diagnostic>& all() const { return all_; }
  std::deque<Diagnostic>& all() { return all_; }

 private:
  Diagnostic& addText(Rule rule, Span span, std::string message);

  std::deque<Diagnostic> all_;
  std::unordered_set<std::uint32_t> starts_;
};

}  // namespace topo
