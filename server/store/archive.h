#pragma once

// Recordings are kept in an archive, which is a folder, or a broker. An archive stores bytes and
// never reads them.
//
// A world's recording is a row of segments. A segment is a checkpoint and the journal of the ticks
// after it. Either half can be missing, since the journal does not wait for a slow checkpoint.

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mobmind::store {

// Segments count from 1. Whoever starts a world numbers on from its last segment, and never adds to
// an older one.
using SegmentId = std::uint64_t;

struct Segment {
  SegmentId id = 0;
  // The sizes are 0 where there is none. Otherwise they may be rough: they only steer retention.
  std::uint64_t checkpoint_bytes = 0;
  std::uint64_t journal_bytes = 0;
};

enum class Fault {
  // The disk is full, or the broker is away. All, part or none of a write may have been stored.
  later,
  // Another server owns the world now, and this one must stop running it.
  fenced
};

class ArchiveError : public std::runtime_error {
 public:
  ArchiveError(Fault fault, const std::string& message)
      : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

struct Append {
  std::string world;
  SegmentId segment = 0;
  // This is the size of the segment's journal before these bytes.
  std::uint64_t offset = 0;
  // They may be of any size.
  std::string_view bytes;
  // The archive sets it unless the bytes are durable.
  std::optional<ArchiveError> failure;
};

// Calls may block, though not for ever, and never come from the tick or network thread. They come
// from several threads at once: for one world, append() can overlap put_checkpoint(), segments()
// and prune(), but no two calls of one function overlap, and nothing overlaps forget().
//
// A write is durable when it returns. One that fails with `later` is repeated with the very same
// arguments, which must not store it twice, or else nothing more is added to that segment.
//
// A world's name is any UTF-8 of up to limits::kNameBytes. All but append() throw ArchiveError.
class Archive {
 public:
  virtual ~Archive() = default;

  // It names a place for messages, such as the world's folder.
  virtual std::string place_of(const std::string& world) const = 0;

  // It lists those that have a segment.
  virtual std::vector<std::string> worlds() = 0;
  // They come oldest first, and an unknown world has none.
  virtual std::vector<Segment> segments(const std::string& world) = 0;
  // Both are empty if there is none. A journal may end in a part of an append.
  virtual std::string read_checkpoint(const std::string& world, SegmentId segment) = 0;
  virtual std::string read_journal(const std::string& world, SegmentId segment) = 0;
  // This leaves out the first `offset` bytes, which a reader that follows a live journal has.
  virtual std::string read_journal_from(const std::string& world, SegmentId segment,
                                        std::uint64_t offset) {
    return read_journal(world, segment).erase(0, offset);
  }

  // There is at most one for each world, so that all of them can share one wait.
  virtual void append(std::span<Append> appends) = 0;
  // Readers see all of it or none. It is a world's first write, and of any size.
  virtual void put_checkpoint(const std::string& world, SegmentId segment,
                              std::string_view bytes) = 0;

  // It drops a torn end. Readers pass over one anyway, so an archive may leave it.
  virtual void cut_journal(const std::string& world, SegmentId segment, std::uint64_t size) = 0;
  // It drops the segments before this one.
  virtual void prune(const std::string& world, SegmentId first_kept) = 0;
  // It drops the whole world, so that no crash can bring a part of it back.
  virtual void forget(const std::string& world) = 0;
};

}  // namespace mobmind::store
