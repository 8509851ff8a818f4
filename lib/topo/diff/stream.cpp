#include "topo/diff/stream.hpp"

#include <algorithm>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/diff/host_range.hpp"
#include "topo/xml/limits.hpp"

namespace topo {
namespace {

constexpr std::string_view kOpening = "<system";
constexpr std::string_view kClosing = "</system";
constexpr auto kNowhere = std::string_view::npos;

bool isLabelCharacter(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '.' || c == '_' ||
         c == '@';
}

struct LabelledLine {
  std::string_view label;
  std::string_view text;
};

std::optional<LabelledLine> splitLabel(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));  // srun pads task numbers
  const auto colon =
      static_cast<std::size_t>(std::find_if_not(line.begin(), line.end(), isLabelCharacter) - line.begin());
  if (colon == 0 || !line.substr(colon).starts_with(':')) return std::nullopt;
  const auto text = line.substr(colon + 1);
  if (!text.empty() && !isSpace(text[0])) return std::nullopt;
  return LabelledLine{line.substr(0, colon), text.substr(text.starts_with(' ') ? 1 : 0)};
}

bool startsJson(std::string_view text) {
  text = trimmed(text);
  return text == "{" || (text.starts_with('{') && trimmed(text.substr(1)).starts_with('"'));
}

bool startsDocument(std::string_view text) {
  return trimmed(text).starts_with('<') || startsJson(text);
}

bool isTaskNumber(std::string_view label) {
  return !label.empty() && std::all_of(label.begin(), label.end(), isDigit);
}

/// Where a document starts or ends in a line.
struct Boundary {
  enum class Kind : std::uint8_t { None, End, NewStart };
  Kind kind = Kind::None;
  std::size_t at = kNowhere;
};

Boundary findBoundary(std::string_view text, bool& inDocument, bool& inComment, bool& hasContent) {
  for (std::size_t at = 0; at < text.size();) {
    if (inComment) {
      at = text.find("-->", at);
      if (at == kNowhere) break;
      inComment = false;
      at += 3;
    }
    const auto next = text.find('<', at);
    hasContent = hasContent || !trimmed(text.substr(at, next - at)).empty();
    if (next == kNowhere) break;
    const auto rest = text.substr(at = next);
    inComment = rest.starts_with("<!--");
    hasContent = hasContent || !inComment;
    const bool opens = rest.starts_with(kOpening);
    if ((opens || rest.starts_with("<?xml")) && inDocument) return {Boundary::Kind::NewStart, at};
    inDocument = inDocument || opens;
    if (opens || rest.starts_with(kClosing)) {
      const auto end = rest.find('>');
      if (end != kNowhere && (!opens || rest[end - 1] == '/')) return {Boundary::Kind::End, at + end + 1};
    }
    ++at;
  }
  return {};
}

Boundary findEndOfJson(std::string_view text, JsonNesting& nesting) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    nesting.take(text[at]);
    if (text[at] == '}' && nesting.depth == 0) return {Boundary::Kind::End, at + 1};
  }
  return {};
}

}  // namespace

bool HostText::isTask() const {
  return isTaskNumber(label);
}

void StreamSplitter::feed(std::string_view bytes) {
  for (auto end = bytes.find('\n'); end != kNowhere; end = bytes.find('\n')) {
    const auto line = bytes.substr(0, end + 1);
    bytes.remove_prefix(line.size());
    takeLine(partialLine_.empty() ? line : partialLine_.append(line));
    partialLine_.clear();
  }
  partialLine_ += bytes;
  if (partialLine_.size() > kMostDocumentBytes)
    throw Error("<stdin>: a line is longer than the limit of 16 MiB");
}

void StreamSplitter::finish() {
  takeLine(std::exchange(partialLine_, {}));
  while (!senders_.empty()) deliver(senders_.begin());
}

void StreamSplitter::takeLine(std::string_view line) {
  while (!line.empty()) {
    if (line.starts_with(kUtf8Mark)) line.remove_prefix(kUtf8Mark.size());
    const auto parts = labelled_ == false ? std::nullopt : splitLabel(line);
    // The first document decides. What comes before it may be a host's line, or anyone's remark.
    if (!labelled_ && startsDocument(parts ? parts->text : line)) {
      labelled_ = parts.has_value();
      if (!parts) senders_.clear();
    }
    if (labelled_ == false) {
      line = takeText("", line);
    } else if (parts && !takeEngineMessage(parts->label, trimmed(parts->text))) {
      // srun may report a task's failure before it passes on the task's last words.
      const auto failed = hostOfFailedTask_.find(parts->label);
      line = takeText(failed == hostOfFailedTask_.end() ? parts->label : std::string_view(failed->second),
                      parts->text);
    } else {
      return;  // the engine's own chatter
    }
  }
}

