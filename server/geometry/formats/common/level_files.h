#pragma once

// This header finds and reads the files that make up a level.

#include <string_view>

#include "geometry/formats/level_source.h"

namespace mobmind::formats {

// This is a FileReader for regular files on disk.
std::string read_from_disk(const std::filesystem::path& file, std::size_t most_bytes);

// LevelFiles reads the files of one level within one budget of bytes.
class LevelFiles {
 public:
  explicit LevelFiles(const FileReader& reader) : reader_(reader) {}

  std::string read(const std::filesystem::path& file, std::size_t most_bytes);

 private:
  const FileReader& reader_;
  std::size_t bytes_ = 0;
  std::size_t files_ = 0;
};

// This finds where a name that is written in `file` leads.
std::filesystem::path beside(const std::filesystem::path& file, std::string name);

}  // namespace mobmind::formats
