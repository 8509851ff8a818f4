#pragma once

#include <cstddef>
#include <cstdint>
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
  enum class Content : std::uint8_t {
    Text,   ///< UTF-16 is converted
    Bytes,  ///< as a library would get them
  };

  explicit InputFile(const std::string& path, Content content = Content::Text);

  const std::string& name() const { return name_; }
  /// Reads up to `size` bytes; 0 means the end.
  std::size_t read(char* into, std::size_t size);
  /// What is left, but no more than `most` bytes.
  std::string readUpTo(std::size_t most);
  /// All that is left. More than `limit` bytes is an Error, and so is an archive.
  std::string readAll(std::size_t limit);

 private:
  std::size_t readBytes(char* into, std::size_t size);
  void startText();

  std::string name_;
  Descriptor file_;
  std::string ahead_;  ///< what has been read to tell the encoding, as text
  std::size_t aheadTaken_ = 0;
};

std::string joinPath(std::string_view directory, std::string_view name);
std::string_view baseName(std::string_view path);
std::string_view parentPath(std::string_view path);
/// Without closing slashes, and without an ending such as `.xml` that a host's file may have.
std::string_view withoutHostEnding(std::string_view path);

/// How messages name an input: its path, or `<stdin>`.
std::string inputName(const std::string& path);

/// The system's words for the current `errno`.
std::string lastSystemError();

}  // namespace topo
