#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "topo/base/json_nesting.hpp"
#include "topo/diff/line_book.hpp"

namespace topo {

/// What one host sent.
struct HostText {
  std::string label;  ///< empty if the stream has none
  std::string text{};
  std::string failure{};  ///< what the host or the engine said went wrong

  /// srun labels lines with the task's number, which is not a name.
  bool isTask() const;
};

/// Takes the output of clush, pdsh or `srun --label` apart into its hosts' documents, or splits documents
/// that were plainly concatenated. Each is handed over as soon as it is complete.
class StreamSplitter {
 public:
  explicit StreamSplitter(std::function<void(HostText)> deliver) : deliver_(std::move(deliver)) {}

  /// The stream may be cut anywhere. A line past the limit on a document is an Error.
  void feed(std::string_view bytes);
  /// Hands over the hosts that never finished.
  void finish();

 private:
  struct Sender {
    LineDelta text;
    std::size_t bytes = 0;
    bool inDocument = false;
    bool inComment = false;
    bool hasContent = false;
    std::optional<JsonNesting> json;  ///< if the document is a snapshot or an inventory
    std::string failure;
    std::string lastRemark;
  };
  using Senders = std::map<std::string, Sender, std::less<>>;

  void takeLine(std::string_view line);
  bool takeEngineMessage(std::string_view label, std::string_view text);
  /// Returns what is left of the line after a document's end, or after another host's line starts in it.
  std::string_view takeText(std::string_view label, std::string_view text);
  void takeRemark(std::string_view label, std::string_view text);
  std::size_t findGluedLine(std::string_view text);
  Senders::iterator senderFor(std::string_view label, std::string_view text);
  void deliver(Senders::iterator sender);

  std::function<void(HostText)> deliver_;
  std::optional<bool> labelled_;
  std::string partialLine_;
  LineBook book_;
  Senders senders_;
  std::set<std::string> finished_;
  std::map<std::string, std::string, std::less<>> hostOfFailedTask_;
  std::vector<std::string> gluedOpenings_;
};

}  // namespace topo
