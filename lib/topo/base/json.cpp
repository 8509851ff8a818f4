#include "topo/base/json.hpp"

#include "topo/base/error.hpp"
#include "topo/base/json_nesting.hpp"
#include "topo/base/lookalikes.hpp"
#include "topo/base/source_text.hpp"

namespace topo {
namespace {

bool isModest(std::string_view text) {
  constexpr int kMostLevels = 16;
  constexpr std::size_t kMostValues = 1'000'000;
  JsonNesting nesting;
  std::size_t values = 0;
  for (const char c : text) {
    values += !nesting.inString && (c == ',' || c == '[' || c == '{') ? 1 : 0;
    nesting.take(c);
    if (nesting.depth > kMostLevels || values > kMostValues) return false;
  }
  return true;
}

}  // namespace

nlohmann::json parseJson(const std::string& name, std::string_view text) {
  if (!isModest(text)) throw Error("{}: past the limits of 16 levels and 1,000,000 values", name);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    const SourceText source(name, std::string(text));
    const auto place = source.place(error.byte - 1);
    if (error.byte > text.size())
      throw Error("{}: the JSON ends too soon; it may have been cut short", place);
    const auto lookalike = lookalikeIn(source.at(source.lineAround(error.byte - 1)));
    throw Error("{}: not well-formed JSON{}", place,
                lookalike ? fmt::format("; this line holds {}", *lookalike) : "");
  } catch (const nlohmann::json::out_of_range&) {
    throw Error("{}: it holds a number that is out of range", name);
  }
}

void requireFormat(const std::string& name, const nlohmann::json& file, std::string_view format,
                   int version) {
  if (file.is_object() && !file.contains("format") && file.contains("schema"))
    throw Error(
        "{}: a result of `--format json`, which topo does not read back; write the node with `--format "
        "inventory` or as XML",
        name);
  if (!file.is_object() || !file.contains("format") || file.at("format") != format)
    throw Error("{}: neither a snapshot nor an inventory: it lacks \"format\": \"{}\"", name, format);
  const auto stated = file.value("version", nlohmann::json());
  if (stated.is_string()) throw Error("{}: \"version\" is a string, where a number should be", name);
  if (stated != version)
    throw Error("{}: it has version {} of {}, and this topo reads version {}", name, stated.dump(), format,
                version);
}

}  // namespace topo
