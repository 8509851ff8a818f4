#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// Writes all of `bytes` or throws; `name` is for the message.
void writeAll(int descriptor, std::string_view bytes, std::string_view name);

/// Replaces a regular file in one step, keeping its mode, its group and any link to it. A file that has hard
/// links, or a group that this user cannot give, is overwritten where it is. Devices, pipes and names of open
/// descriptors, such as /dev/stdout, are written to. With `expected`, a file that no longer holds those bytes
/// is left alone, and that is an Error.
///
/// Signals wait until it is done, which takes a process with no other thread.
void writeFile(const std::string& path, std::string_view bytes,
               std::optional<std::string_view> expected = std::nullopt);

/// Whether it is /dev/stdout, /dev/fd/3 or the like.
bool namesOpenDescriptor(const std::string& path);

}  // namespace topo
