#include "topo/base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <tuple>

#include "topo/base/encoding.hpp"
#include "topo/base/error.hpp"
#include "topo/base/other_tools.hpp"
#include "topo/base/packing.hpp"

namespace topo {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

InputFile::InputFile(const std::string& path, Content content)
    : name_(inputName(path)),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) throw BadValue(path, "{}: cannot read: {}", name_, lastSystemError());
  if (content == Content::Text) startText();
}

void InputFile::startText() {
  constexpr std::size_t kMostUtf16Bytes = 256 * kMebibyte;
  auto bytes = readUpTo(2);
  if (encodingOf(bytes) == Encoding::Utf16) {
    bytes += readAll(kMostUtf16Bytes);
    if (!convertUtf16(bytes))
      throw Error("{}: it starts as UTF-16, but is not; it may have been cut short", name_);
  }
  ahead_ = std::move(bytes);
}

std::size_t InputFile::read(char* into, std::size_t size) {
  const auto copied = ahead_.copy(into, size, aheadTaken_);
  aheadTaken_ += copied;
  return copied > 0 ? copied : readBytes(into, size);
}

std::size_t InputFile::readBytes(char* into, std::size_t size) {
  while (true) {
    const auto got = ::read(file_.get(), into, size);
    if (got >= 0) return static_cast<std::size_t>(got);
    if (errno != EINTR) throw Error("{}: cannot read: {}", name_, lastSystemError());
  }
}

std::string InputFile::readUpTo(std::size_t most) {
  struct stat status {};
  // A pipe has no size, and a file may grow, so this is only where to start.
  const auto expected = fstat(file_.get(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
  std::string bytes(std::min(std::max<std::size_t>(expected, 4096) + 1, most), '\0');
  std::size_t size = 0;
  while (const auto got = size < most ? read(bytes.data() + size, bytes.size() - size) : 0) {
    size += got;
    if (size == bytes.size()) bytes.resize(std::min(size * 2, most));
  }
  bytes.resize(size);
  return bytes;
}

std::string InputFile::readAll(std::size_t limit) {
  auto bytes = readUpTo(limit + 1);
  refusePacked(name_, bytes);
  refuseOtherToolsOutput(name_, bytes);
  if (bytes.size() > limit) throw Error("{}: larger than the limit of {} MiB", name_, limit / kMebibyte);
  return bytes;
}

std::string joinPath(std::string_view directory, std::string_view name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  return std::move(path.append(directory).append(1, '/').append(name));
}

std::string_view baseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view withoutHostEnding(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  for (const std::string_view ending : {".xml", ".json", ".json0", ".lldp"}) {
    if (path.ends_with(ending) && baseName(path).size() > ending.size()) path.remove_suffix(ending.size());
  }
  return path;
}

std::string_view parentPath(std::string_view path) {
  const auto slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string inputName(const std::string& path) {
  return path == "-" ? "<stdin>" : path;
}

std::string lastSystemError() {
  return std::generic_category().message(errno);
}

}  // namespace topo
