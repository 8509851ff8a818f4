#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace topo {

using Json = nlohmann::ordered_json;

/// The value of `schema` in every JSON result. Keys may be added under it, never changed.
inline constexpr int kJsonSchema = 1;

/// ASCII only, so that no name can steer a terminal; bytes that are not UTF-8 become U+FFFD.
inline std::string jsonText(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

template <class T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Parses JSON that may be someone else's. What topo writes is shallow and modest, and a deep or vast tree
/// would exhaust the stack or memory, so those are refused. Any fault is an Error that names `name`, and the
/// line if there is one.
nlohmann::json parseJson(const std::string& name, std::string_view text);

/// Holds a parsed file to its `format` and to the one `version` that there is of it, or throws an Error that
/// names `name`.
void requireFormat(const std::string& name, const nlohmann::json& file, std::string_view format, int version);

}  // namespace topo
