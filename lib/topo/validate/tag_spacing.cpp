#include "topo/validate/tag_spacing.hpp"

#include <algorithm>

namespace topo {
namespace {

/// The edits that leave one space between the attributes of the tag at `start`, and none before its end.
std::vector<Edit> editsToTightenTag(std::string_view text, std::size_t start) {
  std::vector<Edit> edits;
  for (auto at = start + 1; at < text.size() && text[at] != '>' && text[at] != '<';) {
    if (text[at] == '"' || text[at] == '\'') {
      at = std::min(text.find(text[at], at + 1), text.size()) + 1;
    } else if (text[at] != ' ') {
      ++at;
    } else {
      const auto end = std::min(text.find_first_not_of(' ', at), text.size());
      const auto kept = end < text.size() && (text[end] == '>' || text[end] == '/') ? at : at + 1;
      if (end > kept) edits.push_back({Span::between(kept, end), ""});
      at = end;
    }
  }
  return edits;
}

}  // namespace

void proposeTighterTags(const SourceText& source, Findings& findings) {
  for (auto& finding : findings.all()) {
    if (finding.rule != Rule::TooManyAttributes) continue;
    finding.edits = editsToTightenTag(source.text(), finding.span.offset);
    if (!finding.edits.empty())
      finding.note("each extra space takes a slot").advise("leave one space between attributes");
  }
}

}  // namespace topo
