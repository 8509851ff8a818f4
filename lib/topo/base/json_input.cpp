#include "topo/base/json_input.hpp"

#include <rapidjson/reader.h>

#include <algorithm>

#include <rapidjson/memorystream.h>
#include "topo/base/error.hpp"
#include "topo/base/lookalikes.hpp"
#include "topo/base/source_text.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// Passes a parser's events on to a document, up to the limits. The parser chooses the names.
// NOLINTBEGIN(readability-identifier-naming)
class LimitedBuilder {
 public:
  static constexpr int kMostLevels = 16;
  static constexpr std::size_t kMostValues = 1'000'000;

  explicit LimitedBuilder(rapidjson::Document& document) : document_(document) {}

  bool Null() { return hasRoom() && document_.Null(); }
  bool Bool(bool value) { return hasRoom() && document_.Bool(value); }
  bool Int(int value) { return Int64(value); }
  bool Uint(unsigned value) { return Int64(value); }
  bool Int64(std::int64_t value) { return hasRoom() && document_.Int64(value); }
  bool Uint64(std::uint64_t value) { return hasRoom() && document_.Uint64(value); }
  bool Double(double value) { return hasRoom() && document_.Double(value); }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool copies) {
    return String(text, size, copies);
  }
  bool String(const char* text, rapidjson::SizeType size, bool copies) {
    return hasRoom() && Key(text, size, copies);
  }
  bool Key(const char* text, rapidjson::SizeType size, bool copies) {
    return document_.String(text, size, copies);
  }
  bool StartObject() { return descend() && document_.StartObject(); }
  bool StartArray() { return descend() && document_.StartArray(); }
  bool EndObject(rapidjson::SizeType size) {
    --level_;
    return document_.EndObject(size);
  }
  bool EndArray(rapidjson::SizeType size) {
    --level_;
    return document_.EndArray(size);
  }

 private:
  bool hasRoom() { return ++values_ <= kMostValues; }
  bool descend() { return hasRoom() && ++level_ <= kMostLevels; }

  rapidjson::Document& document_;
  int level_ = 0;
  std::size_t values_ = 0;
};
// NOLINTEND(readability-identifier-naming)

bool isAscii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

[[noreturn]] void refuseText(const std::string& name, std::string_view text, rapidjson::ParseResult result) {
  if (result.Code() == rapidjson::kParseErrorTermination)
    throw Error("{}: past the limits of 16 levels and 1,000,000 values", name);
  if (result.Code() == rapidjson::kParseErrorNumberTooBig)
    throw Error("{}: it holds a number that is out of range", name);
  const SourceText source(name, std::string(text));
  const auto place = source.place(result.Offset());
  if (result.Offset() >= text.size())
    throw Error("{}: the JSON ends too soon; it may have been cut short", place);
  const auto lookalike = lookalikeIn(source.at(source.lineAround(result.Offset())));
  throw Error("{}: not well-formed JSON{}", place,
              lookalike ? fmt::format("; this line holds {}", *lookalike) : "");
}

std::string_view textIn(const rapidjson::Value& value) {
  return {value.GetString(), value.GetStringLength()};
}

/// `.gpus[3].numa`; nothing if `wanted` does not lie in `holder`.
std::optional<std::string> pathWithin(const rapidjson::Value& holder, const rapidjson::Value* wanted) {
  constexpr std::size_t kLongestKey = 200;
  if (&holder == wanted) return "";
  for (rapidjson::SizeType index = 0; holder.IsArray() && index < holder.Size(); ++index) {
    if (const auto rest = pathWithin(holder[index], wanted)) return fmt::format("[{}]{}", index, *rest);
  }
  if (!holder.IsObject()) return std::nullopt;
  for (const auto& member : holder.GetObject()) {
    if (const auto rest = pathWithin(member.value, wanted))
      return fmt::format(".{}{}", textIn(member.name).substr(0, kLongestKey), *rest);
  }
  return std::nullopt;
}

}  // namespace

