#include "topo/machine/accelerator.hpp"

#include "topo/base/error.hpp"
#include "topo/base/json.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

template <class T>
struct AcceleratorField {
  const char* name;
  std::optional<T> ProbedDevice::*member;
};

/// Calls `visit` for each plain field. The names are part of the snapshot format.
void forEachField(const auto& visit) {
  using Number = AcceleratorField<std::int64_t>;
  using Text = AcceleratorField<std::string>;
  for (const auto& field : {Number{"index", &ProbedDevice::index},
                            Number{"compute_units", &ProbedDevice::computeUnits},
                            Number{"capability", &ProbedDevice::capability},
                            Number{"features", &ProbedDevice::features},
                            Number{"c2c_count", &ProbedDevice::c2cCount},
                            Number{"c2c_bw", &ProbedDevice::c2cMegabytes},
                            Number{"ai_cores", &ProbedDevice::aiCores},
                            Number{"vector_cores", &ProbedDevice::vectorCores},
                            Number{"render_node", &ProbedDevice::renderNode},
                            Number{"memory_total", &ProbedDevice::memoryTotal},
                            Number{"memory_used", &ProbedDevice::memoryUsed},
                            Number{"memory_reserved", &ProbedDevice::memoryReserved},
                            Number{"cores_of_chip", &ProbedDevice::coresOfChip},
                            Number{"links_present", &ProbedDevice::linksPresent},
                            Number{"links_up", &ProbedDevice::linksUp},
                            Number{"fabric_state", &ProbedDevice::fabricState},
                            Number{"fabric_status", &ProbedDevice::fabricStatus},
                            Number{"fabric_health", &ProbedDevice::fabricHealth},
                            Number{"peers_without_p2p", &ProbedDevice::peersWithoutP2p},
                            Number{"busy_percent", &ProbedDevice::busyPercent},
                            Number{"uncorrected_errors", &ProbedDevice::uncorrectedErrors}}) {
    visit(field);
  }
  for (const auto& field :
       {Text{"model", &ProbedDevice::model}, Text{"unique_id", &ProbedDevice::uniqueId},
        Text{"firmware", &ProbedDevice::firmware}, Text{"mode", &ProbedDevice::mode},
        Text{"clique", &ProbedDevice::clique}, Text{"memory_refusal", &ProbedDevice::memoryRefusal},
        Text{"process_refusal", &ProbedDevice::processRefusal},
        Text{"link_refusal", &ProbedDevice::linkRefusal}}) {
    visit(field);
  }
}

constexpr std::array<std::string_view, 5> kPeerKindNames{"device", "switch", "cpu", "sio", "ub"};

BusId decodeBusId(const nlohmann::json& text) {
  if (const auto id = BusId::parse(text.get<std::string>())) return *id;
  throw Error("a vendor library's recorded answer holds {}, which is not a bus id", text.dump());
}

nlohmann::json encodeDevice(const ProbedDevice& device) {
  nlohmann::json out{{"busid", device.id.str()}};
  forEachField([&](const auto& field) {
    if (const auto& value = device.*field.member) out[field.name] = *value;
  });
  for (const auto& process : device.processes) {
    out["processes"].push_back({{"pid", process.pid}});
    if (process.bytes) out["processes"].back()["bytes"] = *process.bytes;
  }
  if (!device.links) return out;
  auto& links = out["links"] = nlohmann::json::array();
  for (const auto& link : *device.links) {
    links.push_back(
        {{"count", link.count}, {"kind", kPeerKindNames.at(static_cast<std::size_t>(link.kind))}});
    if (link.target) links.back()["target"] = link.target->str();
    if (link.megabytes) links.back()["megabytes"] = *link.megabytes;
  }
  return out;
}

ProbedDevice decodeDevice(const nlohmann::json& in) {
  ProbedDevice device{decodeBusId(in.at("busid"))};
  forEachField([&]<class T>(const AcceleratorField<T>& field) {
    if (in.contains(field.name)) device.*field.member = in.at(field.name).template get<T>();
  });
  if (in.contains("processes")) {
    for (const auto& process : in.at("processes")) {
      auto& holder = device.processes.emplace_back(ProcessMemory{process.at("pid").get<std::int64_t>()});
      if (process.contains("bytes")) holder.bytes = process.at("bytes").get<std::int64_t>();
    }
  }
  if (!in.contains("links")) return device;
  device.links.emplace();
  for (const auto& link : in.at("links")) {
    const auto* const kind =
        std::find(kPeerKindNames.begin(), kPeerKindNames.end(), link.at("kind").get<std::string>());
    if (kind == kPeerKindNames.end())
      throw Error("a vendor library's recorded answer has an unknown kind of link");
    device.links->push_back(
        {link.contains("target") ? std::optional(decodeBusId(link.at("target"))) : std::nullopt,
         link.at("count").get<int>(), static_cast<PeerKind>(kind - kPeerKindNames.begin())});
    if (link.contains("megabytes")) device.links->back().megabytes = link.at("megabytes").get<std::int64_t>();
  }
  return device;
}

}  // namespace

void ProbedDevice::completeFrom(const ProbedDevice& other) {
  forEachField([&](const auto& field) {
    if (!(this->*field.member)) this->*field.member = other.*field.member;
  });
  if (!links) links = other.links;
}

std::string encodeReport(const ProbeReport& report) {
  nlohmann::json out{
      {"devices", nlohmann::json::array()}, {"failure", report.failure}, {"absent", report.isAbsent}};
  if (report.status) out["status"] = *report.status;
  out["hidden"] = report.hiddenDevices;
  out["lost"] = report.lostDevices;
  for (const auto& device : report.devices) out["devices"].push_back(encodeDevice(device));
  return out.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

ProbeReport decodeReport(const std::string& text) {
  try {
    const auto in = parseJson("a vendor library's recorded answer", text);
    ProbeReport report{.failure = in.at("failure").get<std::string>(), .isAbsent = in.value("absent", false)};
    for (const auto& device : in.at("devices")) report.devices.push_back(decodeDevice(device));
    report.hiddenDevices = in.value("hidden", 0);
    report.lostDevices = in.value("lost", 0);
    if (in.contains("status")) {
      report.status = in.at("status").get<int>();
    } else if (report.failure.starts_with("failed: ")) {
      // Older snapshots have the status only at the end of the sentence.
      report.status = parseInteger(report.failure.substr(report.failure.rfind(' ') + 1));
    }
    return report;
  } catch (const nlohmann::json::exception& error) {
    throw Error("a vendor library's recorded answer is damaged: {}", error.what());
  }
}

}  // namespace topo
