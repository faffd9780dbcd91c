#pragma once

#include <filesystem>
#include <string_view>

namespace mobmind::testing {

std::filesystem::path source_dir();
// Where mobmind and mobmind-client were built.
std::filesystem::path bin_dir();
// Other people's level files: $MOBMIND_LEVELS, or ../shared/levels beside the checkout.
std::filesystem::path real_levels_dir();

// A fresh folder that is deleted with this object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace mobmind::testing

#define SKIP_WITHOUT_REAL_LEVELS()                                   \
  if (!std::filesystem::exists(mobmind::testing::real_levels_dir())) \
  GTEST_SKIP() << "skipped: no level files at " << mobmind::testing::real_levels_dir()
