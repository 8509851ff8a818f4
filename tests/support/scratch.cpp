#include "support/scratch.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"

namespace topo::test {

namespace fs = std::filesystem;

Scratch::Scratch() : root_(fs::temp_directory_path() / "topo-test-XXXXXX"), temporary_(true) {
  if (mkdtemp(root_.data()) == nullptr) throw Error("cannot make {}", root_);
}

Scratch::Scratch(std::string keptPath) : root_(std::move(keptPath)), temporary_(false) {}

Scratch::~Scratch() {
  std::error_code ignored;
  if (temporary_) fs::remove_all(root_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return joinPath(root_, name);
}

std::string Scratch::write(std::string_view name, std::string_view contents) const {
  makeDirectory(parentPath(name));
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

void Scratch::link(std::string_view name, std::string_view target) const {
  makeDirectory(parentPath(name));
  fs::remove(path(name));
  fs::create_symlink(target, path(name));
}

void Scratch::makeDirectory(std::string_view name) const {
  fs::create_directories(path(name));
}

void Scratch::remove(std::string_view name) const {
  if (fs::remove_all(path(name)) == 0) throw Error("there is no {} to remove", name);
}

std::string Scratch::read(std::string_view name) const {
  return InputFile(path(name)).readAll(64 * kMebibyte);
}

}  // namespace topo::test
