#pragma once

#include <cstdint>
#include <string_view>

namespace topo {

inline constexpr std::string_view kDocumentOpening = "<system";
inline constexpr std::string_view kDocumentClosing = "</system";
inline constexpr std::string_view kHwlocOpening = "<topology";
inline constexpr std::string_view kHwlocClosing = "</topology";

bool startsJson(std::string_view text);
/// Whether it is a part of a document, even of one whose start is lost.
bool isOfDocument(std::string_view text);

/// Follows one host's lines, without parsing them, to find where its document ends.
class DocumentScanner {
 public:
  /// Where a document ends in a line, or another starts.
  struct Boundary {
    enum class Kind : std::uint8_t { None, End, NewStart };
    Kind kind = Kind::None;
    std::size_t at = std::string_view::npos;
  };

  bool isOutside() const { return state_ == State::Outside; }
  bool isInDocument() const { return state_ != State::Outside && state_ != State::InLeadingComment; }
  bool isInJson() const { return state_ == State::InJson || state_ == State::InJsonString; }
  /// Whether it has met anything but comments.
  bool hasContent() const { return hasContent_; }

  /// Whether a line is a shell's or a daemon's, and no part of the document.
  bool isChatter(std::string_view line) const;
  Boundary scan(std::string_view line);
  /// For a host whose first tag has come on another host's line.
  void enterXml() { state_ = State::InXml; }

 private:
  enum class State : std::uint8_t { Outside, InLeadingComment, InXml, InXmlComment, InJson, InJsonString };

  bool isInComment() const { return state_ == State::InLeadingComment || state_ == State::InXmlComment; }
  Boundary scanXml(std::string_view line);
  Boundary scanJson(std::string_view line);

  State state_ = State::Outside;
  bool hasContent_ = false;
  bool endsWithTag_ = false;  ///< the last line did, so the next does not go on with one
  int jsonDepth_ = 0;
  bool isEscaped_ = false;
};

}  // namespace topo
