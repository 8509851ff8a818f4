#include "topo/bind/launcher.hpp"

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// This host's entry in a list of tasks such as `8(x2),4`.
std::optional<std::size_t> slurmTasksHere(const Environment& environment) {
  auto node = parseInteger<std::size_t>(environment("SLURM_NODEID").value_or(""));
  const auto list = environment("SLURM_STEP_TASKS_PER_NODE").value_or("");
  for (const auto entry : node ? split(list, ",") : std::vector<std::string_view>()) {
    const auto parts = split(entry, "(x)");
    const auto repeats = parts.size() > 1 ? parseInteger<std::size_t>(parts[1]).value_or(1) : 1;
    if (*node < repeats) return parts.empty() ? std::nullopt : parseInteger<std::size_t>(parts[0]);
    *node -= repeats;
  }
  return std::nullopt;
}

bool hasSlurmBoundTasksApart(const Environment& environment) {
  const auto list = environment("SLURM_CPU_BIND_LIST").value_or("");
  const auto masks = split(list, ",");
  return std::set(masks.begin(), masks.end()).size() > 1;
}

}  // namespace

LocalRank findLocalRank(const Environment& environment) {
  struct Launcher {
    const char* rank;
    const char* count;
  };
  // One of Slurm's tasks may start torchrun, which then starts the ranks. Under mpirun, Slurm has started
  // only a daemon.
  constexpr auto kLaunchers =
      std::to_array<Launcher>({{"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
                               {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                               {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
                               {"SLURM_LOCALID", nullptr},
                               {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"}});
  for (const auto& launcher : kLaunchers) {
    const auto value = environment(launcher.rank);
    if (!value) continue;
    const auto number = parseInteger<std::uint16_t>(*value);
    if (!number) throw Error("{} is \"{}\", which is not a rank", launcher.rank, *value);
    if (launcher.count == nullptr)
      return {*number, slurmTasksHere(environment), hasSlurmBoundTasksApart(environment)};
    const bool isBoundByMpi = std::string_view(launcher.rank).starts_with("OMPI") &&
                              environment("OMPI_MCA_orte_bound_at_launch") == "1";
    return {*number, parseInteger<std::uint16_t>(environment(launcher.count).value_or("")), isBoundByMpi};
  }
  throw Error(
      "no launcher has set a local rank; start this with srun, mpirun or torchrun, or set LOCAL_RANK");
}

}  // namespace topo
