#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// A kind of archive or compressed file.
struct Packing {
  std::string_view mark;
  std::string_view name;      ///< completes "it is"
  std::string_view unpacker;  ///< a command that prints its contents
  std::size_t offset = 0;     ///< of the mark
};

/// Told from the first bytes of a file.
std::optional<Packing> packingOf(std::string_view start);
/// Throws an Error that names `name` if it is packed.
void refusePacked(const std::string& name, std::string_view start);

}  // namespace topo
