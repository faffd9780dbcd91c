#include "load_in_memory.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  mobmind::SourceSpec spec = mobmind::fuzzing::spec_for({data, size});
  spec.file = "level.tmx";
  mobmind::fuzzing::load_in_memory(spec, {data, size});
  return 0;
}
