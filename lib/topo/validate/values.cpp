#include <algorithm>
#include <array>

#include "topo/base/lookalikes.hpp"
#include "topo/base/text.hpp"
#include "topo/loader/dialect.hpp"
#include "topo/loader/graphs.hpp"
#include "topo/loader/reading.hpp"
#include "topo/machine/sysfs/processors.hpp"
#include "topo/validate/value.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

void checkLinkSpeed(const Value& value) {
  const auto& release = value.release();
  if (value.text().empty() || value.text().starts_with("Unknown") || readGeneration(release, value.text()))
    return;
  auto& finding = value.report(Rule::LinkSpeedUnknown, "{} does not know the link speed \"{}\"",
                               release.title, value.text());
  const auto meant = linkOf(value.element);
  const auto modelled = readLinkBandwidth(release, value.element);
  const auto owner = nameOf(kindOf(value.element));
  if (!meant.generation) {
    finding.note("this {}'s link is modelled as Gen{}, at {} GB/s", owner, release.assumedGeneration,
                 formatNumber(modelled));
    return;
  }
  if (meant.generation == value.release().assumedGeneration) {
    finding.as(Severity::Warning, LoadResult::Loads)
        .note("it assumes Gen{}, which here happens to be right", release.assumedGeneration);
  } else {
    finding.note(
        "this {}'s link is modelled at {} GB/s instead of {}", owner, formatNumber(modelled),
        formatNumber(pcieBandwidth(*meant.generation, meant.lanes.value_or(value.release().assumedLanes))));
  }
  if (auto right = spellingFor(release, *meant.generation)) value.correct(finding, std::move(*right));
}

void checkAffinity(const Value& value) {
  const auto meant = cpusOf(value.element);
  if (value.text().empty() || (meant && meant == CpuSet::fromMask(value.text()))) return;
  const auto read = readAffinity(value.text());
  if (meant == read) return;
  auto& finding =
      value.report(Rule::AffinityMisread, "{} reads affinity=\"{}\" as a hexadecimal mask, which gives {}",
                   value.release().title, value.text(), read.empty() ? "no CPUs" : "CPUs " + read.list());
  if (meant && meant->mask().size() <= value.release().longestValue)
    value.correct(finding.note("it seems to mean CPUs {}", meant->list()), meant->mask());
}

void checkBusId(const Value& value) {
  const auto& element = value.element;
  const bool isLink = element.tag != Tag::Pci;
  // The libraries write addresses such as fffffff:ffff:ff for an NVSwitch, and never look at them.
  if (isLink && element.has(Key::TClass) &&
      readClass(value.release(), element.text(Key::TClass)) != ClassRole::Gpu)
    return;
  const bool isMatched =
      isLink ? element.tag == Tag::Xgmi && value.release().addsMissingGpuLinks : mayBeDevice(element);
  const auto id = BusId::parseTyped(trimmed(value.text()));
  if (!id) {
    if (!isLink && isMatched)
      value.report(Rule::BusIdInvalid, "\"{}\" is not a bus id of the form 0000:21:00.0", value.text());
    return;
  }
  auto& finding = value.report(Rule::BusIdSpelling, "\"{}\" never matches the \"{}\" that {} looks up",
                               value.text(), id->str(), value.release().title);
  if (!isMatched || !value.subject.merge.detects()) {
    finding.as(Severity::Warning, LoadResult::Loads);
  } else {
    finding.note("{}", isLink ? "detection adds the link again, which doubles its bandwidth"
                              : "this entry is dropped, and the device is placed as sysfs shows it");
  }
  value.correct(finding, id->str());
}

