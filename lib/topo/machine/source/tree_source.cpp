#include "topo/machine/source/tree_source.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/source/library_version.hpp"
#include "topo/machine/source/routes.hpp"
#include "topo/machine/sysfs/acs.hpp"

namespace topo {
namespace {

constexpr int kMostLinksInPath = 40;
constexpr std::size_t kMostFileBytes = 4 * kMebibyte;
constexpr std::size_t kMostSymbolBytes = 64 * kMebibyte;

constexpr int kFileFlags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

const char* belowRoot(const std::string& realPath) {
  return realPath.empty() ? "." : realPath.c_str() + 1;
}

bool listsSymbol(std::string_view symbols, std::string_view name) {
  for (auto at = symbols.find(name); at != std::string_view::npos; at = symbols.find(name, at + 1)) {
    const auto end = at + name.size();
    if (at > 0 && isSpace(symbols[at - 1]) && (end == symbols.size() || isSpace(symbols[end]))) return true;
  }
  return false;
}

/// Vital product data is a list of resources, each a tag and two bytes of length. The read-only one is a list
/// of fields, each two letters and one byte of length.
Answer serialNumberIn(std::string_view data) {
  constexpr std::size_t kHead = 3;
  const auto byteAt = [&](std::size_t at) {
    return static_cast<std::size_t>(static_cast<unsigned char>(data[at]));
  };
  while (data.size() >= kHead && byteAt(0) > 0x80 && byteAt(0) != 0x90)
    data.remove_prefix(std::min(data.size(), kHead + byteAt(1) + 256 * byteAt(2)));
  if (data.size() < kHead || byteAt(0) != 0x90) return std::nullopt;
  data = data.substr(kHead, byteAt(1) + 256 * byteAt(2));
  while (data.size() >= kHead && !data.starts_with("SN"))
    data.remove_prefix(std::min(data.size(), kHead + byteAt(2)));
  if (data.size() < kHead) return std::nullopt;
  const auto value = data.substr(kHead, byteAt(2));
  return Answer(trimmed(value.substr(0, value.find('\0'))));
}

}  // namespace

TreeSource::TreeSource(std::string root)
    : rootName_(std::move(root)), root_(::open(rootName_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
  if (!root_) throw Error("{}: cannot read: {}", rootName_, lastSystemError());
  auto& top = entries_.emplace_back();
  top.parent = lastResolved_ = &top;
  while (rootName_.ends_with('/')) rootName_.pop_back();
}

Answer TreeSource::ask(Topic topic, const std::string& subject) {
  failure_ = 0;
  auto found = answer(topic, subject);
  if (!found && failure_ != 0) failures_[subject] = failure_;
  return found;
}

void TreeSource::noteFailure() {
  // Drivers answer with the later ones for a value that does not apply, such as the speed of a link that is
  // down.
  constexpr std::array kAbsences{ENOENT, ENOTDIR, ENAMETOOLONG, ELOOP, EINVAL, EOPNOTSUPP, ENODATA, ENODEV};
  if (std::ranges::count(kAbsences, errno) == 0) failure_ = errno;
}

int TreeSource::open(const std::string& realPath, int flags) {
  const int file = openat(root_.get(), belowRoot(realPath), flags);
  if (file < 0) noteFailure();
  return file;
}

Answer TreeSource::nameOfUser(const std::string& id) {
  const auto accounts = read("/etc/passwd", kMostFileBytes).value_or("");
  for (const auto line : split(accounts, "\n")) {
    const auto afterPassword = line.find(':', line.find(':') + 1);
    if (afterPassword != std::string_view::npos && line.substr(afterPassword + 1).starts_with(id + ':'))
      return Answer(line.substr(0, line.find(':')));
  }
  return std::nullopt;
}

Answer TreeSource::answer(Topic topic, const std::string& subject) {
  switch (topic) {
    case Topic::File: return read(subject, kMostFileBytes);
    case Topic::Directory: return list(subject);
    case Topic::RealPath: {
      const auto* entry = resolve(subject);
      return entry != nullptr ? Answer(entry->path) : std::nullopt;
    }
    case Topic::LinkTarget: {
      const auto* directory = resolve(parentPath(subject));
      return directory != nullptr ? readLink(joinPath(directory->path, baseName(subject))) : std::nullopt;
    }
    case Topic::Symbol:
      return listsSymbol(read("/proc/kallsyms", kMostSymbolBytes).value_or(""), subject) ? Answer("")
                                                                                         : std::nullopt;
    case Topic::Acs: {
      const auto control = findAcsControl(read(subject + "/config", kMostFileBytes).value_or(""));
      return control ? Answer(fmt::format("{:04x}", *control)) : std::nullopt;
    }
    case Topic::Processor: {
      // The first block describes the first processor, which stands for all.
      const auto info = read("/proc/cpuinfo", kMostFileBytes);
      return info ? Answer(info->substr(0, info->find("\n\n"))) : std::nullopt;
    }
    case Topic::ProductData: {
      const auto data = read(subject + "/vpd", kMostFileBytes).value_or("");
      const auto field = std::string_view(data).substr(std::min(data.find("SMDL="), data.size()));
      return field.empty()
                 ? std::nullopt
                 : Answer(field.substr(0, field.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_=")));
    }
    case Topic::Failure: {
      const auto failure = failures_.find(subject);
      return failure != failures_.end() ? Answer(std::to_string(failure->second)) : std::nullopt;
    }
    case Topic::PrefixLength: {
      const auto address = IpAddress::parse(trimmed(read(subject, kMostFileBytes).value_or("")));
      const auto table =
          address ? read(address->isIpv4() ? "/proc/net/route" : "/proc/net/if_inet6", kMostSymbolBytes)
                  : std::nullopt;
      const auto length = table ? findPrefixLength(*address, *table) : std::nullopt;
      return length ? Answer(std::to_string(*length)) : std::nullopt;
    }
    case Topic::SerialNumber: return serialNumberIn(read(subject + "/vpd", kMostFileBytes).value_or(""));
    case Topic::User: return nameOfUser(subject);
    case Topic::Library: {
      const Descriptor file(openFile(subject));
      return file ? readLibraryRelease(file.get()) : std::nullopt;
    }
    case Topic::Access:
    case Topic::Confinement:
    case Topic::Environment:
    case Topic::Vendor: break;
  }
  return std::nullopt;
}

TreeSource::Entry* TreeSource::resolve(std::string_view path) {
  if (path == lastPath_ && lastResolved_ != nullptr) return lastResolved_;
  int linksLeft = kMostLinksInPath;
  // Paths are long, and the next is usually just below or above the last.
  const auto isBelow = [](std::string_view lower, std::string_view upper) {
    return lower.size() > upper.size() && lower.starts_with(upper) && lower[upper.size()] == '/';
  };
  auto* from = lastResolved_ != nullptr ? lastResolved_ : &entries_.front();
  while (from != from->parent && from->path != path && !isBelow(path, from->path)) from = from->parent;
  lastResolved_ = resolve(
      from, path.substr(std::min(path.find_first_not_of('/', from->path.size()), path.size())), linksLeft);
  lastPath_ = path;
  return lastResolved_;
}

TreeSource::Entry* TreeSource::resolve(Entry* from, std::string_view path, int& linksLeft) {
  if (path.starts_with('/')) from = &entries_.front();
  while (from != nullptr && !path.empty()) {
    const auto name = takeUpTo(path, '/');
    if (name == "..") {
      from = from->parent;
    } else if (const auto known = from->children.find(name); known != from->children.end()) {
      from = known->second;
    } else if (!name.empty() && name != ".") {
      auto* const found = lookUp(*from, name, linksLeft);
      if (failure_ == 0) from->children[std::string(name)] = found;
      from = found;
    }
  }
  return from;
}

TreeSource::Entry* TreeSource::lookUp(Entry& directory, std::string_view name, int& linksLeft) {
  const auto path = joinPath(directory.path, name);
  const auto target = readLink(path);
  if (!target) return errno == EINVAL ? &addEntry(directory, name) : nullptr;
  if (--linksLeft < 0) throw Error("{}{}: symbolic links form a loop", rootName_, path);
  return resolve(&directory, *target, linksLeft);
}

Answer TreeSource::readLink(const std::string& realPath) {
  std::array<char, PATH_MAX> target;
  const auto length = readlinkat(root_.get(), belowRoot(realPath), target.data(), target.size());
  if (length < 0) noteFailure();
  return length < 0 ? std::nullopt : Answer(std::in_place, target.data(), static_cast<std::size_t>(length));
}

TreeSource::Entry& TreeSource::addEntry(Entry& directory, std::string_view name) {
  return entries_.emplace_back(Entry{&directory, joinPath(directory.path, name)});
}

int TreeSource::openFile(std::string_view path) {
  // Most paths end in a plain file, for which resolving the directory alone saves a system call.
  const auto* directory = resolve(parentPath(path));
  if (directory == nullptr || baseName(path) == ".." || baseName(path).empty()) return -1;
  const int file = open(joinPath(directory->path, baseName(path)), kFileFlags);
  if (file >= 0 || errno != ELOOP) return file;
  const auto* target = resolve(path);
  return target != nullptr ? open(target->path, kFileFlags) : -1;
}

Answer TreeSource::read(const std::string& path, std::size_t limit) {
  const Descriptor file(openFile(path));
  if (!file) return std::nullopt;
  std::string bytes;
  std::array<char, 16384> buffer;
  while (true) {
    const auto got = pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(bytes.size()));
    if (got < 0 && errno == ESPIPE)
      throw Error("{}{}: a FIFO stands where a file should be", rootName_, path);
    if (got < 0) {
      noteFailure();
      return std::nullopt;
    }
    bytes.append(buffer.data(), static_cast<std::size_t>(got));
    if (bytes.size() > limit)
      throw Error("{}{}: larger than the limit of {} MiB", rootName_, path, limit / kMebibyte);
    // A sysfs attribute arrives whole; procfs hands out a page at a time.
    if (got == 0 || (static_cast<std::size_t>(got) < buffer.size() && path.starts_with("/sys/")))
      return bytes;
  }
}

Answer TreeSource::list(const std::string& path) {
  auto* const found = resolve(path);
  if (found == nullptr) return std::nullopt;
  const Descriptor directory(open(found->path, kFileFlags | O_DIRECTORY));
  if (!directory) return std::nullopt;
  std::vector<std::string> names;
  alignas(dirent64) std::array<char, 16384> buffer;
  for (ssize_t got = 0;
       (got = syscall(SYS_getdents64, directory.get(), buffer.data(), buffer.size())) != 0;) {
    if (got < 0) {
      noteFailure();
      return std::nullopt;
    }
    for (ssize_t at = 0; at < got;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      const std::string_view name = entry->d_name;
      at += entry->d_reclen;
      if (name == "." || name == "..") continue;
      names.emplace_back(name);
      if (entry->d_type == DT_DIR && !found->children.contains(name))
        found->children.emplace(name, &addEntry(*found, name));
    }
  }
  std::sort(names.begin(), names.end());
  return fmt::format("{}", fmt::join(names, "/"));
}

}  // namespace topo
