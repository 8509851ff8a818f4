#pragma once

#include <map>
#include <shared_mutex>
#include <unordered_map>

#include "topo/diff/line_book.hpp"
#include "topo/xml/document.hpp"

namespace topo {

using VariantId = std::uint32_t;

/// The distinct documents of a fleet, after reduction. It may be used by several threads at once.
class Catalogue {
 public:
  struct Filed {
    VariantId variant;
    std::string systemName;
  };

  /// Text that is not a topology is an Error that names `name`.
  Filed file(const std::string& name, std::string text);
  std::size_t size() const;
  Document document(VariantId variant) const;

 private:
  mutable std::shared_mutex mutex_;
  LineBook book_;
  std::map<LineDelta, VariantId> variants_;
  std::vector<const LineDelta*> byId_;
  /// Texts seen before, less their hosts' own values: most hosts need not even be parsed.
  std::unordered_map<std::string, VariantId> spellings_;
  std::size_t spellingBytes_ = 0;
};

}  // namespace topo
