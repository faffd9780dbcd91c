#pragma once

// A folder is the archive of `serve --data`. open_folder() makes the folder if need be, and holds a
// lock on it for as long as it lives. It throws InputError, having changed nothing, if another
// server has the lock or anything in the folder is of a newer format.

#include <filesystem>
#include <memory>

#include "store/archive.h"

namespace mobmind::store {

std::unique_ptr<Archive> open_folder(const std::filesystem::path& folder);

// It takes no lock, so a server may be writing. It is only for reading. It throws InputError.
std::unique_ptr<Archive> read_folder(const std::filesystem::path& folder);

}  // namespace mobmind::store