JsonFile::JsonFile(std::string name, const std::string& text) : name_(std::move(name)) {
  const auto json = withoutUtf8Mark(text);
  rapidjson::ParseResult result;
  auto parse = [&](rapidjson::Document& document) {
    rapidjson::Reader reader;
    LimitedBuilder builder(document);
    std::size_t end = 0;
    if (isAscii(json)) {
      rapidjson::StringStream stream(text.c_str() + (text.size() - json.size()));
      result = reader.Parse(stream, builder);
      end = stream.Tell();
    } else {
      // Validation takes all the bytes that a character should have, so this stream must know its end.
      rapidjson::MemoryStream stream(json.data(), json.size());
      result = reader.Parse<rapidjson::kParseValidateEncodingFlag>(stream, builder);
      end = stream.Tell();
    }
    // The parser takes a NUL for the end.
    if (!result.IsError() && end < json.size()) result.Set(rapidjson::kParseErrorValueInvalid, end);
    if (result.IsError() && end >= json.size()) result.Set(result.Code(), json.size());
    return !result.IsError();
  };
  document_.Populate(parse);
  if (result.IsError()) refuseText(name_, json, result);
}

JsonValue JsonFile::root(std::string_view noun) const {
  return {*this, noun, document_};
}

bool JsonFile::statesFormat(std::string_view format) const {
  const auto stated = document_.IsObject() ? root("file").find("format") : std::nullopt;
  return stated && stated->isText() && stated->text() == format;
}

void JsonFile::requireFormat(std::string_view format, int version) const {
  if (document_.IsObject() && !document_.HasMember("format") && document_.HasMember("schema"))
    throw Error(
        "{}: a result of `--format json`, which topo does not read back; write the node with `--format "
        "inventory` or as XML",
        name_);
  if (!statesFormat(format))
    throw Error("{}: neither a snapshot nor an inventory: it lacks \"format\": \"{}\"", name_, format);
  const auto stated = document_.FindMember("version");
  if (stated == document_.MemberEnd()) throw Error("{}: it lacks its \"version\"", name_);
  if (!stated->value.IsNumber())
    throw Error("{}: \"version\" is {}, where a number should be", name_,
                stated->value.IsString() ? "a string" : "something else");
  if (stated->value.GetDouble() != version)
    throw Error("{}: it has version {} of {}, and this topo reads version {}", name_,
                stated->value.GetDouble(), format, version);
}

void JsonValue::refuse(std::string_view key, std::string_view cause) const {
  throw Error("{}: a damaged {}: {}{}{} {}", file_->name_, noun_,
              pathWithin(file_->document_, value_).value_or(""), key.empty() ? "" : ".", key, cause);
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  if (!value_->IsObject()) refuse("", "is not an object");
  const auto count = value_->MemberCount();
  for (auto left = count; left > 0; --left) {
    if (nextMember_ == count) nextMember_ = 0;
    const auto& member = value_->MemberBegin()[nextMember_++];
    if (textIn(member.name) != key) continue;
    return member.value.IsNull() ? std::nullopt : std::optional(JsonValue(*file_, noun_, member.value));
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
  const auto found = find(key);
  if (!found) refuse(key, "is missing");
  return *found;
}

std::vector<JsonValue> JsonValue::items(std::string_view key) const {
  std::vector<JsonValue> all;
  const auto list = find(key);
  if (!list) return all;
  if (!list->value_->IsArray()) refuse(key, "is not a list");
  all.reserve(list->value_->Size());
  for (const auto& item : list->value_->GetArray()) all.emplace_back(*file_, noun_, item);
  return all;
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::members() const {
  if (!value_->IsObject()) refuse("", "is not an object");
  std::vector<std::pair<std::string_view, JsonValue>> all;
  all.reserve(value_->MemberCount());
  for (const auto& member : value_->GetObject())
    all.emplace_back(textIn(member.name), JsonValue(*file_, noun_, member.value));
  return all;
}

std::string_view JsonValue::text() const {
  if (!isText()) refuse("", "is not text");
  return textIn(*value_);
}

bool JsonValue::truth() const {
  if (!value_->IsBool()) refuse("", "is neither true nor false");
  return value_->GetBool();
}

}  // namespace topo
