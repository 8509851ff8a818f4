#pragma once

#include "topo/findings/finding.hpp"
#include "topo/loader/release.hpp"

namespace topo {

enum class FileKind : std::uint8_t { Topology, Graph };

/// A file as a release holds it after parsing. It points into the source text.
struct ParsedFile {
  Outline outline;
  std::vector<Span> comments;
  std::size_t recognisedElements = 0;
  std::size_t mostChildren = 0;
  bool hasSingleQuotes = false;
  /// False if tags were broken or did not pair up, so that what stands inside what is a guess.
  bool nestingIsSound = true;
};

/// Parses `source` as `release` does. Every fault becomes a finding, and parsing goes on.
/// Input past topo's own limits is an Error.
ParsedFile parseAs(const Release& release, FileKind kind, const SourceText& source, Findings& findings);

/// What a file says that it is, told from its first element.
struct FileHeader {
  FileKind kind = FileKind::Topology;
  std::string version;
  std::string root;  ///< the name of that element; empty if it has none
};
FileHeader readHeader(const SourceText& source);

/// The release's limits that `xml`, as topo writes it, is past: a sentence each.
std::vector<std::string> limitsPassed(const Release& release, const std::string& xml);

}  // namespace topo
