#include "topo/detect/file_forms.hpp"

#include "topo/base/text.hpp"
#include "topo/detect/passing_faults.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/loader/dialect.hpp"
#include "topo/xml/safe_spelling.hpp"

namespace topo {
namespace {

void hidePassingFaults(Document& document, const Inventory& node, const AuthorsPart& authors,
                       Remarks& remarks) {
  const auto passing = findPassingFaults(node);
  if (passing.devices.empty()) return;
  std::set<std::string_view> addresses;
  for (const auto* device : passing.devices) addresses.insert(device->address);
  std::vector<std::string> stated;
  for (const auto tag : {Tag::Gpu, Tag::Nic}) {
    for (const auto device : descendants(document.root(), tag)) {
      const auto address = get(device.parent(), Key::BusId).value_or("");
      if (!addresses.contains(address)) continue;
      if (authors.shows(device)) {
        stated.emplace_back(address);
      } else {
        hideFromLibrary(device);
      }
    }
  }
  for (const auto& fault : passing.faults)
    remarks.push_back(fault +
                      "; the file keeps that out of the library's sight, so each job finds out afresh");
  if (!stated.empty() && !passing.faults.empty())
    remarks.push_back(fmt::format(
        "warning: but --from lists {}, which the library therefore takes as it is now", listed(stated)));
}

}  // namespace

AuthorsPart::AuthorsPart(const Document& file) {
  for (const auto tag : {Tag::Gpu, Tag::Nic, Tag::Net}) {
    for (const auto element : descendants(file.root(), tag)) {
      if (get(element, Key::Dev)) withDev_.insert(element);
      if (!isSeenWrapper(element.parent())) shown_.insert(element);
    }
  }
}

void makeSafeForJobs(Document& document, const Inventory& node, const AuthorsPart& authors,
                     Remarks& remarks) {
  for (const auto tag : {Tag::Gpu, Tag::Net}) {
    for (const auto element : descendants(document.root(), tag)) {
      if (!authors.statesDevOf(element)) leaveNumberToLibrary(element);
    }
  }
  hidePassingFaults(document, node, authors, remarks);
  remarkOnNarrowLinks(node, remarks);
}

void pin(Document& document, const Release& release) {
  respellPlainly(document);
  // Whether a GPU can do GPUDirect is left to the nets to say.
  for (const auto gpu : descendants(document.root(), Tag::Gpu)) fill(gpu, Key::Gdr, 1);
  if (newestRelease(release.library).numbersFamiliesAsLinux) renumberFamilies(release, document);
}

void remarkOnNarrowLinks(const Inventory& node, Remarks& remarks) {
  for (const auto& slow : findSlowLinks(node)) {
    if (slow.reason != SlowLink::Reason::BelowPeers) continue;
    remarks.push_back(
        fmt::format("the link of {} is narrow, {} where its peers have {}; the file pins that for every host "
                    "that is given it",
                    describe(node, *slow.device), slow.actual.str(), slow.expected.str()));
  }
}

}  // namespace topo
