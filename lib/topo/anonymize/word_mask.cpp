#include "topo/anonymize/word_mask.hpp"

#include <algorithm>
#include "topo/base/bus_id.hpp"
#include "topo/base/interface_name.hpp"
#include "topo/base/lookalikes.hpp"
#include "topo/base/text.hpp"
#include "topo/findings/rule.hpp"
#include "topo/loader/release.hpp"
#include "topo/xml/schema.hpp"

namespace topo {
namespace {

/// Beside the names of elements, attributes, rules, settings, CPUs and paths, which have tables of their own.
constexpr std::string_view kOtherKnownWords =
    "xml DOCTYPE CDATA topo-ignore amp lt gt quot GT s PCIe Unknown speed down hidden bonded switched sio ub "
    "aarch64 HygonGenuine "
    "Shanghai sramecc xnack export true false Socket socket IB PORT kfd null dxg nvidiactl "
    "nvidia-caps-imex-channels etc home root nccl.conf rccl.conf";

/// Beside the libraries' variables: their files, CANN's platform files, and NVIDIA's description of a GPU.
constexpr std::string_view kOtherSettings =
    "NCCL_TOPO_FILE NCCL_GRAPH_FILE SoCInfo ai_core_cnt vector_core_cnt Device Minor";

/// Those of topo's own sentences about a library that failed, and of the system's usual causes.
constexpr std::string_view kWordsOfFailures =
    "a Aborted absent addresses amdgpu and answer asked be built Bus cannot class could crashed denied did "
    "directory "
    "does driver ELF ended error failed fault file for found function GPU GPUs has header Illegal "
    "instruction invalid is "
    "its Killed library links lists loaded no No not NPU NPUs object of open or Permission probe-timeout "
    "process reach "
    "returned see Segmentation shared started status such symbol tell the their this topo tree undefined "
    "vendor version "
    "was where with within without wrong DCMI do files hidden lost others are whether fabric state which "
    "know";

/// The name of a vendor's library, or of one of its functions.
bool isOfVendorLibrary(std::string_view word) {
  for (const auto library :
       split("libnvidia-ml libamd_smi librocm_smi64 libamdhip64 libdcmi libacl_rt libascendcl", " ")) {
    const auto file = fmt::format("{}.so", library);
    if (word.starts_with(file))
      return word.find_first_not_of("0123456789.", file.size()) == std::string_view::npos;
  }
  return std::ranges::any_of(
      split("nvmlInit nvmlDevice nvmlSystem rsmi_ amdsmi_ hipGet hipDevice dcmi_ aclrt aclInit aclGet", " "),
      [&](std::string_view stem) { return word.starts_with(stem); });
}

/// The length of the word that `text` starts with, or 0. A hyphen or a dot inside a word belongs to it.
std::size_t wordLength(std::string_view text) {
  const auto isOfWord = [&](std::size_t at) {
    if (at >= text.size()) return false;
    const bool isForeignLetter =
        static_cast<unsigned char>(text[at]) >= 0x80 && lookalikeLength(text.substr(at)) == 0;
    return isLetterOrDigit(text[at]) || text[at] == '_' || isForeignLetter;
  };
  std::size_t length = 0;
  while (isOfWord(length) || (length > 0 && length < text.size() &&
                              (text[length] == '-' || text[length] == '.') && isOfWord(length + 1)))
    ++length;
  return length;
}

/// Too short for an address or a serial number: `400000`, `32.0`, `0x15b3`, `030200`.
bool isShortNumber(std::string_view word) {
  if (word.starts_with("0x")) return word.size() <= 10 && parseInteger<std::uint32_t>(word, 16);
  return word.size() <= 12 && word.find_first_not_of("0123456789.") == std::string_view::npos &&
         std::ranges::count(word, '.') <= 1 && word.substr(0, word.find('.')).size() <= 7;
}

/// A known stem, and then only numbers with a letter or two between them: `mlx5_3`, `enp12s0f1np1`, `gfx90a`,
/// `Ascend910B3`.
bool isMadeByDriver(std::string_view word) {
  constexpr std::string_view kStems =
      "mlx5_bond mlx4 mlx5 bnxt_re ionic irdma hfi1 rdma roce efa cxi ib eth en bond gfx Ascend renderD "
      "nvidia uverbs davinci";
  constexpr std::size_t kLongest = 20;
  for (const auto stem : split(kStems, " ")) {
    if (!word.starts_with(stem)) continue;
    auto rest = word.substr(stem.size());
    if (rest.ends_with(".ini")) rest.remove_suffix(4);
    const auto letters = split(rest, "0123456789_.");
    return rest.size() <= kLongest && (letters.empty() || rest.find_first_of(kDigits) <= 1) &&
           std::ranges::all_of(letters, [](std::string_view run) { return run.size() <= 2; });
  }
  return false;
}

}  // namespace

WordMask::WordMask(StandIns& standIns, const std::vector<std::string>& portNames)
    : standIns_(standIns), settings_(settingNames()), portNames_(portNames.begin(), portNames.end()) {
  std::ranges::copy(split(kOtherSettings, " "), std::back_inserter(settings_));
  for (const auto word : settings_) vocabulary_.emplace(word);
  for (const auto word : split(kOtherKnownWords, " ")) vocabulary_.emplace(word);
  for (const auto& rule : allRules()) vocabulary_.emplace(rule.name);
  for (const auto& element : schema()) {
    vocabulary_.emplace(element.name);
    for (const auto& attribute : element.attributes) vocabulary_.emplace(nameOf(attribute.key));
  }
  for (const auto& release : newestReleases()) {
    for (const auto& cpu : release.cpuSpellings)
      vocabulary_.insert({std::string(cpu.arch), std::string(cpu.vendor)});
    for (const auto type : pathTypesOf(release)) vocabulary_.emplace(nameOf(type, release));
  }
}

bool WordMask::isPath(std::string_view value) {
  return contains(value, "/") && !contains(value, "GT/s");
}

bool WordMask::isKnown(std::string_view word) const {
  // NCCL_IB_HCA names ports by how their names start.
  const auto port = portNames_.lower_bound(word);
  return vocabulary_.contains(word) || isMadeByDriver(word) ||
         (port != portNames_.end() && port->starts_with(word));
}

std::string WordMask::mask(std::string_view text, bool keepsNumbers) {
  std::string out(text.starts_with(kUtf8Mark) ? kUtf8Mark : "");
  for (text = withoutUtf8Mark(text); !text.empty();) {
    const auto word = text.substr(0, wordLength(text));
    const auto piece = word.empty() ? text.substr(0, std::max<std::size_t>(lookalikeLength(text), 1)) : word;
    if (word.empty() || (keepsNumbers && isShortNumber(word))) {
      out += piece;
    } else {
      out +=
          isKnown(word) || isMadeFromAddress(word) ? standIns_.inKernelText(word) : standIns_.forWord(word);
    }
    text.remove_prefix(piece.size());
  }
  return out;
}

std::string WordMask::ofUniqueId(std::string_view id) {
  const auto number = parseInteger<std::uint64_t>(id, 16);
  return number ? fmt::format("{:016x}", standIns_.forId(*number)) : standIns_.forWord(id);
}

std::string WordMask::ofSettings(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    const auto name = line.substr(0, line.find('='));
    const bool isRead =
        !trimmed(line).starts_with('#') &&
        std::ranges::any_of(settings_, [&](std::string_view each) { return contains(name, each); });
    if (isRead) out += ofValue(line);
    if (line.size() < text.size()) out += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return out;
}

std::string WordMask::ofFailure(std::string message) {
  if (const auto first = message.find('/'); first != std::string::npos)
    message.erase(first, message.rfind('/') + 1 - first);
  const auto usual = split(kWordsOfFailures, " ");
  std::string out;
  for (std::string_view rest = message; !rest.empty();) {
    constexpr std::size_t kBusIdLength = 12;
    const bool isBusId = isCanonicalBusId(rest.substr(0, kBusIdLength));
    const auto piece = rest.substr(0, isBusId ? kBusIdLength : std::max<std::size_t>(wordLength(rest), 1));
    const bool passes = isBusId || std::ranges::count(usual, piece) > 0 || isOfVendorLibrary(piece);
    out += passes ? std::string(piece) : mask(piece, true);
    rest.remove_prefix(piece.size());
  }
  return out;
}

}  // namespace topo
