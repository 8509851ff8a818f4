#pragma once

#include <fmt/format.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/base/source_text.hpp"
#include "topo/findings/difference_kind.hpp"
#include "topo/findings/rule.hpp"
#include "topo/findings/sentence.hpp"

namespace topo {

/// A replacement in the source text.
struct Edit {
  Span span;
  std::string text;
};

/// What makes the findings of two hosts, or of two releases, the same finding. No words are part of it.
struct FindingKey {
  Rule rule;
  Severity severity;
  std::uint32_t offset;  ///< in its file, if it is about one
  std::optional<BusId> device;
  std::string port;
  std::optional<DifferenceKind> kind;

  friend auto operator<=>(const FindingKey&, const FindingKey&) = default;
};

/// What a repair ticket needs of a host, and of one of its devices. What is not known is empty.
struct Nameplate {
  std::string host{};
  std::string hostModel{};
  std::string hostSerial{};
  std::string slot{};
  std::string serial{};
};

/// A finding. The setters return it, so that a rule states one in a single expression.
struct Finding {
  Rule rule;
  Severity severity;
  LoadResult effect;  ///< what the library would do if this were the file's only fault
  Span span;
  Sentence sentence;
  std::vector<std::string> notes{};
  std::string fix{};          ///< in words
  std::vector<Edit> edits{};  ///< only where there is one right answer
  Position position{};        ///< line 0 if it has no place in a file
  std::optional<BusId> device{};
  std::vector<BusId> otherDevices{};  ///< of the same host, where a repair touches several
  std::string port{};                 ///< its label, if it is about one port
  /// The fact that it is about, where its rule covers several.
  std::optional<DifferenceKind> kind{};
  bool isOfAccelerator = false;         ///< of a difference: it concerns a GPU or NPU
  std::string affectedGpus{};           ///< those that suffer from a fault in a NIC
  std::string formerSlot{};             ///< of a device that is missing, on a host that has it
  std::vector<Nameplate> nameplates{};  ///< of its devices, on each host that has any
  std::vector<Span> repeats{};          ///< the other places for which it stands
  /// What it was concluded from, beside its own span. A fault there may be its cause.
  std::vector<Span> evidence{};
  /// Of the findings of one rule that have the same key, only the first is shown, with a count of the others.
  std::optional<std::string> sameAs{};

  /// Whether the report for an earlier release has the same finding, so that it need not be shown again.
  bool isShared = false;

  FindingKey key() const { return {rule, severity, span.offset, device, port, kind}; }
  std::string message() const { return sentence.text(); }

  /// How its advice is headed: `fix` only if `--fix` carries it out.
  std::string_view adviceLabel() const { return edits.empty() ? "advice" : "fix"; }

  Finding& as(Severity newSeverity, LoadResult newEffect) {
    severity = newSeverity;
    effect = newEffect;
    return *this;
  }
  template <class... Args>
  Finding& note(fmt::format_string<Args...> text, Args&&... args) {
    notes.push_back(fmt::format(text, std::forward<Args>(args)...));
    return *this;
  }
  /// Adds the library's own words, so that a search for them finds the cause.
  template <class... Args>
  Finding& quote(fmt::format_string<Args...> text, Args&&... args) {
    return note("the library says: {}", fmt::format(text, std::forward<Args>(args)...));
  }
  Finding& advise(std::string advice) {
    fix = std::move(advice);
    return *this;
  }
  Finding& repair(Span where, std::string replacement) {
    edits.push_back({where, std::move(replacement)});
    return *this;
  }
  Finding& on(std::optional<BusId> id) {
    device = id;
    return *this;
  }
  Finding& onPort(std::optional<BusId> id, std::string label) {
    port = std::move(label);
    return on(id);
  }
  Finding& about(DifferenceKind fact) {
    kind = fact;
    return *this;
  }
  Finding& alsoAt(Span where) {
    repeats.push_back(where);
    return *this;
  }
  Finding& restsOn(Span where) {
    evidence.push_back(where);
    return *this;
  }
  Finding& onceFor(std::string key) {
    sameAs = std::move(key);
    return *this;
  }
};

/// With its rule's usual severity and effect.
Finding findingOf(Rule rule, Span span, Sentence sentence);

/// The findings of one input, in the order in which the library would meet their causes.
class Findings {
 public:
  /// Marked cold, so that the compiler keeps the wording of findings out of the checks' loops.
  template <class... Args>
  [[gnu::cold, gnu::noinline]] Finding& add(Rule rule, Span span, fmt::format_string<Args...> message,
                                            Args&&... args) {
    return all_.emplace_back(findingOf(rule, span, Sentence(message, std::forward<Args>(args)...)));
  }
  /// The first fatal effect, else the worst.
  LoadResult verdict() const;
  const std::deque<Finding>& all() const { return all_; }
  std::deque<Finding>& all() { return all_; }

 private:
  std::deque<Finding> all_;
};

}  // namespace topo
