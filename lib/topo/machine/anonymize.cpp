#include "topo/machine/anonymize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// In the middle of every stand-in, where it survives the libraries' reversal of a GUID's bytes.
constexpr std::string_view kStandInMark = "a0a0a0a0";
constexpr std::uint64_t kStandInBase = 0x0000a0a0a0a00000;

bool isWordCharacter(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether `text` starts like `shape`, in which `x` stands for any hexadecimal digit.
bool hasShape(std::string_view text, std::string_view shape) {
  const auto fits = [](char wanted, char c) { return wanted == 'x' ? hexDigit(c) >= 0 : wanted == c; };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits) &&
         (text.size() == shape.size() || hexDigit(text[shape.size()]) < 0);
}

class Anonymizer {
 public:
  explicit Anonymizer(const Snapshot::Answers& answers) {
    for (const auto& [question, answer] : answers) {
      if (question.first != Topic::File || baseName(question.second) != "hostname") continue;
      const auto name = trimmed(answer);
      hostNames_.insert({std::string(name), std::string(name.substr(0, name.find('.')))});
    }
    hostNames_.erase("");
  }

  /// `isUsers` says that the text is not the kernel's, so that a word like the host's name is that name.
  std::string scrub(std::string_view text, bool isUsers) {
    std::string out;
    while (!text.empty()) {
      const bool atWord = out.empty() || !isWordCharacter(out.back());
      auto taken = atWord ? replaceAt(text, out) : 0;
      if (taken == 0 && atWord && isUsers) taken = replaceHostName(text, out);
      if (taken == 0) out += text[0];
      text.remove_prefix(std::max<std::size_t>(taken, 1));
    }
    return out;
  }

 private:
  std::uint64_t standIn(std::uint64_t real) {
    return real == 0 ? 0 : standIns_.try_emplace(real, kStandInBase + standIns_.size() + 1).first->second;
  }

  /// Writes `shape` with the stand-in for the digits that `text` has in it.
  std::size_t replaceShape(std::string_view text, std::string_view shape, std::string& out) {
    std::uint64_t real = 0;
    for (const char c : text.substr(0, shape.size()))
      real = hexDigit(c) < 0 ? real : (real << 4U | real >> 60U) ^ static_cast<std::uint64_t>(hexDigit(c));
    const auto digits = fmt::format("{:032x}", standIn(real));
    auto next = digits.end() - std::count(shape.begin(), shape.end(), 'x');
    for (const char c : shape) out += c == 'x' ? *next++ : c;
    return shape.size();
  }

