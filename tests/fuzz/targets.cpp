// libFuzzer targets for the parsers written here. TOPO_FUZZ names the one to run.

#include <sys/mman.h>

#include <cstdlib>
#include <map>
#include <set>

#include "topo/anonymize/file.hpp"
#include "topo/anonymize/machine.hpp"
#include "topo/api/planning.hpp"
#include "topo/api/views.hpp"
#include "topo/base/cpu_set.hpp"
#include "topo/base/file_writer.hpp"
#include "topo/base/json.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/wording.hpp"
#include "topo/fleet/catalogue.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/fleet/stream.hpp"
#include "topo/guest/device_map.hpp"
#include "topo/health/health.hpp"
#include "topo/inventory/hwloc_reader.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/job/recorder.hpp"
#include "topo/machine/source/snapshot.hpp"
#include "topo/memory/decomposition.hpp"
#include "topo/network/dump_reader.hpp"
#include "topo/network/lldp.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/job_views.hpp"
#include "topo/render/network_views.hpp"
#include "topo/render/plan_views.hpp"
#include "topo/validate/fix.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

void mustHold(bool property) {
  if (!property) std::abort();
}

/// What topo has written, it must read.
auto mustAccept(const auto& read) {
  try {
    return read();
  } catch (const Error&) {
    std::abort();
  }
}

void fuzzGrammar(const std::string& bytes) {
  const auto input = Input::fromBytes("fuzz", bytes);
  for (const bool complete : {false, true}) {
    const ValidationOptions options{{newestRelease("nccl"), newestRelease("rccl")}, complete};
    for (const auto& report : validateInput(input, options)) renderReportText(report, {});
  }
  StandIns standIns;
  WordMask mask(standIns);
  mustHold(!contains(anonymousFile(bytes + " <!-- secret -->", mask), "secret"));
  mustHold(repairInput(repairInput(input, {}).result, {}).changes.empty());

  Remarks remarks;
  const auto document = parseNodeXml("fuzz", bytes, remarks);
  if (isHwloc(document)) return;
  for (const auto& view : allViews()) {
    if (view.name != "tree")
      view.render({document, releaseOf(document), nullptr, {}, view.name == "matrix"}, remarks);
  }
  const auto node = inventoryOf(document);
  for (const auto& difference : compareHosts(node, inventoryOf(Document()), {}).differences)
    messageOf(difference);
  mustHold(compareHosts(node, node, {}).differences.empty());
}

/// Short lists of a person's: a map of devices, a file of settings, and the selections of GPUs and NICs.
void fuzzLists(const std::string& bytes) {
  for (auto release : newestReleases()) {
    for (const auto& setting : parseSettingsFile("fuzz", bytes, release.settingsFiles))
      applySetting(setting, release);
  }
  const auto attempt = [](const auto& parse) {
    try {
      parse();
    } catch (const Error&) {
      // The next parser still gets its turn.
    }
  };
  attempt([&] { parseDeviceMap("fuzz", bytes); });
  attempt([&] { GpuSelection(bytes).keeps(1, BusId{}); });
  attempt([&] { NicSelection(bytes).keeps({"mlx5_0", 1, BusId{}}); });
}

void fuzzTrace(const std::string& bytes) {
  const Descriptor file(memfd_create("trace", 0));
  writeAll(file.get(), bytes, "trace");
  Remarks remarks;
  decompose(readTrace(fmt::format("/proc/self/fd/{}", file.get()), remarks), Instant::parse("peak"));
}

void fuzzBusId(const std::string& bytes) {
  if (const auto id = BusId::parseTyped(bytes))
    mustHold(BusId::parse(id->str()) == id && isCanonicalBusId(id->str()));
}

void fuzzMask(const std::string& bytes) {
  for (const auto& set : {CpuSet::fromMask(bytes), CpuSet::fromList(bytes)}) {
    if (set)
      mustHold(CpuSet::fromMask(set->mask()) == set &&
               (set->empty() || CpuSet::fromList(set->list()) == set));
  }
}

void fuzzHostRange(const std::string& bytes) {
  const auto hosts = expandHosts(bytes);
  if (hosts.size() > 2000 || printable(bytes) != bytes) return;
  const auto again = mustAccept([&] { return expandHosts(foldHosts(hosts)); });
  mustHold(std::set(hosts.begin(), hosts.end()) == std::set(again.begin(), again.end()));
}

