#include "topo/xml/plain_values.hpp"

#include <algorithm>
#include "topo/base/text.hpp"

namespace topo {

std::string_view plainValueAtStart(std::string_view rest) {
  const auto* end = std::ranges::find_if(rest, [](char c) {
    return c <= ' ' || c == '"' || c == '\'' || c == '<' || c == '>' || c == '&' || c == '\\';
  });
  return {rest.begin(), end != rest.end() && *end == '"' ? end : rest.begin()};
}

std::vector<std::string_view> plainValuesAfter(std::string_view text, std::string_view marker) {
  std::vector<std::string_view> values;
  for (auto at = findIn(text, marker); at != std::string_view::npos; at = findIn(text, marker, at)) {
    at += marker.size();
    values.push_back(plainValueAtStart(text.substr(at)));
  }
  return values;
}

std::string_view plainSystemName(std::string_view text) {
  constexpr std::string_view kName = " name=\"";
  const auto root = text.substr(std::min(text.find("<system"), text.size()));
  const auto name = root.substr(0, root.find('>')).find(kName);
  return name != std::string_view::npos ? plainValueAtStart(root.substr(name + kName.size()))
                                        : root.substr(0, 0);
}

}  // namespace topo
