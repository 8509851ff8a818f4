#pragma once

// The rules, a function and a file for each family. Those of the grammar and of building the system are the
// loader's own findings.

#include "topo/fabric/fabric.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/grammar.hpp"
#include "topo/loader/merge.hpp"

namespace topo {

/// A file as one release holds it.
struct FileUnderCheck {
  const SourceText& source;
  const Release& release;
  const ParsedFile& file;
  const Merge& merge;
  Findings& findings;
  /// What its author means by it; empty for a graph file, or if its tags do not pair up.
  Inventory inventory{};
  Origins origins{};
  const MergedTopology* merged = nullptr;  ///< if it is held against a machine
  Fabric fabric{};                         ///< what the library builds of it

  /// The elements of the document that the library uses, skipped ones too; the root is the first.
  std::span<const Element> elements() const {
    const auto* root = file.outline.root();
    return root == nullptr ? std::span<const Element>() : std::span(root, root->descendantCount + 1);
  }
  int lineOf(const Element& element) const { return source.line(element.span.offset); }
};

void checkElements(const FileUnderCheck& subject, FileKind kind);
void checkAttributes(const FileUnderCheck& subject);
void checkValues(const FileUnderCheck& subject);
/// Notes the jobs for which a sound file is unfit.
void checkPortability(const FileUnderCheck& subject);
void checkIdentities(const FileUnderCheck& subject);
void checkPeerLinks(const FileUnderCheck& subject);
void checkPerformance(const FileUnderCheck& subject);
/// Judges the result of the merge: what it has lost, doubled or cut off.
void checkMerged(const FileUnderCheck& subject, const Inventory& machine);
/// Notes a file without which the machine has the same paths.
void checkFileIsNeeded(const FileUnderCheck& subject, const Inventory& machine);
void checkAgainst(const FileUnderCheck& subject, const Inventory& machine);

}  // namespace topo
