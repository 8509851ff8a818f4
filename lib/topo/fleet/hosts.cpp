#include "topo/fleet/hosts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "topo/base/directory.hpp"
#include "topo/base/other_tools.hpp"
#include "topo/base/packing.hpp"
#include "topo/base/parallel.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/host_names.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/fleet/line_label.hpp"
#include "topo/fleet/stream.hpp"

namespace topo {
namespace {

constexpr std::size_t kHeadBytes = kMebibyte / 4;

/// A host that was read, or why it was not.
struct Reading {
  std::string name;
  std::optional<HostVisitor::Taken> taken{};
  std::string cause{};
  bool isWithoutText = false;
  bool isOfNoHost = false;
  std::unique_ptr<NodeText> stream{};  ///< if the file turned out to hold many
};

bool isBeforeByName(const Reading& a, const Reading& b) {
  return naturalLess(a.name, b.name);
}

/// The name in a document that may be too damaged to parse, if its first tag is whole.
std::string nameInRemains(std::string_view text) {
  const auto root = text.substr(std::min(text.find("<system"), text.size()));
  const auto pieces = split(root.substr(0, root.find('>')), "\"");
  const auto key = std::ranges::find_if(pieces, [](auto piece) { return piece.ends_with(" name="); });
  return pieces.end() - key > 1 && contains(root, ">") ? std::string(key[1]) : "";
}

/// The paths of hosts that are yet to be read. A tree's ends in a slash.
using HostPaths = PathList;

/// Every file and tree below a directory that is not hidden: `clush --outdir` gives its files no extension.
void addHostsIn(const std::string& directory, HostPaths& paths) {
  const auto first = paths.size();
  addFilesBelow(directory, {.takesWhole = OpenedNode::namesMachine}, paths);
  if (paths.size() == first) throw Error("{}: the directory holds no file", directory);
}

class HostReader {
 public:
  HostReader(HostList& list, HostVisitor& visitor, const Progression& progress)
      : list_(list), visitor_(visitor), progress_(progress) {}

  void readOperands(const std::vector<std::string>& operands) {
    HostPaths paths;
    for (const auto& operand : operands) {
      std::error_code ignored;
      if (operand == "-") {
        readFiles(std::exchange(paths, {}));
        NodeText input(operand);
        if (!visitor_.takeWholeFile(input)) readStream(input, "stdin");
      } else if (operand == OpenedNode::kLive) {
        // On this thread and before any other starts, since the vendors' libraries are asked in a forked
        // child.
        readFiles(std::exchange(paths, {}));
        auto taken = takeMachine(operand);
        auto name = taken.systemName.empty() ? operand : taken.systemName;
        add({std::move(name), std::move(taken)});
      } else if (!std::filesystem::is_directory(operand, ignored)) {
        paths.add(operand);
      } else if (OpenedNode::namesMachine(operand)) {
        paths.add(operand + '/');
      } else {
        addHostsIn(operand, paths);
      }
    }
    readFiles(paths);
  }

  /// A host that neither a label nor its own document names is called `fallback`, with its turn.
  /// Returns whether any had a label.
  bool readStream(NodeText& input, const std::string& fallback) {
    hasReadStream_ = true;
    bool isLabelled = false;
    std::vector<Reading> readings;
    std::vector<HostText> complete;
    const auto takeComplete = [&] {
      const auto first = readings.size();
      readings.resize(first + complete.size());
      parallelFor(complete.size(), [&](std::size_t i) {
        readings[first + i] = readSent(std::move(complete[i]), fmt::format("{}{}", fallback, first + i + 1));
      });
      complete.clear();
    };
    StreamSplitter splitter(input.file.name(), [&](HostText sent) {
      constexpr std::size_t kBatch = 96;
      isLabelled = isLabelled || !sent.label.empty();
      if (isHostRange(sent.label)) {
        for (auto& host : expandHosts(sent.label)) {
          complete.push_back({std::move(host), sent.text, sent.failure});
          if (complete.size() >= kBatch) takeComplete();
        }
      } else {
        complete.push_back(std::move(sent));
      }
      progress_(list_.hosts.size() + list_.unreadable.size() + readings.size() + complete.size());
      if (complete.size() >= kBatch) takeComplete();
    });
    feedAll(input, splitter);
    takeComplete();
    std::ranges::move(splitter.remarks(), std::back_inserter(list_.remarks));
    if (readings.empty())
      readings.push_back({fallback, std::nullopt, input.file.name() + ": it holds no node"});
    // Hosts answer in any order, and the same answers must give the same report.
    std::stable_sort(readings.begin(), readings.end(), isBeforeByName);
    dropFailuresAfterDocuments(readings);
    for (auto& reading : readings) add(std::move(reading));
    return isLabelled;
  }

