#include "topo/base/encoding.hpp"

#include <iconv.h>

namespace topo {

Encoding encodingOf(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ? Encoding::Utf16 : Encoding::Utf8;
}

bool convertUtf16(std::string& bytes) {
  if (encodingOf(bytes) != Encoding::Utf16) return false;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return false;
  std::string text(bytes.size() * 2, '\0');
  auto* in = bytes.data();
  auto inLeft = bytes.size();
  auto* out = text.data();
  auto outLeft = text.size();
  iconv(converter, &in, &inLeft, &out, &outLeft);
  iconv_close(converter);
  if (inLeft != 0) return false;
  bytes.assign(text.data(), out);
  return true;
}

}  // namespace topo
