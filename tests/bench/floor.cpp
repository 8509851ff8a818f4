// The floor of the benchmarks: reads files and parses them as XML or JSON, on the threads that topo would
// use.

#include <rapidjson/document.h>

#include <atomic>
#include <filesystem>
#include <pugixml.hpp>

#include "topo/base/parallel.hpp"
#include "topo/xml/limits.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) paths.push_back(entry.path());
  std::atomic<bool> allParsed = true;
  topo::parallelFor(paths.size(), [&](std::size_t index) {
    auto bytes = topo::InputFile(paths[index]).readAll(topo::kMostDocumentBytes);
    const bool isParsed = bytes.starts_with('{')
                              ? !rapidjson::Document().Parse(bytes.c_str()).HasParseError()
                              : bool(pugi::xml_document().load_buffer_inplace(bytes.data(), bytes.size()));
    if (!isParsed) allParsed = false;
  });
  return allParsed ? 0 : 1;
}