  /// If an identifier starts here, appends its stand-in and returns how much of `text` that replaces.
  std::size_t replaceAt(std::string_view text, std::string& out) {
    for (const std::string_view shape :
         {"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "xxxx:xxxx:xxxx:xxxx", "xx:xx:xx:xx:xx:xx"}) {
      if (hasShape(text, shape)) return replaceShape(text, shape, out);
    }
    // udev names an interface after its MAC address or GUID if nothing else is unique.
    for (const std::string_view prefix : {"enx", "wlx", "wwx", "ibx", "rocex"}) {
      for (const std::string_view shape : {"xxxxxxxxxxxx", "xxxxxxxxxxxxxxxx"}) {
        if (text.starts_with(prefix) && hasShape(text.substr(prefix.size()), shape))
          return prefix.size() + replaceShape(text.substr(prefix.size()), shape, out += prefix);
      }
    }
    const auto numberAfter = [&](std::string_view label, int base, const auto& spell) -> std::size_t {
      if (!text.starts_with(label)) return 0;
      const auto rest = text.substr(label.size());
      const auto digits = rest.substr(0, rest.find_first_not_of("0123456789abcdefABCDEFx"));
      const auto real = parseInteger<std::uint64_t>(digits, base);
      if (real) out.append(label).append(spell(*real));
      return real ? label.size() + digits.size() : 0;
    };
    const auto decimal = [&](std::uint64_t real) { return std::to_string(standIn(real)); };
    const auto hex = [&](std::uint64_t real) { return fmt::format("{:016x}", standIn(real)); };
    const auto swapped = [&](std::uint64_t real) {
      return fmt::format("{:#x}", __builtin_bswap64(standIn(__builtin_bswap64(real))));
    };
    return numberAfter("unique_id ", 10, decimal) + numberAfter("hive_id ", 10, decimal) +
           numberAfter("unique_id=\"", 16, hex) + numberAfter("unique_id\":\"", 16, hex) +
           numberAfter("host_hash=\"", 16, hex) + numberAfter("guid=\"", 16, swapped) +
           replaceSystemName(text, out);
  }

  /// A topology file in use here may have been written on another host.
  static std::size_t replaceSystemName(std::string_view text, std::string& out) {
    if (!text.starts_with("system ") || !out.ends_with('<')) return 0;
    const auto tag = text.substr(0, text.find('>'));
    const auto name = tag.find(" name=\"");
    const auto end = name == std::string_view::npos ? name : tag.find('"', name + 7);
    if (end == std::string_view::npos) return 0;
    out.append(tag.substr(0, name + 7)).append("host");
    return end;
  }

  std::size_t replaceHostName(std::string_view text, std::string& out) const {
    // Backwards, so that the full name is tried before the short one that it starts with.
    for (auto name = hostNames_.rbegin(); name != hostNames_.rend(); ++name) {
      if (!text.starts_with(*name) || (text.size() > name->size() && isWordCharacter(text[name->size()])))
        continue;
      out += "host";
      return name->size();
    }
    return 0;
  }

  std::set<std::string> hostNames_;
  std::map<std::uint64_t, std::uint64_t> standIns_;
};

/// A user's file without its free text, which could name anything. Every line keeps its number.
std::string withoutFreeText(std::string text, bool isXml,
                            const std::vector<std::string_view>& keptVariables) {
  const auto blank = [&](std::size_t from, std::size_t to) {
    for (char& c : std::span(text).subspan(from, std::min(to, text.size()) - from)) c = c == '\n' ? c : ' ';
  };
  for (auto at = isXml ? text.find("<!--") : 0; at < text.size();) {
    const auto end = std::min(text.find(isXml ? "-->" : "\n", at + (isXml ? 4 : 0)), text.size());
    const auto piece = std::string_view(text).substr(at, end - at);
    const auto name = piece.substr(0, piece.find('='));
    const bool isRead = isXml ? contains(piece, "topo-ignore")
                              : piece.starts_with("Device Minor:") || name == "NCCL_TOPO_FILE" ||
                                    name == "NCCL_GRAPH_FILE" || std::ranges::count(keptVariables, name) > 0;
    if (!isRead) blank(at + (isXml ? 4 : 0), end);
    at = isXml ? text.find("<!--", end) : end + 1;
  }
  return text;
}

}  // namespace

Snapshot anonymized(const Snapshot& snapshot, const std::vector<std::string_view>& keptVariables) {
  Anonymizer anonymizer(snapshot.answers());
  Snapshot::Answers answers;
  for (const auto& [question, answer] : snapshot.answers()) {
    const auto& [topic, subject] = question;
    const bool isUsers =
        topic == Topic::Environment || (subject.starts_with('/') && !subject.starts_with("/sys"));
    auto scrubbedSubject =
        anonymizer.scrub(subject, isUsers && topic != Topic::Environment && baseName(subject) != "hostname");
    const bool isSetting = isUsers && topic == Topic::File && baseName(subject) != "hostname" &&
                           subject != "/proc/sys/kernel/osrelease" && !subject.ends_with(".ini");
    const bool isXml = isSetting && (contains(answer, "<system") || contains(answer, "<graphs"));
    answers[{topic, std::move(scrubbedSubject)}] = anonymizer.scrub(
        isSetting ? withoutFreeText(answer, isXml, keptVariables) : answer, isUsers && !isXml);
  }
  return Snapshot(std::move(answers));
}

bool isStandInId(std::string_view id) {
  std::string digits(id);
  std::erase(digits, '-');
  return contains(digits, kStandInMark);
}

}  // namespace topo