  /// Two documents may give the same name; the later becomes `name~2`.
  void numberRepeatedNames() {
    auto& hosts = list_.hosts;
    std::vector<std::uint32_t> byName(hosts.size());
    std::iota(byName.begin(), byName.end(), 0);
    std::ranges::stable_sort(byName, {}, [&](auto index) -> const std::string& { return hosts[index].name; });
    std::vector<std::string> repeated;
    for (std::size_t first = 0, next = 1; next < byName.size(); ++next) {
      auto& name = hosts[byName[next]].name;
      if (name != hosts[byName[first]].name) first = next;
      if (next == first + 1) repeated.push_back(name);
      if (next > first) name += fmt::format("~{}", next - first + 1);
    }
    if (!repeated.empty() && hasReadStream_)
      list_.remarks.push_back(
          fmt::format("several hosts are called {}; the later ones are numbered", listed(repeated)));
  }

 private:
  void add(Reading reading) {
    if (auto& taken = reading.taken) {
      (taken->isNode ? list_.hosts : list_.others)
          .push_back({std::move(reading.name), taken->ticket, taken->domain, std::move(taken->ports)});
    } else if (!reading.isOfNoHost) {
      list_.unreadable.push_back({std::move(reading.name), std::move(reading.cause)});
    }
  }

  /// An engine may report a status for a host that has sent all of its document. `readings` are in the order
  /// of their names.
  void dropFailuresAfterDocuments(std::vector<Reading>& readings) {
    std::set<std::string> answered;
    for (const auto& reading : readings) {
      if (!reading.isWithoutText) continue;
      const auto [first, end] = std::equal_range(readings.begin(), readings.end(), reading, isBeforeByName);
      if (std::all_of(first, end, [](const Reading& namesake) { return namesake.isWithoutText; })) continue;
      list_.remarks.push_back(fmt::format("{} sent its document, and then: {}", reading.name, reading.cause));
      answered.insert(reading.name);
    }
    std::erase_if(readings, [&](const Reading& reading) {
      return reading.isWithoutText && answered.contains(reading.name);
    });
  }

  HostVisitor::Taken takeMachine(const std::string& operand) {
    Remarks ignored;
    return visitor_.take(OpenedNode::open(operand, ignored));
  }

  Reading readFile(const std::string& path, std::string name) {
    Reading reading{std::move(name)};
    std::unique_ptr<NodeText> input;
    try {
      if (!path.ends_with('/')) input = std::make_unique<NodeText>(path);
    } catch (const Error& error) {
      reading.cause = error.what();
      return reading;
    }
    reading.isOfNoHost = input && visitor_.takeWholeFile(*input);
    if (reading.isOfNoHost) return reading;
    try {
      if (input && input->findIfStream()) {
        reading.stream = std::move(input);
        return reading;
      }
      auto& taken = reading.taken.emplace(input ? visitor_.takeDocument(path, std::move(input->text))
                                                : takeMachine(path));
      // The shell's <(...) gives a path that is no name, and so do . and /.
      const bool isNoName = (path.starts_with("/dev/") && contains(path, "/fd/")) ||
                            reading.name.find_first_not_of('.') == std::string::npos;
      if (isNoName && !taken.systemName.empty()) reading.name = std::move(taken.systemName);
    } catch (const Error& error) {
      reading.cause = error.what();
    }
    return reading;
  }

  void readSavedStream(Reading reading) {
    const auto hosts = list_.hosts.size();
    const auto others = list_.others.size();
    const auto unreadable = list_.unreadable.size();
    try {
      if (readStream(*reading.stream, reading.name + '.')) return;
    } catch (const Error& error) {
      list_.unreadable.push_back({reading.name, error.what()});
    }
    // One host's file with a banner in it is still named by the file.
    if (list_.hosts.size() + list_.others.size() + list_.unreadable.size() != hosts + others + unreadable + 1)
      return;
    if (list_.hosts.size() > hosts) list_.hosts.back().name = reading.name;
    if (list_.others.size() > others) list_.others.back().name = reading.name;
    if (list_.unreadable.size() > unreadable) list_.unreadable.back().name = reading.name;
  }

