// Each input is read as rows in a world file, as a Moving AI map and as OBJ.

#include "load_in_memory.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  mobmind::SourceSpec spec = mobmind::fuzzing::spec_for(input);
  spec.rows = input;
  for (const char* file : {"", "level.map", "level.obj"}) {
    spec.file = file;
    mobmind::fuzzing::load_in_memory(spec, input);
  }
  return 0;
}
