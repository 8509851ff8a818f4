#pragma once

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/source_text.hpp"

namespace topo {

/// What topo itself reads at most. The libraries' own, smaller limits are in the release table.
inline constexpr std::size_t kMostDocumentBytes = 16 * kMebibyte;
inline constexpr std::size_t kMostElements = 100'000;
inline constexpr std::size_t kMostLevels = 64;
/// Attributes, comments and pieces of text together: more would take memory out of all proportion.
inline constexpr std::size_t kMostParts = 1'000'000;

/// Counts a document's contents as they are read, and throws an Error at the first limit passed.
class DocumentBudget {
 public:
  explicit DocumentBudget(const SourceText& source) : source_(&source) {}

  void addElement(std::size_t offset, std::size_t level) {
    if (++elements_ > kMostElements) refuse(offset, "100,000 elements");
    if (level > kMostLevels) refuse(offset, "64 levels of nesting");
  }
  void addPart(std::size_t offset) {
    if (++parts_ > kMostParts) refuse(offset, "1,000,000 attributes and comments");
  }

 private:
  [[noreturn]] void refuse(std::size_t offset, std::string_view limit) const {
    throw Error("{}: past the limit of {}", source_->place(offset), limit);
  }

  const SourceText* source_;
  std::size_t elements_ = 0;
  std::size_t parts_ = 0;
};

}  // namespace topo