void checkClass(const Value& value) {
  const auto& element = value.element;
  const auto role = [&] { return readClass(value.release(), value.text()); };
  Finding* finding = nullptr;
  if (!value.text().starts_with("0x") &&
      !(element.tag == Tag::Pci && kindOf(element) == DeviceKind::Switch)) {
    finding =
        &value.report(Rule::ClassMisread, "{} takes {}=\"{}\" for a switch: it matches the text, with its 0x",
                      value.release().title, value.attribute.name, value.text());
    // lspci prints the first four digits of a class, or the first two.
    if (value.text().size() <= 6 && parseInteger<unsigned>(value.text(), 16))
      value.suggest(*finding, fmt::format("0x{:0<6}", lowerCase(value.text().size() % 2 == 0
                                                                    ? std::string(value.text())
                                                                    : '0' + std::string(value.text()))));
  } else if (element.tag == Tag::Pci && element.child(Tag::Pci) != nullptr &&
             (role() != ClassRole::Switch || element.child(Tag::Nic) != nullptr)) {
    finding = &value.report(Rule::ClassMisread,
                            "{} does not take this for a switch, and so never reads the <pci> inside it",
                            value.release().title);
  } else if (element.tag == Tag::Pci && element.child(Tag::Gpu) != nullptr &&
             !value.release().gpuChildOverridesClass && role() != ClassRole::Gpu &&
             (role() == ClassRole::Switch || !value.release().buildsGpuUnderDeviceClasses)) {
    finding = &value.report(Rule::ClassMisread, "{} builds no GPU for class \"{}\"", value.release().title,
                            value.text());
  }
  if (finding != nullptr && element.tag == Tag::Pci && value.subject.merge.supplies(element, Key::Class)) {
    finding->as(Severity::Warning, LoadResult::Loads)
        .note("it does no harm on the assumption that the device exists: detection overwrites its class");
  }
}

void checkPathType(const Value& value) {
  if (readGraphPathType(value.release(), value.text())) return;
  auto& finding =
      value.report(Rule::PathTypeUnknown, "{} does not know the path type \"{}\", and reads it as LOC",
                   value.release().title, value.text());
  std::vector<std::string_view> names;
  for (const auto type : graphPathTypes(value.release())) names.push_back(nameOf(type));
  const auto lower = lowerCase(value.text());
  if (const auto near =
          closestWord(lower == "xgmi" || lower == "nvlink" || lower == "c2c" ? "NVL" : value.text(), names))
    value.suggest(finding, *near);
}

void checkCpuName(const Value& value) {
  const auto make = readCpuMake(value.release(), value.element);
  const bool isArch = value.attribute.key == Key::Arch;
  if (make != (isArch ? CpuMake::Unknown : CpuMake::UnknownX86)) return;
  auto& finding = value
                      .report(Rule::CpuUnknown, "{} does not know the {} \"{}\"", value.release().title,
                              value.attribute.name, value.text())
                      .note("the link between CPUs is modelled at {} GB/s", kLocalBandwidth);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kMeant{{{"aarch", "arm64"},
                                                                                 {"arm", "arm64"},
                                                                                 {"x", "x86_64"},
                                                                                 {"amd64", "x86_64"},
                                                                                 {"p", "ppc64"},
                                                                                 {"intel", "GenuineIntel"},
                                                                                 {"amd", "AuthenticAMD"}}};
  const auto lower = lowerCase(value.text());
  for (const auto& [hint, right] : isArch ? std::span(kMeant).first(5) : std::span(kMeant).last(2)) {
    if (isArch ? lower.starts_with(hint) : contains(lower, hint)) return void(value.suggest(finding, right));
  }
  // CPUID names have twelve letters: this one is real, and the library would write it too.
  if (!isArch && value.text().size() == 12) finding.as(Severity::Warning, LoadResult::Loads);
}

void checkCpuFamily(const Value& value) {
  const auto& release = value.release();
  const int family = readInteger(value.text());
  if (family < 0 || family > UINT16_MAX || readCpuMake(release, value.element) != CpuMake::Amd) return;
  const int right = familyIdFor(release, static_cast<int>(linuxFamily(family)));
  // NCCL either ignores the family or knows both of its numbers.
  if (family == right || release.romeClass.empty()) return;
  value.suggest(value.report(Rule::CpuFamily, "familyid {} is Linux's number; {} calls that family {}",
                             family, release.title, right),
                std::to_string(right));
}

bool isGfxName(std::string_view name) {
  return name.size() > 5 && name.starts_with("gfx") && isDigit(name[3]) && name == lowerCase(name);
}

