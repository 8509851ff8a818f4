#include "topo/machine/snapshot.hpp"

#include <array>

#include "topo/base/file.hpp"
#include "topo/base/source_text.hpp"
#include "topo/machine/shallow_json.hpp"

namespace topo {
namespace {

constexpr std::string_view kSnapshotFormat = "topo-snapshot";
constexpr int kSnapshotVersion = 1;
constexpr std::size_t kMostSnapshotBytes = 32 * kMebibyte;

/// The file's sections, in the order of `Topic`.
constexpr auto kSections =
    std::to_array<const char*>({"files", "directories", "real_paths", "link_targets", "symbols", "acs",
                                "processor", "environment", "vendors"});
static_assert(kSections.size() == static_cast<std::size_t>(Topic::Vendor) + 1);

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

std::string textAsBytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead > 0xc3) throw Error("it holds a character past U+00FF, which stands for no byte");
    bytes += static_cast<char>(lead >= 0x80 ? lead << 6U | (static_cast<unsigned char>(text[++at]) & 0x3fU)
                                            : lead);
  }
  return bytes;
}

Snapshot::Answers answersIn(const nlohmann::json& document) {
  if (!document.is_object() || !document.contains("format") || document.at("format") != kSnapshotFormat) {
    throw Error("it lacks \"format\": \"{}\"", kSnapshotFormat);
  }
  if (document.at("version") != kSnapshotVersion) {
    throw Error("it has version {}, and this topo reads version {}", document.at("version").dump(),
                kSnapshotVersion);
  }
  Snapshot::Answers answers;
  for (std::size_t topic = 0; topic < kSections.size(); ++topic) {
    if (!document.contains(kSections[topic])) continue;
    for (const auto& [subject, answer] :
         document.at(kSections[topic]).get_ref<const nlohmann::json::object_t&>()) {
      answers[{static_cast<Topic>(topic), textAsBytes(subject)}] =
          textAsBytes(answer.get_ref<const std::string&>());
    }
  }
  return answers;
}

}  // namespace

Snapshot Snapshot::parse(const std::string& name, std::string_view json) {
  try {
    return Snapshot(answersIn(parseShallowJson(json)));
  } catch (const nlohmann::json::parse_error& error) {
    throw Error("{}: neither a directory nor a snapshot: {}",
                SourceText(name, std::string(json)).place(error.byte - 1),
                error.byte > json.size() ? "it ends too soon" : "it is not JSON");
  } catch (const nlohmann::json::exception& error) {
    throw Error("{}: a damaged snapshot: {}", name, error.what());
  } catch (const Error& error) {
    throw Error("{}: not a snapshot that can be read: {}", name, error.what());
  }
}

Snapshot Snapshot::read(const std::string& path) {
  InputFile file(path);
  return parse(file.name(), file.readAll(kMostSnapshotBytes));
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
  // The format and version go first, where a reader looks for them; the object itself sorts its keys.
  const auto body = sections.dump(1, ' ', true);
  return fmt::format("{{\n \"format\": \"{}\",\n \"version\": {}{}{}\n", kSnapshotFormat, kSnapshotVersion,
                     sections.empty() ? "" : ",", body.substr(1));
}

Answer Recorder::ask(Topic topic, const std::string& subject) {
  const auto known = answers_.find({topic, subject});
  return known != answers_.end() ? known->second : answers_[{topic, subject}] = source_->ask(topic, subject);
}

Snapshot Recorder::snapshot() const {
  Snapshot::Answers answered;
  for (const auto& [question, answer] : answers_) {
    if (answer) answered.emplace(question, *answer);
  }
  return Snapshot(std::move(answered));
}

}  // namespace topo
