#pragma once

#include <rapidjson/document.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace topo {

class JsonValue;

/// JSON that may be someone else's. What topo writes is shallow and modest, and a deep or vast tree would
/// exhaust the stack or memory, so those are refused.
class JsonFile {
 public:
  /// Any fault is an Error that names `name`, and the line if there is one.
  JsonFile(std::string name, const std::string& text);

  const std::string& name() const { return name_; }
  bool statesFormat(std::string_view format) const;
  /// Holds it to its `format` and to the one `version` that there is of it, or throws an Error.
  void requireFormat(std::string_view format, int version) const;
  /// `noun` is what messages call the file once a value in it turns out to be wrong.
  JsonValue root(std::string_view noun) const;

 private:
  friend class JsonValue;

  std::string name_;
  rapidjson::Document document_;
};

/// A value in a file, which must outlive it. One of the wrong type is an Error that gives the path to it.
class JsonValue {
 public:
  JsonValue(const JsonFile& file, std::string_view noun, const rapidjson::Value& value)
      : file_(&file), noun_(noun), value_(&value) {}

  /// `key` may be empty, if the fault is this value's own.
  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const;

  /// Nothing if the key is absent or its value is null.
  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue at(std::string_view key) const;
  /// The items of a list; none if it is absent.
  std::vector<JsonValue> items(std::string_view key) const;
  std::vector<std::pair<std::string_view, JsonValue>> members() const;

  bool isList() const { return value_->IsArray(); }
  bool isText() const { return value_->IsString(); }
  std::string_view text() const;
  bool truth() const;
  template <std::integral T>
  T integer() const {
    if (!value_->IsInt64() || !std::in_range<T>(value_->GetInt64()))
      refuse("", "is not a whole number that fits");
    return static_cast<T>(value_->GetInt64());
  }

 private:
  const JsonFile* file_;
  std::string_view noun_;
  const rapidjson::Value* value_;
  /// Keys are mostly asked for in the order of the file, so a search starts where the last one ended.
  mutable rapidjson::SizeType nextMember_ = 0;
};

}  // namespace topo
