#pragma once

#include <set>

#include "topo/base/error.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"
#include "topo/xml/document.hpp"

namespace topo {

// The two forms in which a node is written as a topology file.

/// What a file has said before detection completed it. That stays as it is.
class AuthorsPart {
 public:
  AuthorsPart() = default;
  explicit AuthorsPart(const Document& file);

  bool statesDevOf(pugi::xml_node element) const { return withDev_.contains(element); }
  /// Whether the file has let the library see this `gpu` or `nic`.
  bool shows(pugi::xml_node device) const { return shown_.contains(device); }

 private:
  std::set<pugi::xml_node> withDev_;
  std::set<pugi::xml_node> shown_;
};

/// Makes a topology safe to give to any job: it then states no job's numbering, and no passing fault of
/// `node`. It remarks on each fault.
void makeSafeForJobs(Document& document, const Inventory& node, const AuthorsPart& authors, Remarks& remarks);

/// Makes it the libraries' own full form, which loads without detection.
void pin(Document& document, const Release& release);

/// Remarks on each PCIe link whose maximum is narrow. That is part of the layout, which every form states.
void remarkOnNarrowLinks(const Inventory& node, Remarks& remarks);

}  // namespace topo
