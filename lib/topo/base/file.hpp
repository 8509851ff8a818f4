#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace topo {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

/// Owns a file descriptor; negative means none.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// A file that the user named, or standard input for `-`. Every failure is an Error that names it.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  const std::string& name() const { return name_; }
  /// Reads up to `size` bytes; 0 means the end.
  std::size_t read(char* into, std::size_t size);
  /// What is left, but no more than `most` bytes.
  std::string readUpTo(std::size_t most);
  /// All that is left. More than `limit` bytes is an Error, and so is an archive.
  std::string readAll(std::size_t limit);

 private:
  std::string name_;
  Descriptor file_;
};

std::string joinPath(std::string_view directory, std::string_view name);
std::string_view baseName(std::string_view path);
std::string_view parentPath(std::string_view path);

/// How messages name an input: its path, or `<stdin>`.
std::string inputName(const std::string& path);

/// The system's words for the current `errno`.
std::string lastSystemError();

}  // namespace topo