void noteNewerGpu(const Value& value) {
  const auto& release = value.release();
  const auto modelled = readGpuLinkRate(release, value.element);
  if (modelled != release.xgmiRates.back().rate || value.element.child(Tag::Xgmi) == nullptr) return;
  const auto& newest = newestRelease(release.library);
  const auto real = readGpuLinkRate(newest, value.element);
  if (real <= modelled) return;
  value
      .report(Rule::NewerHardware,
              "{} is newer than {}, which models each of its XGMI links at {} GB/s instead of {}",
              gcnName(value.text()), release.title, formatNumber(modelled), formatNumber(real))
      .advise(fmt::format("name the release that you run, such as --for {}", newest.name))
      .onceFor(gcnName(value.text()));
}

void checkGcn(const Value& value) {
  const auto& release = value.release();
  const auto name = readArchitecture(release, value.element);
  const bool isNumber = parseInteger(value.text()).has_value();
  if (!release.readsGcn) return;
  if (release.gcnIsNumber ? isNumber : isGfxName(name)) return noteNewerGpu(value);
  auto& finding =
      value.report(Rule::GcnUnknown, "{} does not know the gcn \"{}\"", release.title, value.text())
          .note("each XGMI link of this GPU is modelled at {} GB/s",
                formatNumber(readGpuLinkRate(release, value.element)));
  const auto lower = lowerCase(name);
  const auto right = lower.starts_with("gfx") ? lower : "gfx" + lower;
  if (isGfxName(right)) value.suggest(finding, gcnFor(release, right));
}

bool checkEntity(const Value& value) {
  const auto start = value.text().find('&');
  if (start == std::string_view::npos || value.text().find(';', start) == std::string_view::npos)
    return false;
  auto& finding =
      value.report(Rule::EntityLiteral, "{} does not decode entities, and reads \"{}\" letter by letter",
                   value.release().title, value.text());
  if (value.element.parent == nullptr)
    finding.as(Severity::Note, LoadResult::Loads);  // the root's name is only a label
  return true;
}

void checkText(const Value& value) {
  if (checkEntity(value)) return;
  if (value.element.tag == Tag::Cpu) checkCpuName(value);
  if (value.attribute.key == Key::Gcn) checkGcn(value);
}

/// Whether any number will do, so long as the library reads it as it is written.
bool isRightIfPlain(const AttributeRule& rule) {
  const bool hasRange = rule.key == Key::Speed || rule.key == Key::LinkWidth || rule.key == Key::FamilyId;
  return rule.type == ValueType::BusId || (rule.type == ValueType::Integer && !hasRange);
}

void checkValue(const Value& value, ValueType type) {
  switch (type) {
    case ValueType::Text: return checkText(value);
    case ValueType::Integer:
      if (value.attribute.key == Key::FamilyId) checkCpuFamily(value);
      return checkInteger(value);
    case ValueType::Hex: return checkHex(value);
    case ValueType::Float: return checkFloat(value);
    case ValueType::BusId: return checkBusId(value);
    case ValueType::Mask: return checkAffinity(value);
    case ValueType::PciClass: return checkClass(value);
    case ValueType::LinkSpeed: return checkLinkSpeed(value);
    case ValueType::PathType: return checkPathType(value);
  }
}

}  // namespace

void checkValues(const FileUnderCheck& subject) {
  for (const auto& element : subject.elements()) {
    if (element.skipped) continue;
    const auto& rules = ruleFor(element.tag);

    for (const auto& attribute : element.attributes) {
      const auto* rule = rules.find(attribute.key);
      if (element.hasStrayAttribute && (rule == nullptr || element.find(attribute.key) != &attribute))
        continue;
      if (attribute.isPlain && isRightIfPlain(*rule)) continue;
      // What the machine's merge trims is never read, though a misspelt bus id may be why it is trimmed.
      if (subject.merged != nullptr && !subject.merge.keeps(element) && rule->type != ValueType::BusId)
        continue;
      if (rule->type == ValueType::PciClass && !subject.file.nestingIsSound) continue;
      const auto earlier = subject.findings.all().size();
      checkValue({subject, element, attribute}, rule->type);
      // Otherwise the wrong value and the right one would look the same.
      if (const auto lookalike =
              subject.findings.all().size() > earlier ? lookalikeIn(attribute.value) : std::nullopt)
        subject.findings.all().back().note("the value holds {}", *lookalike);
    }
  }
}

}  // namespace topo
