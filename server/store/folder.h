#pragma once

#include <filesystem>
#include <memory>

#include "store/archive.h"

namespace mobmind::store {

// The archive of `serve --data`. It makes the folder if need be, and holds a lock on it for as long
// as it lives. Throws InputError, having changed nothing, if another server has the lock or
// anything in the folder is of a newer format.
std::unique_ptr<Archive> open_folder(const std::filesystem::path& folder);

// Takes no lock, so a server may be writing. Only for reading. Throws InputError.
std::unique_ptr<Archive> read_folder(const std::filesystem::path& folder);

}  // namespace mobmind::store
