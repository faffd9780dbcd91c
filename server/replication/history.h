#pragma once

// The history keeps the latest ticks, for clients that resume.

#include <deque>
#include <span>
#include <vector>

#include "replication/encoding.h"

namespace mobmind::replication {

// A tick record holds every view's batch of one tick: the events once, and for each view a list of
// their numbers.
struct TickRecord {
  BatchHeader header;
  EncodedEvents events;
  std::vector<std::uint32_t> lists;
  // This says where each view's list ends, by the view's index.
  std::vector<std::uint32_t> ends;
  // This says which views' lists were thinned, by the same index.
  std::vector<bool> thinned;

  std::span<const std::uint32_t> list_of(std::uint32_t view) const;
  std::size_t memory_bytes() const;
};

class History {
 public:
  History(std::size_t max_ticks, std::size_t max_bytes)
      : max_ticks_(max_ticks), max_bytes_(max_bytes) {}

  // It keeps a copy that has no spare capacity. Ticks must follow one another.
  void add(const TickRecord& record);
  // It forgets the oldest ticks until no more than this is left.
  void shrink_to(std::size_t bytes);
  void clear();

  // It returns null if it is too old, or has not happened.
  const TickRecord* find(Tick tick) const;
  std::size_t memory_bytes() const { return bytes_; }

 private:
  std::size_t max_ticks_;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::deque<TickRecord> records_;
};

}  // namespace mobmind::replication