void fuzzStream(const std::string& bytes) {
  const auto splitAt = [&](std::size_t cut) {
    std::vector<std::string> texts;
    StreamSplitter splitter("fuzz", [&](const HostText& host) { texts.push_back(host.text); });
    splitter.feed(std::string_view(bytes).substr(0, cut));
    splitter.feed(std::string_view(bytes).substr(cut));
    splitter.finish();
    return texts;
  };
  const auto texts = splitAt(0);
  mustHold(texts == splitAt(bytes.size() / 2));
  Catalogue catalogue;
  Remarks remarks;
  for (const auto& text : texts) catalogue.take(OpenedNode::parse("fuzz", text, remarks));
}

void fuzzSnapshot(const std::string& bytes) {
  const auto snapshot = Snapshot::fromJson(JsonFile("fuzz", bytes));
  mustHold(mustAccept([&] { return Snapshot::fromJson(JsonFile("again", snapshot.json())); }).answers() ==
           snapshot.answers());
  const auto machine = anonymousMachine(Machine(std::make_shared<Snapshot>(snapshot)));
  Remarks remarks;
  checkHealth(inventoryOf(machine, Listing::Usual, remarks), &machine, nullptr, {});
}

void fuzzInventory(const std::string& bytes) {
  const auto node = inventoryFromJson(JsonFile("fuzz", bytes));
  checkHealth(node, nullptr, nullptr, {});
  mustHold(compareHosts(node, node, {}).differences.empty());
  mustAccept([&] {
    return inventoryFromJson(JsonFile("again", jsonText(jsonOf(node, NearestNics(node.devices.size())))));
  });
  inventoryOf(topologyOf(node));
}

void fuzzLog(const std::string& bytes) {
  LogRecorder recorder;
  const std::string name = "fuzz";
  std::size_t number = 0;
  for (const auto line : split(bytes, "\r\n")) recorder.take(line, true, name, ++number);
  Remarks remarks;
  const auto report = diagnoseJob({recorder.finish()}, {}, remarks);
  if (report.logs.job.hosts.empty()) return;
  for (const auto& view : allJobViews()) view.render({report}, remarks);
}

void fuzzHwloc(const std::string& bytes) {
  Remarks remarks;
  const auto document = parseNodeXml("fuzz", bytes, remarks);
  if (!isHwloc(document)) return;
  const auto node = inventoryFromHwloc(document, remarks);
  mustHold(compareHosts(node, node, {}).differences.empty());
  inventoryOf(topologyOf(node));
}

void fuzzPlan(const std::string& bytes) {
  Remarks remarks;
  const auto report = planNode(OpenedNode::parse("fuzz", bytes, remarks), {}, remarks);
  for (const auto& view : allPlanViews()) view.render(report, {}, remarks);
}

/// A wiring is judged and shown, and does not differ from itself.
void judgeWiring(Wiring wiring) {
  wiring.derive();
  const auto report = judgeNetwork({wiring}, {}, {.baseline = {{"fuzz", wiring}}});
  mustHold(report.changes.value().all.empty());
  Remarks remarks;
  for (const auto& view : allNetworkViews()) {
    if (!view.name.starts_with("slurm")) mustAccept([&] { return view.render(report, {}, remarks); });
  }
  renderSlurmTree(report.network, remarks);
}

void fuzzDump(const std::string& bytes) {
  isFabricDump(bytes);
  DumpReader reader("fuzz");
  reader.feed(std::string_view(bytes).substr(0, bytes.size() / 2));
  reader.feed(std::string_view(bytes).substr(bytes.size() / 2));
  judgeWiring(reader.finish().wiring);
}

void fuzzLldp(const std::string& bytes) {
  const auto heard = readLldpJson("fuzz", bytes);
  judgeWiring(wiringOf({{"a", heard}, {"b", heard}, {"c", heard}}));
}

}  // namespace
}  // namespace topo

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::map<std::string, void (*)(const std::string&)> kTargets{
      {"grammar", topo::fuzzGrammar},     {"bus-id", topo::fuzzBusId},
      {"mask", topo::fuzzMask},           {"host-range", topo::fuzzHostRange},
      {"stream", topo::fuzzStream},       {"snapshot", topo::fuzzSnapshot},
      {"inventory", topo::fuzzInventory}, {"log", topo::fuzzLog},
      {"hwloc", topo::fuzzHwloc},         {"plan", topo::fuzzPlan},
      {"lists", topo::fuzzLists},         {"trace", topo::fuzzTrace},
      {"dump", topo::fuzzDump},           {"lldp", topo::fuzzLldp}};
  static const auto kTarget = kTargets.at(std::getenv("TOPO_FUZZ"));
  try {
    kTarget({data, size});
  } catch (const topo::Error&) {
    // Refusing input is the right answer to most of it.
  }
  return 0;
}
