#include "topo/render/binding_views.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cctype>

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/bind/gres.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

void remarkOnUnknownOrder(const Binder& binder, Remarks& remarks) {
  const auto& gpu = *binder.gpus().front();
  if (gpu.ids.vendor == kAmdVendor && !(gpu.accelerator && gpu.accelerator->runtimeOrder))
    remarks.emplace_back(
        "ROCm's own order of the GPUs is not known here, and is taken to be that of the bus; the node "
        "itself, a snapshot or an inventory shows it");
}

/// A rank takes the runtime's device of its own number, so the ranks' order must be the runtime's.
void remarkOnOrder(const Binder& binder, Remarks& remarks) {
  remarkOnUnknownOrder(binder, remarks);
  for (const auto& [variable, value] : binder.deviceOrder()) {
    if (variable.ends_with("_VISIBLE_DEVICES"))
      remarks.push_back(fmt::format(
          "rank N has this GPU as its device N only with {}={}, which --format env and `topo bind --` set",
          variable, value));
  }
}

std::string bindingAsText(const Binder& binder, const Caveats& /*caveats*/, const Style& style,
                          Remarks& remarks) {
  Table table;
  table.add({{"Rank", Ink::Bold},
             {"GPU", Ink::Bold},
             {"Bus id", Ink::Bold},
             {"NUMA", Ink::Bold},
             {"CPUs", Ink::Bold},
             {"NICs", Ink::Bold}});
  std::size_t number = 0;
  for (const auto& [gpu, share, nics] : binder.ranks(remarks)) {
    table.add(
        {{std::to_string(number++)},
         {std::to_string(*gpu->number)},
         {gpu->address},
         {share.numaNode ? std::to_string(*share.numaNode) : "-", share.isLocal ? Ink::Plain : Ink::Yellow},
         {share.cpus.list(), share.isShared ? Ink::Yellow : Ink::Plain},
         {nics.empty() ? "-" : fmt::format("{}", fmt::join(nics, ","))}});
  }
  remarkOnOrder(binder, remarks);
  return table.str(style);
}

std::string bindingAsJson(const Binder& binder, const Caveats& caveats, const Style& /*style*/,
                          Remarks& remarks) {
  auto ranks = Json::array();
  for (const auto& [gpu, share, nics] : binder.ranks(remarks)) {
    ranks.push_back({{"rank", ranks.size()},
                     {"gpu", gpu->address},
                     {"numa", orNull(share.numaNode)},
                     {"cpus", share.cpus.list()},
                     {"nics", nics},
                     {"gpu_number", orNull(gpu->number)},
                     {"local", share.isLocal},
                     {"shared", share.isShared}});
  }
  remarkOnUnknownOrder(binder, remarks);
  auto order = Json::object();
  for (const auto& [variable, value] : binder.deviceOrder()) order[variable] = value;
  auto diagnostics = Json::array();
  for (const auto& fault : caveats.faults) diagnostics.push_back(jsonOf(fault));
  return jsonText(withVerdict({{"schema", kJsonSchema},
                               {"ranks", std::move(ranks)},
                               {"device_order", std::move(order)},
                               {"diagnostics", std::move(diagnostics)}},
                              {countsOf(caveats.faults), caveats.gaps})) +
         '\n';
}

std::string bindingAsMasks(const Binder& binder, const Caveats& /*caveats*/, const Style& /*style*/,
                           Remarks& remarks) {
  std::vector<std::string> masks;
  for (const auto& rank : binder.ranks(remarks)) {
    auto mask = rank.share.cpus.mask();
    std::erase(mask, ',');
    masks.push_back("0x" + mask.substr(mask.find_first_not_of('0')));
  }
  remarkOnOrder(binder, remarks);
  return fmt::format("--cpu-bind=mask_cpu:{}\n", fmt::join(masks, ","));
}

std::string shellQuoted(std::string_view text) {
  std::string out = "'";
  for (const char c : printable(text)) out += c == '\'' ? R"('\'')" : std::string(1, c);
  return out + '\'';
}

std::string bindingAsVariables(const Binder& binder, const Caveats& /*caveats*/, const Style& /*style*/,
                               Remarks& remarks) {
  remarkOnUnknownOrder(binder, remarks);
  auto assignments = binder.deviceOrder();
  const auto ports = binder.portList();
  if (!ports) {
    remarks.emplace_back("there is no RDMA port for jobs, so NCCL_IB_HCA is left out");
  } else if (binder.isSet(ports->variable)) {
    remarks.push_back(fmt::format("NCCL_IB_HCA is set already, and is kept; the node's ports for jobs are {}",
                                  ports->value));
  } else {
    assignments.insert(assignments.begin(), *ports);
  }
  std::string out;
  for (const auto& [variable, value] : assignments)
    out += fmt::format("export {}={}\n", variable, shellQuoted(value));
  return out;
}

std::string bindingAsGres(const Binder& binder, const Caveats& /*caveats*/, const Style& /*style*/,
                          Remarks& /*remarks*/) {
  const auto gpus = describeForSlurm(binder);
  const auto host = binder.node().name.value_or("");
  const auto name = host.substr(0, host.find('.'));
  const auto isOfName = [](char c) { return isLetterOrDigit(c) || c == '-' || c == '_'; };
  const auto start =
      !name.empty() && std::ranges::all_of(name, isOfName) ? fmt::format("NodeName={} ", name) : "";
  auto out = fmt::format("# slurm.conf needs GresTypes=gpu, and Gres=gpu:{} for this node.\n", gpus.size());
  if (start.empty()) out += "AutoDetect=off\n";
  for (const auto& gpu : gpus) {
    out += fmt::format(
        "{}Name=gpu File={}{} Links={} Flags={}\n", start.empty() ? "" : start + "AutoDetect=off ", gpu.file,
        gpu.cores ? fmt::format(" Cores={}-{}", gpu.cores->first, gpu.cores->second) : "",
        fmt::join(gpu.links, ","), gpu.device->ids.vendor == kAmdVendor ? "amd_gpu_env" : "nvidia_gpu_env");
  }
  return out;
}

}  // namespace

std::span<const BindingView> allBindingViews() {
  static constexpr auto kViews = std::to_array<BindingView>({{"text", bindingAsText},
                                                             {"json", bindingAsJson},
                                                             {"slurm", bindingAsMasks},
                                                             {"env", bindingAsVariables},
                                                             {"gres", bindingAsGres, true}});
  return kViews;
}

}  // namespace topo