  void readFiles(const HostPaths& paths) {
    auto names = hostNamesFor(paths);
    if (list_.hosts.empty()) list_.hosts.reserve(paths.size());
    mapInOrder(
        paths.size(),
        [&](std::size_t index) { return readFile(std::string(paths[index]), std::move(names[index])); },
        [&](Reading reading) {
          reading.stream ? readSavedStream(std::move(reading)) : add(std::move(reading));
          progress_(list_.hosts.size() + list_.unreadable.size());
        });
  }

  static void feedAll(NodeText& input, StreamSplitter& splitter) {
    splitter.feed(input.text);
    input.text.resize(kHeadBytes);
    while (const auto got = input.file.read(input.text.data(), input.text.size()))
      splitter.feed({input.text.data(), got});
    splitter.finish();
  }

  Reading readSent(HostText sent, const std::string& fallback) {
    const bool isNamed = isHostName(sent.label);
    Reading reading{.name = isNamed ? sent.label : nameInRemains(sent.text),
                    .cause = std::move(sent.failure),
                    .isWithoutText = sent.text.empty()};
    if (reading.name.empty()) reading.name = sent.label.empty() ? fallback : nameOfTask(sent.label);
    if (!reading.cause.empty()) return reading;
    try {
      auto& taken = reading.taken.emplace(visitor_.takeDocument(reading.name, std::move(sent.text)));
      if (!isNamed && !taken.systemName.empty()) reading.name = std::move(taken.systemName);
    } catch (const Error& error) {
      reading.cause = error.what();
    }
    return reading;
  }

  /// `task3`, `task1-0`, or the name of a pod.
  static std::string nameOfTask(std::string_view label) {
    const auto words = split(label, "[]/, :|");
    if (words.size() > 1 && words[0] == "pod") return std::string(words[1]);
    return fmt::format("{}{}", !words.empty() && isDigit(words[0][0]) ? "task" : "", fmt::join(words, "-"));
  }

  HostList& list_;
  HostVisitor& visitor_;
  const Progression& progress_;
  bool hasReadStream_ = false;
};

}  // namespace

HostVisitor::Taken HostVisitor::takeDocument(const std::string& name, std::string text) {
  Remarks ignored;
  return take(OpenedNode::parse(name, std::move(text), ignored));
}

NodeText::NodeText(const std::string& path) : file(path), text(file.readUpTo(kHeadBytes)) {
  refusePacked(file.name(), text);
  refuseOtherToolsOutput(file.name(), text);
}

bool NodeText::isWhole() const {
  return text.size() < kHeadBytes;
}

bool NodeText::findIfStream() {
  if (isStream(text)) return true;
  if (isWhole()) return false;
  text += file.readUpTo(kMostNodeBytes + 1 - kHeadBytes);
  if (isStream(text)) return true;
  if (text.size() > kMostNodeBytes)
    throw Error("{}: larger than the limit of {} MiB", file.name(), kMostNodeBytes / kMebibyte);
  return false;
}

void readHosts(HostList& list, const std::vector<std::string>& operands, HostVisitor& visitor,
               const Progression& progress) {
  HostReader reader(list, visitor, progress);
  reader.readOperands(operands);
  reader.numberRepeatedNames();
}

NodeOrFleet::NodeOrFleet(std::string operand, Remarks& remarks, std::chrono::milliseconds probeTimeout)
    : operand_(std::move(operand)) {
  std::error_code ignored;
  if (OpenedNode::namesMachine(operand_)) {
    node_ = OpenedNode::open(operand_, remarks, probeTimeout);
  } else if (!std::filesystem::is_directory(operand_, ignored)) {
    stream_ = std::make_unique<NodeText>(operand_);
    if (!stream_->findIfStream())
      node_ = OpenedNode::parse(stream_->file.name(), std::move(stream_->text), remarks);
  }
}

HostList NodeOrFleet::readHosts(HostVisitor& visitor) {
  HostList list;
  const Progression unseen = [](std::size_t /*count*/) {};
  HostReader reader(list, visitor, unseen);
  if (stream_) {
    PathList path;
    path.add(operand_);
    reader.readStream(*stream_, operand_ == "-" ? "stdin" : hostNamesFor(path).front() + '.');
  } else {
    reader.readOperands({operand_});
  }
  reader.numberRepeatedNames();
  return list;
}

}  // namespace topo
