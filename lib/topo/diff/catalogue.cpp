#include "topo/diff/catalogue.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostSpellingBytes = 8 * kMebibyte;

/// A document's text with its GUIDs, hashes and name cut out. Only plain values are cut, so that two texts
/// with the same spelling are both well-formed or both not.
struct Spelling {
  std::string text;
  std::string_view systemName;

  explicit Spelling(std::string_view whole) {
    std::vector<std::string_view> cuts;
    const auto cutAfter = [&](const char* start) {
      const auto* end = std::find_if(start, whole.end(), [](char c) {
        return c <= ' ' || c == '"' || c == '\'' || c == '<' || c == '>' || c == '&';
      });
      return cuts.emplace_back(start, end != whole.end() && *end == '"' ? end : start);
    };
    for (const std::string_view marker : {" guid=\"", " unique_id=\"", " host_hash=\""}) {
      const auto first = cuts.size();
      for (const char* at = whole.begin();
           (at = static_cast<const char*>(memmem(at, whole.end() - at, marker.data(), marker.size()))) !=
           nullptr;)
        cutAfter(at += marker.size());
      // Several hashes tell the hosts of one dump apart, so they stay.
      const auto found = std::span(cuts).subspan(first);
      if (marker == " host_hash=\"" &&
          std::adjacent_find(found.begin(), found.end(), std::not_equal_to()) != found.end())
        cuts.resize(first);
    }
    const auto root = whole.substr(std::min(whole.find("<system"), whole.size()));
    if (const auto name = root.substr(0, root.find('>')).find(" name=\""); name != std::string_view::npos)
      systemName = cutAfter(root.data() + name + 7);
    std::sort(cuts.begin(), cuts.end(), [](auto a, auto b) { return a.data() < b.data(); });
    text.reserve(whole.size());
    const char* done = whole.begin();
    for (const auto cut : cuts) text.append(std::exchange(done, cut.end()), cut.begin());
    text.append(done, whole.end());
  }
};

/// In a dump of several hosts, hashes and ranks are how a message names a device, so there they stay.
void forgetIdentity(Inventory& node) {
  // A host none of whose drivers answers is not a template, and only its name tells them apart.
  node.name = node.isTemplate() ? std::nullopt : std::optional<std::string>("");
  const bool isOneHost = node.hosts.size() == 1;
  if (isOneHost) node.hosts.front().hash.reset();
  for (auto& device : node.devices) {
    if (!device.accelerator) continue;
    device.accelerator->uniqueId.reset();
    if (isOneHost) device.accelerator->rank.reset();
  }
  for (auto& port : node.ports) port.guid.reset();
}

}  // namespace

Catalogue::Filed Catalogue::file(const std::string& name, std::string text) {
  Spelling spelling(text);
  const std::string apparentName(spelling.systemName);
  {
    const std::shared_lock reading(mutex_);
    if (const auto known = spellings_.find(spelling.text); known != spellings_.end())
      return {known->second, apparentName};
  }
  Remarks ignored;
  auto filed = file(OpenedNode::parse(name, std::move(text), ignored).inventory(ignored));
  const std::unique_lock writing(mutex_);
  if (filed.systemName == apparentName && spellingBytes_ + spelling.text.size() <= kMostSpellingBytes) {
    spellingBytes_ += spelling.text.size();
    spellings_.emplace(std::move(spelling.text), filed.variant);
  }
  return filed;
}

Catalogue::Filed Catalogue::file(Inventory node) {
  auto systemName = node.name.value_or("");
  forgetIdentity(node);
  const std::unique_lock writing(mutex_);
  Variant variant{};
  variant.devices.reserve(node.devices.size());
  variant.ports.reserve(node.ports.size());
  for (auto& device : std::exchange(node.devices, {}))
    variant.devices.push_back(&*devices_.insert(std::move(device)).first);
  for (auto& port : std::exchange(node.ports, {}))
    variant.ports.push_back(&*ports_.insert(std::move(port)).first);
  variant.rest = &*rests_.insert(std::move(node)).first;
  const auto [entry, isNew] = variants_.try_emplace(std::move(variant), variants_.size());
  if (isNew) byId_.push_back(&entry->first);
  return {entry->second, std::move(systemName)};
}

std::size_t Catalogue::size() const {
  const std::shared_lock reading(mutex_);
  return byId_.size();
}

Inventory Catalogue::inventory(VariantId variant) const {
  const std::shared_lock reading(mutex_);
  const auto& stored = *byId_[variant];
  auto node = *stored.rest;
  node.devices.reserve(stored.devices.size());
  node.ports.reserve(stored.ports.size());
  for (const auto* device : stored.devices) node.devices.push_back(*device);
  for (const auto* port : stored.ports) node.ports.push_back(*port);
  return node;
}

}  // namespace topo
