#include "store/folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "core/limits.h"
#include "store/format.h"

namespace mobmind::store {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormatFile = "mobmind-format";
constexpr std::string_view kCheckpoint = ".checkpoint";
constexpr std::string_view kJournal = ".journal";
// No world's folder and no segment begins with a dot.
constexpr std::string_view kUnfinished = ".unfinished";
constexpr std::string_view kForgotten = ".forgotten";
// For more journals than this, one sync of the file system is cheaper than one of each.
constexpr std::size_t kMostSingleSyncs = 8;

[[noreturn]] void fail(std::string_view verb, const fs::path& path, std::error_code error) {
  throw ArchiveError(Fault::later,
                     fmt::format("cannot {} {}: {}", verb, path.string(), error.message()));
}

void check(bool done, std::string_view verb, const fs::path& path) {
  if (!done) fail(verb, path, {errno, std::generic_category()});
}

class File {
 public:
  File(fs::path path, int flags)
      : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    check(descriptor_ >= 0, "open", path_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(descriptor_); }

  std::string read(std::size_t most) const {
    const off_t size = ::lseek(descriptor_, 0, SEEK_END);
    check(size >= 0, "read", path_);
    std::string bytes(std::min(most, static_cast<std::size_t>(size)), '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          ::pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
      check(count >= 0, "read", path_);
      if (count == 0) bytes.resize(done);
      done += static_cast<std::size_t>(count);
    }
    return bytes;
  }

  void write(std::uint64_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      check(count > 0, "write", path_);
      bytes.remove_prefix(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    }
  }

  void cut(std::uint64_t size) const {
    check(::ftruncate(descriptor_, static_cast<off_t>(size)) == 0, "cut", path_);
  }
  void sync() const { check(::fsync(descriptor_) == 0, "sync", path_); }
  void sync_file_system() const { check(::syncfs(descriptor_) == 0, "sync", path_); }

  // The system lets go of it when the process ends, however it ends.
  bool try_lock() const {
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
    check(errno == EWOULDBLOCK, "lock", path_);
    return false;
  }

 private:
  fs::path path_;
  int descriptor_;
};

bool is_missing(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type() == fs::file_type::not_found;
}

std::string read_if_there(const fs::path& file, std::size_t most = std::string::npos) {
  return is_missing(file) ? "" : File(file, O_RDONLY | O_NONBLOCK).read(most);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  if (is_missing(folder)) return entries;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; next != end; next.increment(error)) {
    entries.push_back(next->path());
  }
  if (error) fail("list", folder, error);
  return entries;
}

void sync_folder(const fs::path& folder) { File(folder, O_RDONLY).sync(); }

void make_folder(const fs::path& folder) {
  if (!is_missing(folder)) return;
  make_folder(folder.parent_path());
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) fail("make", folder, error);
  sync_folder(folder.parent_path());
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) fail("remove", path, error);
}

// The file is written whole or not at all.
void put_file(const fs::path& file, std::string_view bytes) {
  const fs::path unfinished = file.parent_path() / kUnfinished;
  try {
    const File out(unfinished, O_WRONLY | O_CREAT | O_TRUNC);
    out.write(0, bytes);
    out.sync();
  } catch (const ArchiveError&) {
    // On a full disk, the journal needs the room more.
    ::unlink(unfinished.c_str());
    throw;
  }
  check(::rename(unfinished.c_str(), file.c_str()) == 0, "write", file);
  sync_folder(file.parent_path());
}

// A name that is not safe on every file system gets a hash, and a file that holds the real name.
std::string folder_name_of(const std::string& world) {
  constexpr std::size_t kKeptBytes = 32;
  std::string safe = world;
  for (char& c : safe) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' ||
                          (c == '.' && &c != safe.data());
    if (!is_plain) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : '_';
  }
  if (safe == world && !world.empty()) return safe;
  const XXH128_hash_t hash = XXH3_128bits(world.data(), world.size());
  return fmt::format("{}~{:016x}{:016x}", safe.substr(0, kKeptBytes), hash.high64, hash.low64);
}

// It returns 0 unless the text is digits alone.
std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : 0;
}

class Folder final : public Archive {
 public:
  explicit Folder(const fs::path& root) : root_(root), handle_(root, O_RDONLY | O_DIRECTORY) {}

  void claim() {
    if (!handle_.try_lock()) {
      throw InputError(root_.string(), 0, "another server is using this folder");
    }
    check(::access(root_.c_str(), W_OK) == 0, "write to", root_);
    check_format();
    for (const std::string& world : worlds()) {
      for (const Segment& segment : segments(world)) {
        for (const std::string_view kind : {kCheckpoint, kJournal}) {
          const fs::path file = file_of(world, segment.id, kind);
          refuse_newer(read_if_there(file, kVersionedBytes), file.string());
        }
      }
    }
  }

  // It returns false if no server has written here.
  bool check_format() const {
    const fs::path file = root_ / kFormatFile;
    if (is_missing(file)) return false;
    const std::string text = read_if_there(file, limits::kNameBytes);
    const std::uint64_t version = number_in(text.substr(0, text.find('\n')));
    if (version == 0) throw InputError(file.string(), 0, "it does not hold a format's number");
    if (version > kFormatVersion) throw NewerFormat(root_.string(), version);
    return true;
  }

  std::string place_of(const std::string& world) const override {
    return folder_of(world).string();
  }

