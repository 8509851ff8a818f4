#include "topo/machine/installed_library.hpp"

#include <fmt/format.h>

#include <vector>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

std::string rocmRootOf(const Machine& machine) {
  return unlessEmpty(machine.ask(Topic::Environment, "ROCM_PATH")).value_or("/opt/rocm");
}

/// In the order of the dynamic loader, as far as that is usual.
std::vector<std::string> libraryFoldersOf(const Machine& machine, bool isRccl) {
  std::vector<std::string> folders;
  const auto path = machine.ask(Topic::Environment, "LD_LIBRARY_PATH").value_or("");
  for (const auto folder : split(path, ":")) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  folders.push_back(isRccl ? rocmRootOf(machine) + "/lib" : "/usr/local/cuda/lib64");
  folders.insert(folders.end(), {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
                                 "/usr/lib64", "/usr/lib"});
  return folders;
}

/// `libnccl.so.2.27.7`, or `librccl.so.1.0.70203` for ROCm 7.2.3.
std::optional<std::string> releaseInName(std::string_view file, bool isRccl) {
  const auto parts = split(file, ".");
  const auto last = parts.size() == 5 ? parseInteger<unsigned>(parts.back()) : std::nullopt;
  if (!last) return std::nullopt;
  if (isRccl) return fmt::format("rocm-{}.{}.{}", *last / 10000, *last / 100 % 100, *last % 100);
  return fmt::format("nccl-{}.{}.{}", parts[2], parts[3], *last);
}

}  // namespace

std::optional<InstalledLibrary> findInstalledLibrary(const Machine& machine, std::string_view library) {
  const bool isRccl = library == "rccl";
  for (const auto& folder : libraryFoldersOf(machine, isRccl)) {
    const auto path = joinPath(folder, isRccl ? "librccl.so.1" : "libnccl.so.2");
    const auto file = machine.ask(Topic::RealPath, path, Need::None);
    if (!file) continue;
    // People replace the file and keep its name.
    auto release = machine.ask(Topic::Library, path, Need::None);
    if (!release) release = releaseInName(baseName(*file), isRccl);
    if (release) return InstalledLibrary{*release, path};
  }
  if (!isRccl) return std::nullopt;
  const auto path = rocmRootOf(machine) + "/.info/version";
  const auto text = machine.value(path, Need::None).value_or("");
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  return number.empty() ? std::nullopt : std::optional(InstalledLibrary{"rocm-" + number, path});
}

}  // namespace topo
