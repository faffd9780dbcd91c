#pragma once

#include <gtest/gtest.h>

#include "content/loading/world_loader.h"
#include "support/files.h"

namespace mobmind {

// Writes world files into a fresh folder and loads them.
class WorldFileTest : public ::testing::Test {
 protected:
  // Floor from 1 to 9 along X and from 1 to 4 along Z.
  static constexpr std::string_view kRoom = R"(
[level]
rows = """
@@@@@@@@@@
@........@
@........@
@........@
@@@@@@@@@@
"""
)";

  // The room comes last, so that the text keeps its line numbers.
  std::filesystem::path write(const std::string& text) const {
    return folder.write("world.toml", text + std::string(kRoom));
  }
  LoadedWorld load(const std::string& text) { return loader.load(write(text)); }

  // Without the folder's name. Empty if the file loads.
  std::string error_in(const std::filesystem::path& file) {
    try {
      loader.load(file);
    } catch (const InputError& error) {
      return without_folder(error.what());
    }
    return {};
  }

  std::string without_folder(std::string text) const {
    const std::string prefix = folder.path().string() + "/";
    for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;)
      text.erase(at, prefix.size());
    return text;
  }

  testing::TempDir folder;
  Workers workers{1};
  WorldLoader loader{workers};
};

inline ::testing::AssertionResult contains(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "no `" << part << "` in `" << text << "`";
}

}  // namespace mobmind