  std::vector<std::string> worlds() override {
    std::vector<std::string> names;
    for (const fs::path& folder : entries_of(recordings_)) {
      std::string name = folder.filename().string();
      if (name.starts_with('.') || is_missing(folder / ".") || segments_in(folder).empty())
        continue;
      if (!is_missing(folder / "name")) name = read_if_there(folder / "name", limits::kNameBytes);
      if (folder_of(name) != folder) {
        throw InputError(folder.string(), 0, "this is not the name that its world gave it");
      }
      names.push_back(name);
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  std::vector<Segment> segments(const std::string& world) override {
    return segments_in(folder_of(world));
  }

  std::string read_checkpoint(const std::string& world, SegmentId segment) override {
    return read_if_there(file_of(world, segment, kCheckpoint));
  }

  std::string read_journal(const std::string& world, SegmentId segment) override {
    return read_if_there(file_of(world, segment, kJournal));
  }

  // All are written before any is synced, since a write is enough to outlive the process.
  void append(std::span<Append> appends) override {
    for_each_unfailed(appends, [&](const Append& next) {
      make_folder(folder_of(next.world));
      File(file_of(next.world, next.segment, kJournal), O_WRONLY | O_CREAT)
          .write(next.offset, next.bytes);
    });
    bool is_all_synced = false;
    for_each_unfailed(appends, [&](const Append& next) {
      if (appends.size() <= kMostSingleSyncs) {
        File(file_of(next.world, next.segment, kJournal), O_WRONLY).sync();
        if (next.offset == 0) sync_folder(folder_of(next.world));
      } else if (!is_all_synced) {
        handle_.sync_file_system();
        is_all_synced = true;
      }
    });
  }

  void put_checkpoint(const std::string& world, SegmentId segment,
                      std::string_view bytes) override {
    if (is_missing(root_ / kFormatFile)) {
      put_file(root_ / kFormatFile, fmt::format("{}\n", kFormatVersion));
    }
    const fs::path folder = folder_of(world);
    make_folder(folder);
    if (folder.filename() != world && is_missing(folder / "name")) put_file(folder / "name", world);
    put_file(file_of(world, segment, kCheckpoint), bytes);
  }

  void cut_journal(const std::string& world, SegmentId segment, std::uint64_t size) override {
    const File journal(file_of(world, segment, kJournal), O_WRONLY);
    journal.cut(size);
    journal.sync();
  }

  void prune(const std::string& world, SegmentId first_kept) override {
    for (const Segment& segment : segments(world)) {
      if (segment.id >= first_kept) break;
      remove_tree(file_of(world, segment.id, kCheckpoint));
      remove_tree(file_of(world, segment.id, kJournal));
    }
  }

  void forget(const std::string& world) override {
    const fs::path forgotten = recordings_ / kForgotten;
    if (!is_missing(folder_of(world))) {
      remove_tree(forgotten);
      check(::rename(folder_of(world).c_str(), forgotten.c_str()) == 0, "remove", folder_of(world));
    }
    if (is_missing(forgotten)) return;
    sync_folder(recordings_);
    remove_tree(forgotten);
  }

 private:
  template <class Action>
  static void for_each_unfailed(std::span<Append> appends, Action action) {
    for (Append& next : appends) {
      try {
        if (!next.failure) action(next);
      } catch (const ArchiveError& error) {
        next.failure = error;
      }
    }
  }

  static std::vector<Segment> segments_in(const fs::path& folder) {
    std::map<SegmentId, Segment> found;
    for (const fs::path& file : entries_of(folder)) {
      const SegmentId id = number_in(file.stem().string());
      const bool is_checkpoint = file.extension() == kCheckpoint;
      std::error_code pruned;
      const std::uint64_t size = fs::file_size(file, pruned);
      if (id == 0 || pruned || (!is_checkpoint && file.extension() != kJournal)) continue;
      Segment& segment = found.try_emplace(id, Segment{id}).first->second;
      // An empty checkpoint is a damaged one, not a missing one.
      (is_checkpoint ? segment.checkpoint_bytes : segment.journal_bytes) =
          std::max<std::uint64_t>(size, 1);
    }
    std::vector<Segment> segments;
    for (const auto& [id, segment] : found) segments.push_back(segment);
    return segments;
  }

  fs::path folder_of(const std::string& world) const { return recordings_ / folder_name_of(world); }
  fs::path file_of(const std::string& world, SegmentId segment, std::string_view kind) const {
    return folder_of(world) / fmt::format("{:010}{}", segment, kind);
  }

  fs::path root_;
  fs::path recordings_ = root_ / "recordings";
  File handle_;
};

}  // namespace

std::unique_ptr<Archive> open_folder(const fs::path& folder) {
  try {
    make_folder(fs::absolute(folder));
    auto archive = std::make_unique<Folder>(folder);
    archive->claim();
    return archive;
  } catch (const ArchiveError& error) {
    throw InputError(error.what());
  }
}

std::unique_ptr<Archive> read_folder(const fs::path& folder) {
  try {
    auto archive = std::make_unique<Folder>(folder);
    if (!archive->check_format()) {
      throw InputError(folder.string(), 0, "this is not a folder that `serve --data` wrote");
    }
    return archive;
  } catch (const ArchiveError& error) {
    throw InputError(error.what());
  }
}

}  // namespace mobmind::store
