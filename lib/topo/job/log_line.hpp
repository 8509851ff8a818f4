#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace topo {

inline constexpr std::string_view kFatalMark = "[FATAL ERROR]:";

/// One message of the library, wherever in a line of output it stands.
struct LogLine {
  enum class Level : std::uint8_t { Info, Attention, Warning, Fatal };

  std::string_view host;  ///< empty if a warning has lost it
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  Level level = Level::Info;
  std::string_view message;  ///< after `NCCL INFO `
  std::string_view text;     ///< from the host's name on
  bool startsLine = false;
  bool isWhole =
      true;  ///< it ran to the end of its line, and not into another message or the end of the file
};

/// Takes the first message off a line that has no colour and no line ending; nothing if it has none.
std::optional<LogLine> takeMessage(std::string_view& line);

/// `2.21.5` of the library's announcement of its release, which may lack the prefix of other messages.
struct Announcement {
  bool isRccl;
  std::string_view version;
};
std::optional<Announcement> findAnnouncement(std::string_view text);

/// The word that follows `key`, which must include any space before the word; empty if there is none.
std::string_view wordAfter(std::string_view text, std::string_view key);

}  // namespace topo
