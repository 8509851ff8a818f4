#include "topo/diff/catalogue.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/diff/compare.hpp"
#include "topo/xml/reader.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostSpellingBytes = 8 * kMebibyte;

/// A document's text with its GUIDs, hashes and name cut out. Only plain values are cut, so that two texts
/// with the same spelling are both well-formed or both not.
struct Spelling {
  std::string text;
  std::string_view systemName;

  explicit Spelling(std::string_view whole) {
    std::vector<std::string_view> cuts;
    const auto cutAfter = [&](const char* start) {
      const auto* end = std::find_if(start, whole.end(), [](char c) {
        return c <= ' ' || c == '"' || c == '\'' || c == '<' || c == '>' || c == '&';
      });
      return cuts.emplace_back(start, end != whole.end() && *end == '"' ? end : start);
    };
    for (const std::string_view marker : {" guid=\"", " unique_id=\"", " host_hash=\""}) {
      for (const char* at = whole.begin();
           (at = static_cast<const char*>(memmem(at, whole.end() - at, marker.data(), marker.size()))) !=
           nullptr;) {
        cutAfter(at += marker.size());
      }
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
};

}  // namespace

Catalogue::Filed Catalogue::file(const std::string& name, std::string text) {
  Spelling spelling(text);
  const std::string apparentName(spelling.systemName);
  {
    const std::shared_lock reading(mutex_);
    if (const auto known = spellings_.find(spelling.text); known != spellings_.end())
      return {known->second, apparentName};
  }
  Remarks ignored;
  const auto document = parseTopology(name, std::move(text), ignored);
  std::string systemName(get(document.root(), Key::Name).value_or(""));
  const auto reduced = writeXml(reducedForComparison(document));

  const std::unique_lock writing(mutex_);
  const auto [entry, isNew] = variants_.try_emplace(book_.pack(reduced), variants_.size());
  if (isNew) byId_.push_back(&entry->first);
  if (systemName == apparentName && spellingBytes_ + spelling.text.size() <= kMostSpellingBytes) {
    spellingBytes_ += spelling.text.size();
    spellings_.emplace(std::move(spelling.text), entry->second);
  }
  return {entry->second, std::move(systemName)};
}

std::size_t Catalogue::size() const {
  const std::shared_lock reading(mutex_);
  return byId_.size();
}

Document Catalogue::document(VariantId variant) const {
  const std::shared_lock reading(mutex_);
  Remarks ignored;
  return parseTopology("", book_.unpack(*byId_[variant]), ignored);
}

}  // namespace topo
