#pragma once

// A recording reader reads one world's recording: a checkpoint, and then the blocks that carry it
// on without a break. It passes over what is damaged and reports it. It throws InputError and
// ArchiveError.

#include <functional>

#include "store/format.h"

namespace mobmind::store {

class RecordingReader {
 public:
  using Report = std::function<void(const std::string&)>;

  RecordingReader(Archive& archive, std::string world, Report report);

  // It opens the newest whole checkpoint from which `tick` is still to run.
  std::optional<Checkpoint> open_before(Tick tick);
  // It opens the first whole checkpoint after the segment that is open, or the oldest if there is
  // none.
  std::optional<Checkpoint> open_next();

  // It returns nothing at the end of the open segment.
  std::optional<Block> next_block();
  // It reads what has been added to the recording since it last looked.
  void refresh();
  // It moves to the later segment that carries this one on, if there is one.
  bool follow();

  // This is the segment that is open.
  SegmentId segment() const { return index_ ? segments_[*index_].id : 0; }
  std::string place() const { return place_of(segment()); }
  SegmentId last_segment() const { return segments_.empty() ? 0 : segments_.back().id; }
  // These are the greatest in all that has been looked at, whether or not it could be used.
  std::uint64_t newest_epoch() const { return newest_epoch_; }
  Tick furthest_tick() const { return furthest_tick_; }

  // It cuts the torn ends that have been met. It is only for whoever owns the world.
  void cut_torn_ends();

 private:
  std::string place_of(SegmentId segment) const;
  std::optional<Checkpoint> open(std::size_t index, Tick latest);
  void take_journal(std::size_t index, std::string journal);
  void note(const Header& header);
  void report_rest();

  Archive& archive_;
  std::string world_;
  Report report_;
  std::vector<Segment> segments_;

  std::optional<std::size_t> index_;
  std::string journal_;
  // This many bytes have been read from `journal_`.
  std::size_t read_bytes_ = 0;
  Tick next_tick_ = 0;

  std::uint64_t newest_epoch_ = 0;
  Tick furthest_tick_ = 0;
  std::vector<std::pair<SegmentId, std::size_t>> torn_ends_;
};

}  // namespace mobmind::store
