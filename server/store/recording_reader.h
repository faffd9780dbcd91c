#pragma once

#include <functional>

#include "store/format.h"

namespace mobmind::store {

// Reads one world's recording: a checkpoint, and then the blocks that carry it on without a break.
// It passes over what is damaged and reports it. Throws InputError and ArchiveError.
class RecordingReader {
 public:
  using Report = std::function<void(const std::string&)>;

  RecordingReader(Archive& archive, std::string world, Report report);

  // The newest whole checkpoint from which `tick` is still to run.
  std::optional<Checkpoint> open_before(Tick tick);
  // The first whole checkpoint after the segment in hand, or the oldest if there is none.
  std::optional<Checkpoint> open_next();

  // Nothing at the end of the segment in hand.
  std::optional<Block> next_block();
  // Moves to the later segment that carries this one on, if there is one.
  bool follow();

  // The segment in hand.
  SegmentId segment() const { return index_ ? segments_[*index_].id : 0; }
  std::string place() const { return place_of(segment()); }
  SegmentId last_segment() const { return segments_.empty() ? 0 : segments_.back().id; }
  // The greatest in all that has been looked at, whether or not it could be used.
  std::uint64_t newest_epoch() const { return newest_epoch_; }
  Tick furthest_tick() const { return furthest_tick_; }

  // Cuts the torn ends that have been met. Only for whoever owns the world.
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
  // Of `journal_`.
  std::size_t read_bytes_ = 0;
  Tick next_tick_ = 0;

  std::uint64_t newest_epoch_ = 0;
  Tick furthest_tick_ = 0;
  std::vector<std::pair<SegmentId, std::size_t>> torn_ends_;
};

}  // namespace mobmind::store
