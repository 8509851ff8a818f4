// Two cards of two chips. Modes of its own: `v2` is the 950's interface; `denied` refuses all but addresses;
// `plain` refuses the longer record of a chip.

#include <cstdint>

#include "stand_in.hpp"

namespace {

using topo::test::inMode;

struct Held {
  int pid;
  unsigned long bytes;
};

int address(int index, std::uint32_t* fields) {
  fields[4] = fields[6] = fields[7] = 0;
  fields[5] = static_cast<std::uint32_t>(topo::test::busOfIndex(index));
  return 0;
}

int chip(char* fields, const char* name, const char* npuName) {
  std::snprintf(fields + 32, 32, "%s", name);
  fields[96] = 21;
  std::snprintf(fields + 100, 32, "%s", npuName);
  return inMode("dcmi:denied") ? -8002 : 0;
}

}  // namespace

STAND_IN_CALL int dcmi_init() {
  return topo::test::misbehave("dcmi") ? -8013 : 0;
}
STAND_IN_CALL int dcmi_get_card_list(int* count, int* cards, int /*capacity*/) {
  *count = 2;
  cards[0] = 4;
  cards[1] = 5;
  return 0;
}
STAND_IN_CALL int dcmi_get_device_id_in_card(int /*card*/, int* chips, int* /*mcu*/, int* /*cpu*/) {
  *chips = 2;
  return 0;
}
STAND_IN_CALL int dcmi_get_device_logic_id(int* id, int card, int number) {
  *id = (card - 4) * 2 + number;
  return 0;
}
STAND_IN_CALL int dcmi_get_device_pcie_info_v2(int card, int number, std::uint32_t* fields) {
  return address((card - 4) * 2 + number, fields);
}
STAND_IN_CALL int dcmi_get_device_chip_info_v2(int /*card*/, int /*number*/, char* fields) {
  return inMode("dcmi:plain") ? -8255 : chip(fields, "910B3", "");
}
STAND_IN_CALL int dcmi_get_device_chip_info(int /*card*/, int /*number*/, char* fields) {
  return chip(fields, "910B2", "");
}
STAND_IN_CALL int dcmi_get_topo_info_by_device_id(int card, int /*number*/, int otherCard,
                                                  int /*otherNumber*/, int* type) {
  *type = card == otherCard ? 6 : 3;
  return inMode("dcmi:denied") ? -8255 : 0;
}
STAND_IN_CALL int dcmi_get_device_hbm_info(int /*card*/, int /*number*/, std::uint64_t* fields) {
  fields[0] = 65536;
  fields[2] = 100;
  return 0;
}
STAND_IN_CALL int dcmi_get_device_resource_info(int /*card*/, int /*number*/, Held* held, int* count) {
  *count = 64;
  for (int i = 0; i < *count; ++i) held[i] = {4000000 + i, 1UL << 20U};
  return inMode("dcmi:denied") ? -8002 : 0;
}

STAND_IN_CALL int dcmiv2_init() {
  return inMode("dcmi:v2") ? 0 : -8255;
}
STAND_IN_CALL int dcmiv2_get_device_list(int* ids, int* count, int /*capacity*/) {
  *count = topo::test::kStandInDevices;
  for (int i = 0; i < *count; ++i) ids[i] = i;
  return 0;
}
STAND_IN_CALL int dcmiv2_get_device_pcie_info(int id, std::uint32_t* fields) {
  return address(id, fields);
}
STAND_IN_CALL int dcmiv2_get_device_chip_info(int /*id*/, char* fields) {
  return chip(fields, "Ascend950PR", "9599");
}
STAND_IN_CALL int dcmiv2_get_topo_info_by_device_id(int /*id*/, int /*other*/, int* type) {
  *type = 8;
  return 0;
}
