#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>

namespace mobmind::testing {

namespace fs = std::filesystem;

fs::path source_dir() { return MOBMIND_SOURCE_DIR; }

fs::path bin_dir() { return MOBMIND_BIN_DIR; }

fs::path real_levels_dir() {
  const char* chosen = std::getenv("MOBMIND_LEVELS");
  return chosen != nullptr ? fs::path(chosen) : source_dir().parent_path() / "shared" / "levels";
}

TempDir::TempDir() {
  std::string pattern = (fs::temp_directory_path() / "mobmind-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace mobmind::testing
