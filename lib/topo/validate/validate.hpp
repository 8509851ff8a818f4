#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/loader/given_settings.hpp"
#include "topo/loader/graphs.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/validate/input.hpp"
#include "topo/validate/report.hpp"

namespace topo {

/// What is asked of a file. By default: what happens with it as NCCL_TOPO_FILE?
struct ValidationOptions {
  std::vector<ReleaseChoice> releases{ReleaseChoice()};  ///< each gets a report
  bool complete = false;                                 ///< the file alone, without detection
  const Inventory* against = nullptr;  ///< the machine to merge with, listed with its virtual devices
  std::set<Rule> ignored{};
  GivenSettings settings{};
};

/// A report for each release. Unless `kind` says how the file is used, a graph file is recognised and checked
/// as one.
std::vector<FileReport> validateInput(const Input& input, const ValidationOptions& options,
                                      std::optional<FileKind> kind = std::nullopt);

struct LoadedGraphs {
  ParsedFile file;
  std::vector<Graph> graphs;
  FileReport report;
};

/// Imports a graph file as `release` does, and checks it, against a topology if there is one. `mayRunAny`
/// says that nothing tells which release jobs run.
LoadedGraphs loadGraphs(const Input& input, const Release& release, const Outline* topology,
                        const std::set<Rule>& ignored, bool mayRunAny = false);

}  // namespace topo
