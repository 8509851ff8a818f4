#include "topo/base/file_writer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <csignal>
#include <filesystem>
#include <random>
#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

namespace fs = std::filesystem;

/// O_TMPFILE, which the headers of glibc 2.17 lack.
constexpr int kUnnamedFile = 020000000 | O_DIRECTORY;

[[noreturn]] void failToWrite(std::string_view name) {
  throw Error("{}: cannot write: {}", name, lastSystemError());
}

/// The descriptor of this process that a path such as /dev/fd/1 names.
std::optional<int> descriptorNamedBy(const fs::path& path) {
  std::error_code ignored;
  return fs::equivalent(path.parent_path(), "/proc/self/fd", ignored) ? parseInteger(path.filename().native())
                                                                      : std::nullopt;
}

/// Where the symbolic links at `path` lead, whether or not that exists. The name of a descriptor is not
/// followed.
fs::path linkTarget(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code notALink;
  for (int links = 0; links < kMostLinks; ++links) {
    const auto target = fs::read_symlink(path, notALink);
    if (notALink || descriptorNamedBy(path)) return path;
    path = path.parent_path() / target;
  }
  errno = ELOOP;
  failToWrite(path.string());
}

/// Holds signals back for as long as it lives.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// The new contents of a regular file, beside it until they take its place.
class Draft {
 public:
  /// `old` is null if there is no such file yet.
  Draft(const std::string& name, const fs::path& target, const struct stat* old)
      : name_(name),
        target_(target),
        old_(old),
        path_(fs::absolute(target).parent_path() / fmt::format(".topo.{:08x}.tmp", std::random_device()())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { remove(); }

  void write(std::string_view bytes) {
    // A file without a name vanishes even if the process is killed. NFS has no such files.
    if (const Descriptor unnamed(
            open(path_.parent_path().c_str(), kUnnamedFile | O_WRONLY | O_CLOEXEC, 0666));
        unnamed) {
      fill(unnamed.get(), bytes);
      const auto self = fmt::format("/proc/self/fd/{}", unnamed.get());
      if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
    }
    const Descriptor named(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!named) failToWrite(name_);
    fill(named.get(), bytes);
  }

  /// Whether the old file's links and group survive if this one takes its name.
  bool canStandIn() const {
    struct stat own {};
    return old_ == nullptr ||
           (old_->st_nlink <= 1 && stat(path_.c_str(), &own) == 0 && own.st_gid == old_->st_gid);
  }

  void moveIntoPlace() const {
    if (rename(path_.c_str(), target_.c_str()) != 0) failToWrite(name_);
  }

  void remove() const { unlink(path_.c_str()); }

 private:
  void fill(int file, std::string_view bytes) const {
    if (old_ != nullptr) {
      // Only root can give a file away, but anyone can give it to a group of their own.
      if (fchown(file, old_->st_uid, old_->st_gid) != 0)
        std::ignore = fchown(file, static_cast<uid_t>(-1), old_->st_gid);
      if (fchmod(file, old_->st_mode & 07777U) != 0) failToWrite(name_);
    }
    writeAll(file, bytes, name_);
    if (fsync(file) != 0) failToWrite(name_);
  }

  const std::string& name_;
  const fs::path& target_;
  const struct stat* old_;
  fs::path path_;
};

void overwrite(const std::string& path, std::string_view bytes, bool isRegular) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) failToWrite(path);
  writeAll(file.get(), bytes, path);
  if (isRegular && (ftruncate(file.get(), static_cast<off_t>(bytes.size())) != 0 || fsync(file.get()) != 0))
    failToWrite(path);
}

}  // namespace

void writeAll(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const auto written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) failToWrite(name);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void writeFile(const std::string& path, std::string_view bytes, std::optional<std::string_view> expected) {
  const auto target = linkTarget(path);
  // Opening it anew would write at the start of a file to which the shell appends.
  if (const auto descriptor = descriptorNamedBy(target)) return writeAll(*descriptor, bytes, path);
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return overwrite(path, bytes, false);
  if (exists && access(path.c_str(), W_OK) != 0) failToWrite(path);

  const SignalsHeld held;
  Draft draft(path, target, exists ? &old : nullptr);
  draft.write(bytes);
  if (expected && InputFile(path, InputFile::Content::Bytes).readUpTo(expected->size() + 1) != *expected)
    throw Error("{}: it has changed since it was read, so it is left as it is", path);
  if (draft.canStandIn()) return draft.moveIntoPlace();
  // The draft has shown that there is room.
  draft.remove();
  overwrite(path, bytes, true);
}

bool namesOpenDescriptor(const std::string& path) {
  return descriptorNamedBy(linkTarget(path)).has_value();
}

}  // namespace topo
