#pragma once

#include "topo/validate/checks.hpp"

namespace topo {

/// One attribute under examination.
struct Value {
  const FileUnderCheck& subject;
  const Element& element;
  const Attribute& attribute;

  std::string_view text() const { return attribute.value; }
  const Release& release() const { return subject.release; }

  template <class... Args>
  Finding& report(Rule rule, fmt::format_string<Args...> message, Args&&... args) const {
    return subject.findings.add(rule, attribute.span, message, std::forward<Args>(args)...);
  }
  /// Advises `right` in place of the value.
  Finding& suggest(Finding& finding, std::string_view right) const {
    return finding.advise(fmt::format("write {}=\"{}\"", attribute.name, right));
  }
  /// The same, where it is the one right answer and `--fix` may apply it.
  Finding& correct(Finding& finding, std::string right) const {
    const auto start = static_cast<std::size_t>(text().data() - subject.source.text().data());
    finding.advise(fmt::format("{}=\"{}\"", attribute.name, right));
    return finding.repair(Span::between(start, start + text().size()), std::move(right));
  }
};

void checkInteger(const Value& value);
void checkHex(const Value& value);
void checkFloat(const Value& value);

}  // namespace topo
