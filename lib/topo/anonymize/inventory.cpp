#include "topo/anonymize/inventory.hpp"

#include "topo/anonymize/word_mask.hpp"
#include "topo/inventory/all_fields.hpp"

namespace topo {
namespace {

/// Masks a field's value as its type and its secrecy demand.
struct FieldMasker {
  WordMask& mask;

  void operator()(const Field& field, std::string& text) const {
    switch (field.secrecy) {
      case Field::Secrecy::KnownWords: text = mask.ofValue(text); break;
      case Field::Secrecy::Path: text = mask.ofText(text); break;
      case Field::Secrecy::Failure: text = mask.ofFailure(text); break;
      case Field::Secrecy::Id: text = mask.ofUniqueId(text); break;
      case Field::Secrecy::Label: text = mask.standIns().forWord(text); break;
      case Field::Secrecy::Open: break;
    }
  }

  /// An adapter's GUID is in the libraries' order of bytes, and a port's own in the fabric's.
  void operator()(const Field& field, std::uint64_t& guid) const {
    guid =
        field.sharing == Field::Sharing::Joint ? mask.standIns().forGuid(guid) : mask.standIns().forId(guid);
  }

  void operator()(const Field& /*field*/, IpAddress& address) const {
    address = mask.standIns().forAddress(address);
  }

  void operator()(const Field& /*field*/, Subnet& subnet) const {
    subnet = Subnet::around(mask.standIns().forAddress(subnet.start), subnet.length);
  }

  void operator()(const Field& /*field*/, std::vector<UnreadFile>& files) const {
    for (auto& file : files)
      file.path =
          file.path.starts_with("/sys/") ? mask.standIns().inKernelText(file.path) : mask.ofText(file.path);
  }

  template <class T>
  void operator()(const Field& field, std::optional<T>& value) const {
    if (value) (*this)(field, *value);
  }

  /// Other numbers and states tell nothing of whose node it is.
  template <class T>
  void operator()(const Field& /*field*/, T& /*value*/) const {}
};

}  // namespace

void anonymize(Inventory& node) {
  StandIns standIns;
  WordMask mask(standIns);
  if (node.name) node.name = kAnonymousHost;
  for (auto& host : node.hosts) {
    if (host.hash) host.hash = standIns.forId(*host.hash);
  }
  for (auto& device : node.devices) {
    if (!device.id) device.address = mask.ofValue(device.address);
  }
  visitAllFields(node, FieldMasker{mask});
  node.derive();
}

}  // namespace topo
