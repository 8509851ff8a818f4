#include "topo/xml/spelling.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "topo/base/text.hpp"

namespace topo {

Spelling::Spelling(std::string_view whole) {
  std::vector<std::string_view> cuts;
  const auto cutAfter = [&](const char* start) {
    const auto* end = std::find_if(start, whole.end(), [](char c) {
      return c <= ' ' || c == '"' || c == '\'' || c == '<' || c == '>' || c == '&';
    });
    return cuts.emplace_back(start, end != whole.end() && *end == '"' ? end : start);
  };
  for (const std::string_view marker : {" guid=\"", " unique_id=\"", " host_hash=\""}) {
    const auto first = cuts.size();
    for (const char* at = whole.begin();
         (at = static_cast<const char*>(memmem(at, whole.end() - at, marker.data(), marker.size()))) !=
         nullptr;)
      cutAfter(at += marker.size());
    // Several hashes tell the hosts of one dump apart, so they stay.
    const auto found = std::span(cuts).subspan(first);
    if (marker == " host_hash=\"" &&
        std::adjacent_find(found.begin(), found.end(), std::not_equal_to()) != found.end())
      cuts.resize(first);
  }
  const auto root = whole.substr(std::min(whole.find("<system"), whole.size()));
  if (const auto name = root.substr(0, root.find('>')).find(" name=\""); name != std::string_view::npos)
    systemName = cutAfter(root.data() + name + 7);
  std::sort(cuts.begin(), cuts.end(), [](auto a, auto b) { return a.data() < b.data(); });
  text.reserve(whole.size());
  const char* done = whole.begin();
  for (const auto cut : cuts) text.append(std::exchange(done, cut.end()), cut.begin());
  text.append(done, whole.end());
}

std::string nameInRemains(std::string_view text) {
  const auto root = text.substr(std::min(text.find("<system"), text.size()));
  const auto pieces = split(root.substr(0, root.find('>')), "\"");
  const auto key =
      std::find_if(pieces.begin(), pieces.end(), [](auto piece) { return piece.ends_with(" name="); });
  return pieces.end() - key > 1 && contains(root, ">") ? std::string(key[1]) : "";
}

}  // namespace topo
