#include "topo/validate/input.hpp"

#include <algorithm>
#include <filesystem>

#include "topo/base/text.hpp"
#include "topo/xml/limits.hpp"

namespace topo {

Input Input::fromBytes(std::string name, std::string bytes) {
  auto form = Form::Text;
  if (startsWithUtf16Mark(bytes)) {
    if (auto text = toUtf8(bytes, "UTF-16")) {
      bytes = std::move(*text);
      form = Form::Utf16;
    }
  }
  if (bytes.find('\0') != std::string::npos) form = Form::Binary;
  return {std::make_shared<SourceText>(std::move(name), std::move(bytes)), form};
}

Input Input::read(const std::string& path, FileKind expected) {
  return fromBytes(inputName(path), readLibraryFile(path, expected));
}

std::string readLibraryFile(const std::string& path, FileKind expected) {
  try {
    return InputFile(path).readAll(kMostDocumentBytes);
  } catch (const Error& error) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) throw Error("{}: a directory without any *.xml", path);
    if (path == "-" || std::filesystem::exists(path, ignored)) throw;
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

PathList expandDirectories(const std::vector<std::string>& operands) {
  namespace fs = std::filesystem;
  PathList files;
  for (const auto& operand : operands) {
    std::error_code failure;
    const auto first = files.size();
    if (operand != "-" && fs::is_directory(operand, failure)) {
      for (fs::recursive_directory_iterator entry(operand, failure), end; !failure && entry != end;
           entry.increment(failure)) {
        std::error_code dangling;
        const bool isOdd = !entry->is_regular_file(dangling) && !dangling;
        if (isXmlName(entry->path().native()) && !isOdd) files.add(entry->path().native());
      }
      if (failure) throw Error("{}: cannot search: {}", operand, failure.message());
      files.sortFrom(first);
    }
    if (files.size() == first) files.add(operand);
  }
  return files;
}

}  // namespace topo
