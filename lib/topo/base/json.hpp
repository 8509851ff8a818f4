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

}  // namespace topo
