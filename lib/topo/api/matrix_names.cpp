#include "topo/api/matrix_names.hpp"

#include "topo/base/text.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {

std::optional<NicSelection::Entry> MatrixNames::operator()(std::string_view word) const {
  constexpr std::string_view kPrefix = "NIC";
  const auto number =
      word.starts_with(kPrefix) ? parseInteger<std::size_t>(word.substr(kPrefix.size())) : std::nullopt;
  if (!number) return std::nullopt;
  if (node_ == nullptr)
    throw Error("{} is a column of one node's matrix; for several, give the port's name or bus id", word);
  if (!ports_) {
    Remarks saidByTheCommand;
    const auto node = node_->inventory(saidByTheCommand);
    const PathMatrix matrix(node, releaseOf(node));
    ports_.emplace();
    for (const auto& net : matrix.nets()) {
      if (net.port != nullptr) {
        ports_->push_back({.text = net.label,
                           .name = net.port->name.value_or(""),
                           .port = net.port->number,
                           .isExact = true});
      } else {
        ports_->push_back({.text = net.label, .id = net.device->id});
      }
    }
  }
  if (*number >= ports_->size())
    throw Error("{}: it has no {}, as its matrix has {}", node_->name(), word,
                counted(ports_->size(), "NIC"));
  return (*ports_)[*number];
}

std::vector<std::string> MatrixNames::spelledOut(std::vector<std::string> items) const {
  for (auto& item : items) {
    const auto length = std::min(item.find('='), item.size());
    if (const auto port = (*this)(std::string_view(item).substr(0, length)))
      item.replace(0, length, port->text);
  }
  return items;
}

}  // namespace topo
