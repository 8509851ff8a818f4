#include "topo/validate/input.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "topo/base/directory.hpp"
#include "topo/base/encoding.hpp"
#include "topo/base/text.hpp"
#include "topo/xml/limits.hpp"

namespace topo {

Input Input::fromBytes(std::string name, std::string bytes) {
  auto form = convertUtf16(bytes) ? Form::Utf16 : Form::Text;
  if (bytes.find('\0') != std::string::npos) form = Form::Binary;
  return {std::make_shared<SourceText>(std::move(name), std::move(bytes)), form};
}

Input Input::read(const std::string& path, FileKind expected) {
  return fromBytes(inputName(path), readLibraryFile(path, expected));
}

std::string readLibraryFile(const std::string& path, FileKind expected) {
  try {
    return InputFile(path, InputFile::Content::Bytes).readAll(kMostDocumentBytes);
  } catch (const Error& error) {
    std::error_code ignored;
    const auto type = std::filesystem::status(path, ignored).type();
    if (type == std::filesystem::file_type::directory && access(path.c_str(), R_OK) == 0)
      throw Error("{}: a directory without any *.xml", path);
    if (path == "-" || type != std::filesystem::file_type::not_found) throw;
    throw Error("{}; {}", error.what(),
                expected == FileKind::Graph ? "as NCCL_GRAPH_FILE this would stop the job"
                                            : "as NCCL_TOPO_FILE the library would silently ignore it, log "
                                              "only an INFO line, and go on with auto-detection");
  }
}

ParsedFile Input::parse(const Release& release, FileKind kind, Findings& findings) const {
  if (form == Form::Binary) {
    findings.add(Rule::Encoding, Span::between(source->text().find('\0'), source->text().find('\0') + 1),
                 "the file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark");
    return {.nestingIsSound = false};
  }
  if (form == Form::Utf16) {
    // The text has been converted already, so writing it back is the whole repair.
    findings.add(Rule::Encoding, {}, "{} rejects UTF-16", release.title)
        .quote("XML Parse error : expecting '<', got '\xff'")
        .advise("save the file as UTF-8")
        .repair({}, "");
  }
  return parseAs(release, kind, *source, findings);
}

bool isXmlName(std::string_view path) {
  return lowerCase(path).ends_with(".xml");
}

FilesToValidate::FilesToValidate(const std::vector<std::string>& operands) {
  for (const auto& operand : operands) {
    std::error_code ignored;
    const auto first = paths.size();
    if (operand != "-" && std::filesystem::is_directory(operand, ignored))
      addFilesBelow(operand, searchForXml(), paths);
    const bool hasFound = paths.size() > first;
    if (!hasFound) paths.add(operand);
    wereSearchedFor.resize(paths.size(), hasFound);
  }
}

}  // namespace topo
