#include "topo/fleet/stream.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/fleet/line_label.hpp"
#include "topo/xml/limits.hpp"

namespace topo {
namespace {

/// A host past its limit is skipped, but a stream that never gets to the next must not be read for ever.
constexpr std::size_t kMostSkippedBytes = 256 * kMebibyte;
constexpr auto kNowhere = std::string_view::npos;

bool isLabelCharacter(char c) {
  return isOfHostName(c) || c == '@';
}

/// Hosts of one fleet are named alike but for their numbers.
std::string lettersOf(std::string label) {
  std::erase_if(label, isDigit);
  return label;
}

/// Where the next host's line starts in that of a host whose inventory was cut short. Its name is taken to be
/// like this one's.
std::size_t findGluedInventory(std::string_view label, std::string_view text) {
  const auto next = text.find(kStoredNodeStart, text.find_first_not_of(' ') + 1);
  if (next == kNowhere || label.empty() || !text.substr(0, next).ends_with(": ")) return next;
  const auto colon = next - 2;
  auto start = colon;
  while (start > 1 && isLabelCharacter(text[start - 1]) &&
         (start == colon ||
          lettersOf(std::string(text.substr(start, colon - start))) != lettersOf(std::string(label))))
    --start;
  return start;
}

}  // namespace

void StreamSplitter::feed(std::string_view bytes) {
  hasColour_ = hasColour_ || bytes.find('\x1b') != kNowhere;
  hasCarriageReturns_ = hasCarriageReturns_ || bytes.find('\r') != kNowhere;
  for (auto end = bytes.find('\n'); end != kNowhere; end = bytes.find('\n')) {
    const auto line = bytes.substr(0, end + 1);
    bytes.remove_prefix(line.size());
    if (std::exchange(overlongBytes_, 0) == 0)
      takeLine(partialLine_.empty() ? line : partialLine_.append(line));
    partialLine_.clear();
  }
  if (overlongBytes_ == 0) partialLine_ += bytes;
  if (overlongBytes_ > 0 || partialLine_.size() > kMostNodeBytes) skipOverlongLine(bytes.size());
}

/// Its start tells whose it is, and that host is then past the limit.
void StreamSplitter::skipOverlongLine(std::size_t moreBytes) {
  constexpr std::size_t kStart = 4096;
  overlongBytes_ += partialLine_.empty() ? moreBytes : partialLine_.size();
  if (!partialLine_.empty()) takeLine(std::exchange(partialLine_, {}).substr(0, kStart));
  if (overlongBytes_ > kMostSkippedBytes)
    throw Error("{}: a line is longer than the limit of {} MiB", name_, kMostSkippedBytes / kMebibyte);
}

void StreamSplitter::finish() {
  takeLine(std::exchange(partialLine_, {}));
  for (auto sender = senders_.begin(); sender != senders_.end();) {
    const auto each = sender++;
    if (each->second.scanner.hasContent()) deliver(each);
  }
  while (!senders_.empty()) deliver(senders_.begin());
}

Remarks StreamSplitter::remarks() const {
  if (chatterLines_ == 0) return {};
  return {fmt::format("{}: passed over {} of no host, such as \"{}\"", name_, counted(chatterLines_, "line"),
                      firstChatter_)};
}

void StreamSplitter::passOver(std::string_view line) {
  constexpr std::size_t kLongestQuoted = 80;
  if (!trimmed(line).empty() && chatterLines_++ == 0) firstChatter_ = trimmed(line).substr(0, kLongestQuoted);
}

void StreamSplitter::takeLine(std::string_view line) {
  // A carriage return alone ends a line too.
  const auto textEnd = hasCarriageReturns_ ? line.find_last_not_of("\r\n") + 1 : 0;
  std::size_t start = 0;
  for (auto end = line.substr(0, textEnd).find('\r'); end < textEnd; end = line.find('\r', start)) {
    takeLine(line.substr(start, end + 1 - start));
    start = end + 1;
  }
  line.remove_prefix(start);

  std::string plain;
  if (hasColour_) line = plain = withoutColour(line);
  if ((isBelowRule_ || line.starts_with('-')) && takeHeading(trimmed(line))) return;
  while (!line.empty()) {
    line = withoutUtf8Mark(line);
    // Inside a document without labels, nothing is a label.
    const auto first = senders_.begin();
    const bool isInPlainDocument =
        first != senders_.end() && first->first.empty() && !first->second.scanner.isOutside();
    if (!isInPlainDocument && takeSshFailure(trimmed(line))) return;
    const auto parts = isInPlainDocument || line.starts_with("topo: ") ? std::nullopt : splitLabel(line);
    if (!heading_.empty() && !(parts && (parts->label == "clush" || parts->label.starts_with("pdsh@")))) {
      line = takeText(heading_, line);
    } else if (!parts) {
      if (!isInPlainDocument && !isOfDocument(line) && !line.starts_with("topo: ")) return passOver(line);
      line = takeText("", line);
    } else if (takeEngineMessage(parts->label, parts->text)) {
      return;
    } else {
      // srun may report a task's failure before it passes on the task's last words.
      const auto failed = hostOfFailedTask_.find(parts->label);
      line = takeText(failed == hostOfFailedTask_.end() ? parts->label : std::string_view(failed->second),
                      parts->text);
    }
  }
}

/// `clush -b` and dshbak name hosts once, between two rules, above what they have in common.
bool StreamSplitter::takeHeading(std::string_view line) {
  const bool isRule = (line.size() == 15 || line.size() == 16) && line.find_first_not_of('-') == kNowhere;
  if (!isRule && !isBelowRule_) return false;
  if (isRule) {
    heading_ = std::exchange(linesBetweenRules_, 0) == 1 ? std::exchange(nextHeading_, {}) : "";
    isBelowRule_ = heading_.empty();
    return true;
  }
  const auto hosts = withoutCount(line);
  isBelowRule_ = linesBetweenRules_++ == 0 &&
                 (isHostRange(hosts) || (isHostName(hosts) && std::ranges::all_of(hosts, isLabelCharacter)));
  nextHeading_ = isBelowRule_ ? hosts : "";
  if (!isBelowRule_) linesBetweenRules_ = 0;
  return isBelowRule_;
}

/// In a loop over hosts, only ssh's own message tells which one it could not reach.
bool StreamSplitter::takeSshFailure(std::string_view line) {
  for (const std::string_view start : {"ssh: connect to host ", "ssh: Could not resolve hostname "}) {
    if (!line.starts_with(start)) continue;
    const auto rest = line.substr(start.size());
    const auto host = rest.substr(0, rest.find_first_of(" :"));
    if (!isHostName(host)) return false;
    senders_[std::string(host)].failure = line;
    return true;
  }
  return false;
}

/// The engines report on standard error, which may have been joined to the stream.
bool StreamSplitter::takeEngineMessage(std::string_view label, std::string_view text) {
  if (label != "clush" && label != "srun" && !label.starts_with("pdsh@")) return false;
  text = trimmed(text);
  if (text.starts_with("error: ")) text.remove_prefix(7);
  const auto end = text.find(": ");
  const auto hosts = withoutCount(text.substr(0, end));
  const auto cause = end == kNowhere ? "" : text.substr(end + 2);
  const auto isNameOrRange = [](char c) { return isLabelCharacter(c) || contains(":[],", {&c, 1}); };
  if (cause.empty() || !std::ranges::all_of(hosts, isNameOrRange) || isProgramName(hosts) ||
      (label == "srun" && !cause.starts_with("task"))) {
    passOver(fmt::format("{}: {}", label, text));
    return true;
  }
  if (isHostRange(hosts)) {
    for (const auto& host : expandHosts(hosts)) senders_[host].failure = cause;
    return true;
  }
  const auto task = cause.starts_with("task ") ? splitLabel(cause.substr(5)) : std::nullopt;
  // Under srun the host's lines carry the task's number, and this message is the only place for its name.
  if (task) hostOfFailedTask_.emplace(task->label, hosts);
  if (const auto sender = task ? senders_.find(task->label) : senders_.end(); sender != senders_.end()) {
    auto entry = senders_.extract(sender);
    entry.key() = hosts;
    senders_.insert(std::move(entry));
  }
  auto& sender = senders_[std::string(hosts)];
  // The engine knows only the status. What the host or ssh said last is the reason.
  const bool hasSaidWhy = !sender.lastRemark.empty() && !sender.scanner.hasContent();
  if (sender.failure.empty())
    sender.failure = hasSaidWhy ? fmt::format("{} ({})", sender.lastRemark, cause) : std::string(cause);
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
  const auto start = trimmed(text);
  auto& scanner = sender.scanner;
  if (scanner.isChatter(text)) {
    if (!start.empty()) sender.lastRemark = start;
    return "";
  }
  if (scanner.isInJson() && start.starts_with("{\"format\"")) {
    // The one before it was cut short.
    deliver(entry);
    return takeText(label, text);
  }
  const auto gluedNode =
      scanner.isInJson() || start.starts_with('{') ? findGluedInventory(label, text) : kNowhere;
  const auto glued = label.empty() || gluedNode != kNowhere ? gluedNode : findGluedLine(text);
  // What the host said before its document is no part of it.
  if (scanner.isOutside() && (start.starts_with(kDocumentOpening) || startsJson(text))) sender.text = {};
  const auto boundary = scanner.scan(text.substr(0, glued));
  auto own = text.substr(0, std::min(glued, boundary.at));
  const auto rest = text.substr(own.size());
  // srun breaks a long line into labelled pieces.
  constexpr std::size_t kSrunPiece = 1024;
  if (own.size() == kSrunPiece + 1 && own.ends_with('\n') && isSlurmTask(label)) own.remove_suffix(1);
  sender.bytes += std::max(own.size(), overlongBytes_);
  const auto limit = scanner.isInJson() ? kMostNodeBytes : kMostDocumentBytes;
  if (sender.bytes <= limit) {
    sender.text += own;
  } else if (label.empty() && sender.bytes > kMostSkippedBytes) {
    throw Error("{}: a document is larger than the limit of {} MiB", name_, limit / kMebibyte);
  } else {
    sender.failure = fmt::format("larger than the limit of {} MiB", limit / kMebibyte);
  }
  if (boundary.kind != DocumentScanner::Boundary::Kind::None || gluedNode != kNowhere || overlongBytes_ > 0)
    deliver(entry);
  if (trimmed(rest).empty()) return "";
  return boundary.kind == DocumentScanner::Boundary::Kind::NewStart && !label.empty() && own.empty()
             ? takeText(label, rest)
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
  if (text.substr(colon + 2).starts_with(kDocumentOpening) && !contains(text, kDocumentClosing) &&
      gluedOpenings_.size() < kMostRemembered) {
    gluedOpenings_.emplace_back(text);
  }
  return kNowhere;
}

StreamSplitter::Senders::iterator StreamSplitter::senderFor(std::string_view label, std::string_view text) {
  if (const auto known = senders_.find(label); known != senders_.end()) return known;
  const auto entry = senders_.try_emplace(std::string(label)).first;
  if (gluedOpenings_.empty() || text.starts_with(kDocumentOpening)) return entry;
  const auto marker = fmt::format("{}: {}", label, kDocumentOpening);
  const auto glued = std::find_if(gluedOpenings_.begin(), gluedOpenings_.end(),
                                  [&](const auto& line) { return contains(line, marker); });
  if (glued != gluedOpenings_.end()) {
    entry->second.text = glued->substr(glued->find(marker) + label.size() + 2);
    entry->second.scanner.enterXml();
    gluedOpenings_.erase(glued);
  }
  return entry;
}

/// Whether a label under which no document came is that of a host, and not the first word of someone's
/// message.
bool StreamSplitter::isSilentHost(const std::string& label, std::string_view remark) const {
  if (label.empty() || isProgramName(label)) return false;
  const auto isOfFailure = [&](std::string_view word) { return contains(remark, word); };
  return nameShapes_.empty() || nameShapes_.contains(lettersOf(label)) ||
         std::ranges::any_of(std::array{"topo", "ssh", "denied", "Connection", "core dumped", "Segmentation",
                                        "Illegal", "Killed", "Aborted", "Bus error"},
                             isOfFailure);
}

void StreamSplitter::deliver(Senders::iterator sender) {
  auto entry = senders_.extract(sender);
  auto& sent = entry.mapped();
  if (!sent.scanner.isInDocument() && sent.failure.empty()) {
    // What a host says after its document is not another.
    if (finished_.contains(entry.key()) || (!sent.scanner.hasContent() && sent.lastRemark.empty())) return;
    if (!sent.scanner.hasContent() && !isSilentHost(entry.key(), sent.lastRemark))
      return passOver(entry.key() + ": " + sent.lastRemark);
    if (!sent.scanner.hasContent()) sent.failure = sent.lastRemark;
  }
  if (!entry.key().empty()) finished_.insert(entry.key());
  if (sent.scanner.hasContent()) nameShapes_.insert(lettersOf(entry.key()));
  deliver_({std::move(entry.key()), std::move(sent.text), std::move(sent.failure)});
}

bool isStream(std::string_view text) {
  text = withoutUtf8Mark(text);
  text = trimmed(text);
  const auto find = [&](std::string_view part, std::size_t from = 0) { return findIn(text, part, from); };
  // An inventory that is all on its first line may be followed by an engine's reports of other hosts.
  if (text.starts_with(kStoredNodeStart) && trimmed(text.substr(0, text.find('\n'))).ends_with('}') &&
      contains(text, "\n"))
    return true;
  if (text.starts_with('{')) return text.find("\n{") != kNowhere;
  const auto root = find(kDocumentOpening) != kNowhere ? kDocumentOpening : kHwlocOpening;
  const auto opening = find(root);
  if (!text.starts_with('<'))
    return opening != kNowhere || find("\"topo-") != kNowhere || find("\"lldp\"") != kNowhere;
  if (opening == kNowhere || find(root, opening + 1) == kNowhere) return false;
  int documents = 0;
  StreamSplitter splitter("", [&](const HostText& /*sent*/) { ++documents; });
  splitter.feed(text);
  splitter.finish();
  return documents > 1;
}

}  // namespace topo