/// The engines report on standard error, which may have been joined to the stream.
bool StreamSplitter::takeEngineMessage(std::string_view label, std::string_view text) {
  if (label != "clush" && label != "srun" && !label.starts_with("pdsh@")) return false;
  if (text.starts_with("error: ")) text.remove_prefix(7);
  auto about = splitLabel(text);
  if (const auto end = text.find(": "); !about && end != kNowhere && contains(text.substr(0, end), "[")) {
    for (const auto& host : expandHosts(text.substr(0, end))) senders_[host].failure = text.substr(end + 2);
  }
  if (!about) return true;
  const auto task = about->text.starts_with("task ") ? splitLabel(about->text.substr(5)) : std::nullopt;
  // Under srun the host's lines carry the task's number, and this message is the only place for its name.
  if (task) hostOfFailedTask_.emplace(task->label, about->label);
  auto sender = senders_.find(task ? task->label : about->label);
  if (task && sender != senders_.end()) {
    auto entry = senders_.extract(sender);
    entry.key() = about->label;
    senders_.insert(std::move(entry));
  }
  auto& failure = senders_[std::string(about->label)].failure;
  if (failure.empty()) failure = about->text;
  return true;
}

/// A line of topo's own, or of a shell that could not find it.
void StreamSplitter::takeRemark(std::string_view label, std::string_view text) {
  const bool isError = text.starts_with("topo: error: ");
  if (label.empty() && isError) return deliver_({"", "", std::string(text)});
  if (label.empty()) return;
  auto& sender = senders_[std::string(label)];
  (isError ? sender.failure : sender.lastRemark) = text;
}

std::string_view StreamSplitter::takeText(std::string_view label, std::string_view text) {
  if (text.starts_with("topo: ")) {
    takeRemark(label, trimmed(text));
    return "";
  }
  const auto entry = senderFor(label, text);
  auto& sender = entry->second;
  const auto glued = label.empty() ? kNowhere : findGluedLine(text);
  if (!sender.inDocument && !sender.inComment && startsJson(text)) {
    // What the host said before is no part of it.
    sender.text = {};
    sender.json.emplace();
    sender.inDocument = sender.hasContent = true;
  }
  const auto boundary = sender.json ? findEndOfJson(text.substr(0, glued), *sender.json)
                                    : findBoundary(text.substr(0, glued), sender.inDocument, sender.inComment,
                                                   sender.hasContent);
  auto own = text.substr(0, std::min(glued, boundary.at));
  const auto rest = text.substr(own.size());
  // srun breaks a long line into labelled pieces.
  constexpr std::size_t kSrunPiece = 1024;
  if (own.size() == kSrunPiece + 1 && own.ends_with('\n') && isTaskNumber(label)) own.remove_suffix(1);
  sender.bytes += own.size();
  if (sender.bytes <= kMostDocumentBytes) {
    book_.append(sender.text, own);
  } else if (label.empty()) {
    throw Error("<stdin>: a document is larger than the limit of 16 MiB");
  } else {
    sender.failure = "larger than the limit of 16 MiB";
  }
  if (boundary.kind != Boundary::Kind::None) deliver(entry);
  if (trimmed(rest).empty()) return "";
  return boundary.kind == Boundary::Kind::NewStart && !label.empty() && own.empty() ? takeText(label, rest)
                                                                                    : rest;
}

/// pdsh adds no newline to a host's last line, so the next host's line follows it directly.
std::size_t StreamSplitter::findGluedLine(std::string_view text) {
  const auto colon = text.find(": ");
  if (colon == kNowhere || !trimmed(text.substr(colon + 1)).starts_with('<')) return kNowhere;
  auto start = colon;
  while (start > 0 && colon - start < 253 && isLabelCharacter(text[start - 1])) --start;
  for (; start < colon; ++start) {
    if (start > 0 && senders_.contains(text.substr(start, colon - start))) return start;
  }
  // A host not heard from yet. Where its name starts will show when its next line comes.
  constexpr std::size_t kMostRemembered = 1024;
  if (text.substr(colon + 2).starts_with(kOpening) && !contains(text, kClosing) &&
      gluedOpenings_.size() < kMostRemembered) {
    gluedOpenings_.emplace_back(text);
  }
  return kNowhere;
}

StreamSplitter::Senders::iterator StreamSplitter::senderFor(std::string_view label, std::string_view text) {
  if (const auto known = senders_.find(label); known != senders_.end()) return known;
  const auto entry = senders_.try_emplace(std::string(label)).first;
  if (gluedOpenings_.empty() || text.starts_with(kOpening)) return entry;
  const auto marker = fmt::format("{}: {}", label, kOpening);
  const auto glued = std::find_if(gluedOpenings_.begin(), gluedOpenings_.end(),
                                  [&](const auto& line) { return contains(line, marker); });
  if (glued != gluedOpenings_.end()) {
    book_.append(entry->second.text, std::string_view(*glued).substr(glued->find(marker) + label.size() + 2));
    entry->second.inDocument = true;
    gluedOpenings_.erase(glued);
  }
  return entry;
}

void StreamSplitter::deliver(Senders::iterator sender) {
  auto entry = senders_.extract(sender);
  auto& sent = entry.mapped();
  if (!sent.inDocument && sent.failure.empty()) {
    // What a host says after its document is not another.
    if (finished_.contains(entry.key()) || (!sent.hasContent && sent.lastRemark.empty())) return;
    if (!sent.hasContent) sent.failure = sent.lastRemark;
  }
  if (!entry.key().empty()) finished_.insert(entry.key());
  deliver_({std::move(entry.key()), book_.unpack(sent.text), std::move(sent.failure)});
}

}  // namespace topo
