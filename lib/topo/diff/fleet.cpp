#include "topo/diff/fleet.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "topo/base/parallel.hpp"
#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"
#include "topo/diff/stream.hpp"
#include "topo/xml/spelling.hpp"

namespace topo {
namespace {

/// A host that was read, or why it was not.
struct Reading {
  std::string name;
  std::optional<VariantId> variant{};
  std::string cause{};
};

void addReading(Fleet& fleet, Reading reading) {
  if (reading.variant) {
    fleet.hosts.push_back({std::move(reading.name), *reading.variant});
  } else {
    fleet.unreadable.push_back({std::move(reading.name), std::move(reading.cause)});
  }
}

/// The paths of hosts that are yet to be read. A tree's ends in a slash.
using HostPaths = std::vector<std::string>;

/// Every file and tree below a directory that is not hidden: `clush --outdir` gives its files no extension.
void addHostsIn(const std::string& directory, HostPaths& paths) {
  namespace fs = std::filesystem;
  const auto first = static_cast<std::ptrdiff_t>(paths.size());
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(directory, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    std::error_code dangling;
    if (baseName(entry->path().native()).starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(dangling) || dangling) {
      paths.push_back(entry->path().native());
    } else if (OpenedNode::namesMachine(entry->path().native())) {
      paths.push_back(entry->path().native() + '/');
      entry.disable_recursion_pending();
    }
  }
  if (failure) throw Error("{}: cannot search: {}", directory, failure.message());
  if (paths.begin() + first == paths.end()) throw Error("{}: the directory holds no file", directory);
  std::sort(paths.begin() + first, paths.end());
}

Catalogue::Filed fileMachine(Catalogue& catalogue, const std::string& operand) {
  Remarks saidByDifferences;
  return catalogue.file(OpenedNode::open(operand, saidByDifferences).inventory(saidByDifferences));
}

void readFiles(Fleet& fleet, const HostPaths& paths, const std::function<void(std::size_t)>& progress) {
  auto names = hostNamesFor(paths);
  const auto read = [&](std::size_t index) {
    Reading reading{std::move(names[index])};
    try {
      const auto& path = paths[index];
      auto filed = path.ends_with('/') ? fileMachine(fleet.catalogue, path)
                                       : fleet.catalogue.file(path, InputFile(path).readAll(kMostNodeBytes));
      reading.variant = filed.variant;
      // The shell's <(...) gives a path that is no name, and so do . and /.
      const bool isNoName = (path.starts_with("/dev/") && contains(path, "/fd/")) ||
                            reading.name.find_first_not_of('.') == std::string::npos;
      if (isNoName && !filed.systemName.empty()) reading.name = std::move(filed.systemName);
    } catch (const Error& error) {
      reading.cause = error.what();
    }
    return reading;
  };
  mapInOrder(paths.size(), read, [&](Reading reading) {
    addReading(fleet, std::move(reading));
    progress(fleet.hosts.size() + fleet.unreadable.size());
  });
}

Reading readSent(Catalogue& catalogue, HostText sent, std::size_t position) {
  const bool isNamed = !sent.label.empty() && !sent.isTask();
  Reading reading{isNamed ? sent.label : nameInRemains(sent.text), std::nullopt, std::move(sent.failure)};
  if (reading.name.empty())
    reading.name = sent.isTask() ? "task" + sent.label : fmt::format("stdin{}", position);
  if (!reading.cause.empty()) return reading;
  try {
    auto filed = catalogue.file(reading.name, std::move(sent.text));
    reading.variant = filed.variant;
    if (!isNamed && !filed.systemName.empty()) reading.name = std::move(filed.systemName);
  } catch (const Error& error) {
    reading.cause = error.what();
  }
  return reading;
}

void readStream(Fleet& fleet, const std::function<void(std::size_t)>& progress) {
  std::vector<Reading> readings;
  std::vector<HostText> complete;
  const auto fileComplete = [&] {
    const auto first = readings.size();
    readings.resize(first + complete.size());
    parallelFor(complete.size(), [&](std::size_t i) {
      readings[first + i] = readSent(fleet.catalogue, std::move(complete[i]), first + i + 1);
    });
    complete.clear();
  };
  StreamSplitter splitter([&](HostText sent) {
    constexpr std::size_t kBatch = 128;
    complete.push_back(std::move(sent));
    progress(fleet.hosts.size() + fleet.unreadable.size() + readings.size() + complete.size());
    if (complete.size() == kBatch) fileComplete();
  });
  InputFile input("-");
  std::string buffer(kMebibyte / 4, '\0');
  std::string start(buffer.data(), input.read(buffer.data(), buffer.size()));
  if (startsWithUtf16Mark(start)) {
    // No engine writes UTF-16, so this is one saved file.
    complete.push_back({"", start + input.readAll(kMostNodeBytes)});
  } else {
    splitter.feed(start);
    while (const auto got = input.read(buffer.data(), buffer.size())) splitter.feed({buffer.data(), got});
    splitter.finish();
  }
  fileComplete();
  if (readings.empty()) readings.push_back({"stdin", std::nullopt, "<stdin>: it holds no node"});
  // Hosts answer in any order, and the same answers must give the same report.
  std::stable_sort(readings.begin(), readings.end(),
                   [](const auto& a, const auto& b) { return naturalLess(a.name, b.name); });
  for (auto& reading : readings) addReading(fleet, std::move(reading));
}

/// Two documents may give the same name; the later becomes `name~2`.
void numberRepeatedNames(Fleet& fleet) {
  std::unordered_map<std::string, int> uses;
  for (auto& host : fleet.hosts) {
    if (const int use = ++uses[host.name]; use > 1) host.name += fmt::format("~{}", use);
  }
}

}  // namespace

void readFleet(Fleet& fleet, const std::vector<std::string>& operands,
               const std::function<void(std::size_t)>& progress) {
  std::vector<std::string> paths;
  for (const auto& operand : operands) {
    std::error_code ignored;
    if (operand == "-") {
      readFiles(fleet, std::exchange(paths, {}), progress);
      readStream(fleet, progress);
    } else if (operand == OpenedNode::kLive) {
      // On this thread and before any other starts, since the vendors' libraries are asked in a forked child.
      readFiles(fleet, std::exchange(paths, {}), progress);
      const auto filed = fileMachine(fleet.catalogue, operand);
      fleet.hosts.push_back({filed.systemName.empty() ? operand : filed.systemName, filed.variant});
    } else if (!std::filesystem::is_directory(operand, ignored)) {
      paths.push_back(operand);
    } else if (OpenedNode::namesMachine(operand)) {
      paths.push_back(operand + '/');
    } else {
      addHostsIn(operand, paths);
    }
  }
  readFiles(fleet, paths, progress);
  numberRepeatedNames(fleet);
}

std::vector<std::string> hostNamesFor(const std::vector<std::string>& paths) {
  std::vector<std::string_view> stems(paths.begin(), paths.end());
  std::vector<std::string_view> tails;
  tails.reserve(stems.size());
  for (auto& stem : stems) {
    while (stem.ends_with('/')) stem.remove_suffix(1);
    for (const std::string_view ending : {".xml", ".json"}) {
      if (stem.ends_with(ending) && baseName(stem).size() > ending.size()) stem.remove_suffix(ending.size());
    }
    tails.push_back(baseName(stem));
  }
  std::vector<std::size_t> unsettled(paths.size());
  std::iota(unsettled.begin(), unsettled.end(), 0);
  while (!unsettled.empty()) {
    std::unordered_map<std::string_view, int> uses;
    for (const auto index : unsettled) ++uses[tails[index]];
    std::erase_if(unsettled, [&](auto index) {
      return uses[tails[index]] == 1 || tails[index].size() == stems[index].size();
    });
    for (const auto index : unsettled) {
      const auto above = stems[index].substr(0, stems[index].size() - tails[index].size() - 1);
      tails[index] = stems[index].substr(above.size() - baseName(above).size());
    }
  }
  return {tails.begin(), tails.end()};
}

}  // namespace topo
