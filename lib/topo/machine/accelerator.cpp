#include "topo/machine/accelerator.hpp"

#include "topo/base/error.hpp"
#include "topo/base/json.hpp"
#include "topo/base/json_input.hpp"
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
                            Number{"c2c_present", &ProbedDevice::c2cPresent},
                            Number{"recovery", &ProbedDevice::recovery},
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
                            Number{"corrected_errors", &ProbedDevice::correctedErrors},
                            Number{"uncorrected_errors", &ProbedDevice::uncorrectedErrors}}) {
    visit(field);
  }
  for (const auto& field : {Text{"model", &ProbedDevice::model}, Text{"unique_id", &ProbedDevice::uniqueId},
                            Text{"serial", &ProbedDevice::serial}, Text{"firmware", &ProbedDevice::firmware},
                            Text{"mode", &ProbedDevice::mode}, Text{"clique", &ProbedDevice::clique},
                            Text{"memory_refusal", &ProbedDevice::memoryRefusal},
                            Text{"process_refusal", &ProbedDevice::processRefusal},
                            Text{"link_refusal", &ProbedDevice::linkRefusal}}) {
    visit(field);
  }
}

constexpr std::array<std::string_view, 5> kPeerKindNames{"device", "switch", "cpu", "sio", "ub"};

BusId decodeBusId(const JsonValue& stated) {
  const auto id = BusId::parse(stated.text());
  if (!id) stated.refuse("", "is not a bus id");
  return *id;
}

template <class T>
std::optional<T> decodeField(const JsonValue& holder, std::string_view key) {
  const auto stated = holder.find(key);
  if (!stated) return std::nullopt;
  if constexpr (std::integral<T>) {
    return stated->integer<T>();
  } else {
    return T(stated->text());
  }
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

ProbedLink decodeLink(const JsonValue& in) {
  const auto* const kind = std::ranges::find(kPeerKindNames, in.at("kind").text());
  if (kind == kPeerKindNames.end()) in.refuse("kind", "is an unknown kind of link");
  const auto target = in.find("target");
  return {.target = target ? std::optional(decodeBusId(*target)) : std::nullopt,
          .count = in.at("count").integer<int>(),
          .kind = static_cast<PeerKind>(kind - kPeerKindNames.begin()),
          .megabytes = decodeField<std::int64_t>(in, "megabytes")};
}

ProbedDevice decodeDevice(const JsonValue& in) {
  ProbedDevice device{decodeBusId(in.at("busid"))};
  forEachField([&]<class T>(const AcceleratorField<T>& field) {
    device.*field.member = decodeField<T>(in, field.name);
  });
  for (const auto& process : in.items("processes"))
    device.processes.push_back(
        {process.at("pid").integer<std::int64_t>(), decodeField<std::int64_t>(process, "bytes")});
  if (in.find("links")) device.links.emplace();
  for (const auto& link : in.items("links")) device.links->push_back(decodeLink(link));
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
  const JsonFile file("a vendor library's recorded answer", text);
  const auto in = file.root("answer");
  const auto absent = in.find("absent");
  ProbeReport report{.failure = std::string(in.at("failure").text()),
                     .isAbsent = absent && absent->truth(),
                     .status = decodeField<int>(in, "status"),
                     .hiddenDevices = decodeField<int>(in, "hidden").value_or(0),
                     .lostDevices = decodeField<int>(in, "lost").value_or(0)};
  if (!in.find("devices")) in.refuse("devices", "is missing");
  for (const auto& device : in.items("devices")) report.devices.push_back(decodeDevice(device));
  // Older snapshots have the status only at the end of the sentence.
  if (!report.status && report.failure.starts_with("failed: "))
    report.status = parseInteger(report.failure.substr(report.failure.rfind(' ') + 1));
  return report;
}

}  // namespace topo
