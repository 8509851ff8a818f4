#include "topo/bind/launcher.hpp"

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/own_process.hpp"

namespace topo {
namespace {

constexpr const char* kOpenMpiRank = "OMPI_COMM_WORLD_LOCAL_RANK";
constexpr const char* kSlurmRank = "SLURM_LOCALID";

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
  // A launcher hands on the variables of the one that started it, so the innermost comes first: any may start
  // torchrun, and Slurm may start any.
  constexpr auto kLaunchers = std::to_array<Launcher>({{"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
                                                       {kOpenMpiRank, "OMPI_COMM_WORLD_LOCAL_SIZE"},
                                                       {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
                                                       {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
                                                       {"FLUX_TASK_LOCAL_ID", nullptr},
                                                       {kSlurmRank, nullptr}});
  for (const auto& launcher : kLaunchers) {
    const auto value = environment(launcher.rank);
    if (!value) continue;
    const auto number = parseInteger<std::uint16_t>(*value);
    if (!number) throw Error("{} is \"{}\", which is not a rank", launcher.rank, *value);
    if (launcher.rank == kSlurmRank)
      return {*number, slurmTasksHere(environment), hasSlurmBoundTasksApart(environment)};
    LocalRank rank{*number};
    if (launcher.count != nullptr)
      rank.count = parseInteger<std::uint16_t>(environment(launcher.count).value_or(""));
    // From its fifth release, Open MPI does not say that it has bound a rank.
    if (launcher.rank == kOpenMpiRank)
      rank.isBoundAlready =
          environment("OMPI_MCA_orte_bound_at_launch") == "1" || hasFewerCpusThanLauncher(kOpenMpiRank);
    return rank;
  }
  throw Error(
      "no launcher has set a local rank; start this with srun, mpirun, flux run or torchrun, or set "
      "LOCAL_RANK");
}

}  // namespace topo
