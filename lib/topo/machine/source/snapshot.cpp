#include "topo/machine/source/snapshot.hpp"

#include <array>

#include "topo/base/error.hpp"
#include "topo/base/json.hpp"

namespace topo {
namespace {

constexpr std::string_view kSnapshotFormat = "topo-snapshot";
constexpr int kSnapshotVersion = 1;

/// The file's sections, in the order of `Topic`.
constexpr auto kSections = std::to_array<const char*>(
    {"files", "directories", "real_paths", "link_targets", "symbols", "acs", "processor", "environment",
     "vendors", "product_data", "failures", "confinement", "users", "libraries", "access", "prefix_lengths",
     "serial_numbers"});
static_assert(kSections.size() == static_cast<std::size_t>(Topic::SerialNumber) + 1);

// JSON holds only Unicode, and files and names are any bytes. As Latin-1 each byte is one character, so
// all of them survive, and sysfs's ASCII stays readable.
std::string bytesAsText(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xc0U | byte >> 6U);
    text += static_cast<char>(byte >= 0x80 ? 0x80U | (byte & 0x3fU) : byte);
  }
  return text;
}

/// `text` is the key or the text of `holder`.
std::string textAsBytes(std::string_view text, const JsonValue& holder) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead > 0xc3) holder.refuse("", "holds a character past U+00FF, which stands for no byte");
    bytes += static_cast<char>(lead >= 0x80 ? lead << 6U | (static_cast<unsigned char>(text[++at]) & 0x3fU)
                                            : lead);
  }
  return bytes;
}

}  // namespace

Snapshot Snapshot::fromJson(const JsonFile& file) {
  file.requireFormat(kSnapshotFormat, kSnapshotVersion);
  Answers answers;
  for (std::size_t topic = 0; topic < kSections.size(); ++topic) {
    const auto section = file.root("snapshot").find(kSections[topic]);
    if (!section) continue;
    for (const auto& [subject, answer] : section->members())
      answers[{static_cast<Topic>(topic), textAsBytes(subject, answer)}] = textAsBytes(answer.text(), answer);
  }
  return Snapshot(std::move(answers));
}

Answer Snapshot::ask(Topic topic, const std::string& subject) {
  const auto found = answers_.find({topic, subject});
  return found == answers_.end() ? std::nullopt : Answer(found->second);
}

std::string Snapshot::json() const {
  nlohmann::json sections = nlohmann::json::object();
  for (const auto& [question, answer] : answers_) {
    sections[kSections.at(static_cast<std::size_t>(question.first))][bytesAsText(question.second)] =
        bytesAsText(answer);
  }
  Json file{{"format", kSnapshotFormat}, {"version", kSnapshotVersion}};
  for (const auto& [section, answers] : sections.items()) {
    // Appended directly: the subjects are sorted and unique, and the map's own insertion would search them
    // all each time.
    Json::object_t ordered;
    for (const auto& [subject, answer] : answers.items())
      ordered.emplace_back(subject, answer.get<std::string>());
    file[section] = std::move(ordered);
  }
  return jsonText(file, 1) + '\n';
}

Answer Recorder::ask(Topic topic, const std::string& subject) {
  const auto known = answers_.find({topic, subject});
  return known != answers_.end() ? known->second : answers_[{topic, subject}] = source_->ask(topic, subject);
}

void Recorder::revise(Topic topic, const std::string& subject,
                      const std::function<std::string(std::string_view)>& change) {
  const auto known = answers_.find({topic, subject});
  if (known != answers_.end() && known->second) known->second = change(*known->second);
}

Snapshot Recorder::snapshot() const {
  Snapshot::Answers answered;
  for (const auto& [question, answer] : answers_) {
    if (answer) answered.emplace(question, *answer);
  }
  return Snapshot(std::move(answered));
}

}  // namespace topo
