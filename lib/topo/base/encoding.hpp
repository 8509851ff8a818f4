#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace topo {

// The one place where bytes become text. Text is UTF-8; PowerShell's `>` writes UTF-16, with a byte-order
// mark.

enum class Encoding : std::uint8_t { Utf8, Utf16 };

/// Told from the first two bytes.
Encoding encodingOf(std::string_view bytes);

/// Converts UTF-16 in place, and returns whether it did. Bytes that are not sound UTF-16 stay as they are.
bool convertUtf16(std::string& bytes);

}  // namespace topo
