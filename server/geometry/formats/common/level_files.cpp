#include "geometry/formats/common/level_files.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"

namespace mobmind::formats {

std::string read_from_disk(const std::filesystem::path& file, std::size_t most_bytes) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (error) refuse("cannot open the file: {}", error.message());
  // A pipe or a device could block, or never end.
  if (!is_regular_file(status)) refuse("this is not a regular file");
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) refuse("cannot open the file: {}", error.message());
  if (size > most_bytes) refuse("the file has {} bytes, over the limit of {}", size, most_bytes);

  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"), close);
  if (!stream) refuse("cannot open the file: {}", std::generic_category().message(errno));
  std::string bytes(size, '\0');
  if (std::fread(bytes.data(), 1, size, stream.get()) != size) refuse("cannot read the whole file");
  return bytes;
}

std::string LevelFiles::read(const std::filesystem::path& file, std::size_t most_bytes) {
  if (++files_ > kMaxNamedFiles) refuse("more than the limit of {} files", kMaxNamedFiles);
  std::string bytes = reader_(file, std::min(most_bytes, kMaxLevelBytes - bytes_));
  if (bytes.empty()) refuse("the file is empty");
  if (bytes.starts_with("version https://git-lfs")) {
    refuse("this is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  bytes_ += bytes.size();
  return bytes;
}

std::filesystem::path beside(const std::filesystem::path& file, std::string name) {
  if (name.size() > kMaxNameBytes || name.find('\0') != std::string::npos) {
    refuse("{} is not a file name", quote(name));
  }
  std::replace(name.begin(), name.end(), '\\', '/');
  return file.parent_path() / name;
}

}  // namespace mobmind::formats
