// Whatever the guard lets through must not crash, stall or exhaust the TOML parser.

#include "content/toml/toml_file.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    mobmind::content::parse_toml({data, size}, "world.toml");
  } catch (const mobmind::InputError&) {
    // This is the only way in which a parse may fail.
  }
  return 0;
}
