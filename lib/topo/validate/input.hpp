#pragma once

#include <memory>

#include "topo/base/directory.hpp"
#include "topo/base/path_list.hpp"
#include "topo/findings/finding.hpp"
#include "topo/loader/grammar.hpp"

namespace topo {

/// A file's bytes, ready to be held to a library's grammar.
struct Input {
  enum class Form : std::uint8_t { Text, Utf16, Binary };

  /// UTF-16 is converted, so that the rest of the file can be checked in the same run.
  std::shared_ptr<const SourceText> source;
  Form form = Form::Text;

  static Input fromBytes(std::string name, std::string bytes);
  static Input read(const std::string& path, FileKind expected);

  /// Parses it as `release` does; its encoding is the first finding.
  ParsedFile parse(const Release& release, FileKind kind, Findings& findings) const;
};

/// The bytes of a topology or graph file. An unreadable file is an Error; if it is missing, the message says
/// what the library would do.
std::string readLibraryFile(const std::string& path, FileKind expected);

bool isXmlName(std::string_view path);

/// How a directory is searched for files to validate.
inline DirectorySearch searchForXml() {
  return {.skipsHidden = false, .takesFile = isXmlName};
}

struct FilesToValidate {
  PathList paths;
  std::vector<bool> wereSearchedFor;  ///< by path: found below a directory, and not named

  /// Each directory among `operands` stands for the `*.xml` below it, in sorted order. One without any stays,
  /// so that reading it fails in its turn.
  explicit FilesToValidate(const std::vector<std::string>& operands);
};

}  // namespace topo
