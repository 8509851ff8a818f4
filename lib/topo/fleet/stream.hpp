#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "topo/base/error.hpp"
#include "topo/fleet/document_scanner.hpp"

namespace topo {

/// What one host sent.
struct HostText {
  std::string label;  ///< empty if the stream has none
  std::string text{};
  std::string failure{};  ///< what the host or the engine said went wrong
};

/// Takes the output of an engine such as clush or srun apart into its hosts' documents, or splits documents
/// that were plainly concatenated. Each is handed over as soon as it is complete.
class StreamSplitter {
 public:
  StreamSplitter(std::string name, std::function<void(HostText)> deliver)
      : name_(std::move(name)), deliver_(std::move(deliver)) {}

  /// The stream may be cut anywhere. A host past the limit fails alone; only a line or document that does not
  /// end is an Error.
  void feed(std::string_view bytes);
  /// Hands over the hosts that never finished.
  void finish();
  /// Says what was passed over as a shell's, ssh's or an engine's own chatter.
  Remarks remarks() const;

 private:
  struct Sender {
    std::string text;
    std::size_t bytes = 0;
    DocumentScanner scanner;
    std::string failure;
    std::string lastRemark;
  };
  using Senders = std::map<std::string, Sender, std::less<>>;

  void skipOverlongLine(std::size_t moreBytes);
  void takeLine(std::string_view line);
  bool takeHeading(std::string_view line);
  void passOver(std::string_view line);
  bool isSilentHost(const std::string& label, std::string_view remark) const;
  bool takeSshFailure(std::string_view line);
  bool takeEngineMessage(std::string_view label, std::string_view text);
  /// Returns what is left of the line after a document's end, or after another host's line starts in it.
  std::string_view takeText(std::string_view label, std::string_view text);
  void takeRemark(std::string_view label, std::string_view text);
  std::size_t findGluedLine(std::string_view text);
  Senders::iterator senderFor(std::string_view label, std::string_view text);
  void deliver(Senders::iterator sender);

  std::string name_;
  std::function<void(HostText)> deliver_;
  bool hasColour_ = false;
  bool hasCarriageReturns_ = false;
  std::string heading_;
  std::string nextHeading_;
  bool isBelowRule_ = false;
  int linesBetweenRules_ = 0;
  std::size_t chatterLines_ = 0;
  std::string firstChatter_;
  std::set<std::string> nameShapes_;  ///< of the hosts that have sent a document
  std::string partialLine_;
  std::size_t overlongBytes_ = 0;  ///< of the line that is being skipped, if any
  Senders senders_;
  std::set<std::string> finished_;
  std::map<std::string, std::string, std::less<>> hostOfFailedTask_;
  std::vector<std::string> gluedOpenings_;
};

/// Whether a text, or the start of one, is not simply one node: it has labels, chatter or several documents.
bool isStream(std::string_view text);

}  // namespace topo
