#include "topo/detect/opener.hpp"

#include <filesystem>

#include "topo/base/file.hpp"
#include "topo/base/json_input.hpp"
#include "topo/detect/file_forms.hpp"
#include "topo/inventory/hwloc_reader.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/inventory/machine_facts.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/machine/source/snapshot.hpp"
#include "topo/xml/limits.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

constexpr std::size_t kHeadOfNode = 512;

bool startsAsJson(std::string_view text) {
  text = withoutUtf8Mark(text);
  text = trimmed(text);
  return text.starts_with('{') || text.starts_with('[');
}

}  // namespace

bool OpenedNode::namesMachine(const std::string& operand) {
  std::error_code ignored;
  return operand == kLive || std::filesystem::is_directory(joinPath(operand, "sys"), ignored);
}

OpenedNode OpenedNode::open(const std::string& operand, Remarks& remarks,
                            std::chrono::milliseconds probeTimeout) {
  if (operand == kLive) return {operand, Machine::live(probeTimeout)};
  std::error_code ignored;
  if (std::filesystem::is_directory(operand, ignored)) return {operand, Machine::at(operand)};
  InputFile file(operand);
  return parse(file.name(), file.readAll(kMostNodeBytes), remarks);
}

OpenedNode OpenedNode::parse(std::string name, std::string bytes, Remarks& remarks) {
  if (!startsAsJson(bytes)) {
    if (const auto head = std::string_view(bytes).substr(0, kHeadOfNode);
        contains(head, "\"topo-") && !contains(head, "<"))
      throw Error("{}:1: other text stands before the JSON, which must start the file", name);
    if (bytes.size() > kMostDocumentBytes)
      throw Error("{}: larger than the limit of {} MiB", name, kMostDocumentBytes / kMebibyte);
    auto document = parseNodeXml(name, std::move(bytes), remarks);
    if (isHwloc(document)) return {std::move(name), inventoryFromHwloc(document, remarks)};
    return {std::move(name), std::move(document)};
  }
  const JsonFile file(name, bytes);
  auto form = file.statesFormat(kInventoryFormat)
                  ? Form(inventoryFromJson(file))
                  : Form(Machine(std::make_shared<Snapshot>(Snapshot::fromJson(file))));
  return {std::move(name), std::move(form)};
}

std::string OpenedNode::nameByFile() const {
  const auto path = std::filesystem::path(name_).lexically_normal().string();
  const auto name = baseName(withoutHostEnding(path));
  return name.empty() ? name_ : std::string(name);
}

const Machine& OpenedNode::requireMachine(std::string_view need) const {
  if (machine() != nullptr) return *machine();
  throw Error(
      "{}: {} does not hold a machine's own files, which {} needs; give live, a tree or a snapshot, or show "
      "this one with `topo dump`",
      name_,
      isTopologyFile() ? "a topology file"
      : guessesLinks() ? "hwloc's XML"
                       : "an inventory",
      need);
}

Inventory OpenedNode::inventory(Remarks& remarks, Listing listing) const {
  if (machine() != nullptr) return inventoryOf(*machine(), listing, remarks);
  return isTopologyFile() ? inventoryOf(std::get<Document>(form_)) : std::get<Inventory>(form_);
}

Document OpenedNode::topology(const DetectOptions& options, Remarks& remarks) const {
  if (isTopologyFile()) return std::get<Document>(form_).clone();
  if (const auto* stored = std::get_if<Inventory>(&form_)) {
    remarkOnUnknownAccelerators(stored->unknownAccelerators, remarks);
    const int nodeOfUnplaced = options.release.over(topo::releaseOf(*stored)).nodeOfUnplacedDevices;
    auto document = topologyOf(*stored, options.marksUnplaced ? -1 : nodeOfUnplaced);
    if (options.isForJobs) makeSafeForJobs(document, *stored, {}, remarks);
    return document;
  }
  Document document(name_);
  detectInto(document, *machine(), options, remarks);
  return document;
}

const Release& OpenedNode::releaseOf(const Document& topology) const {
  const auto& newest = topo::releaseOf(topology);
  if (const auto* stored = std::get_if<Inventory>(&form_)) return installedOr(newest, *stored);
  const auto installed =
      machine() != nullptr ? findInstalledLibrary(*machine(), newest.library) : std::nullopt;
  return installed ? installedOr(newest, *installed) : newest;
}

void OpenedNode::addFacts(Inventory& node, Facts facts) const {
  if (const auto* stored = std::get_if<Inventory>(&form_)) addFactsFrom(node, *stored);
  if (machine() != nullptr) (facts == Facts::All ? addMachineFacts : addFactsForViews)(node, *machine());
}

}  // namespace topo
