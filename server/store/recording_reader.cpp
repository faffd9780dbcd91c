#include "store/recording_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mobmind::store {

RecordingReader::RecordingReader(Archive& archive, std::string world, Report report)
    : archive_(archive),
      world_(std::move(world)),
      report_(std::move(report)),
      segments_(archive.segments(world_)) {}

std::string RecordingReader::place_of(SegmentId segment) const {
  return fmt::format("{}, segment {}", archive_.place_of(world_), segment);
}

std::optional<Checkpoint> RecordingReader::open_before(Tick tick) {
  for (std::size_t index = segments_.size(); index-- > 0;) {
    if (std::optional<Checkpoint> checkpoint = open(index, tick)) return checkpoint;
  }
  return std::nullopt;
}

std::optional<Checkpoint> RecordingReader::open_next() {
  for (std::size_t index = index_ ? *index_ + 1 : 0; index < segments_.size(); ++index) {
    if (std::optional<Checkpoint> checkpoint = open(index, kNever)) return checkpoint;
  }
  return std::nullopt;
}

std::optional<Checkpoint> RecordingReader::open(std::size_t index, Tick latest) {
  Segment& segment = segments_[index];
  if (segment.checkpoint_bytes == 0) return std::nullopt;
  const std::string place = place_of(segment.id);
  const std::string bytes = archive_.read_checkpoint(world_, segment.id);
  const std::optional<Sealed> sealed = unseal_checkpoint(bytes, place);
  if (!sealed) {
    report_(place + ": the checkpoint is corrupt, and is passed over");
    segment.checkpoint_bytes = 0;
    return std::nullopt;
  }
  note(sealed->header);
  if (sealed->header.end_tick > latest) return std::nullopt;
  next_tick_ = sealed->header.end_tick;
  take_journal(index, archive_.read_journal(world_, segment.id));
  return decode_checkpoint(*sealed, place);
}

void RecordingReader::take_journal(std::size_t index, std::string journal) {
  index_ = index;
  journal_ = std::move(journal);
  read_bytes_ = 0;
}

std::optional<Block> RecordingReader::next_block() {
  std::string_view rest = std::string_view(journal_).substr(read_bytes_);
  if (rest.empty()) return std::nullopt;
  const std::optional<Sealed> sealed = unseal_block(rest, place());
  if (!sealed || sealed->header.first_tick != next_tick_ || sealed->header.end_tick < next_tick_) {
    report_rest();
    journal_.resize(read_bytes_);
    return std::nullopt;
  }
  note(sealed->header);
  read_bytes_ = journal_.size() - rest.size();
  next_tick_ = sealed->header.end_tick;
  return decode_block(*sealed, place());
}

void RecordingReader::report_rest() {
  const std::string_view rest = std::string_view(journal_).substr(read_bytes_);
  if (holds_a_block(rest)) {
    return report_(fmt::format(
        "{}: the journal is corrupt at byte {}, so its {} bytes from tick {} on cannot be replayed",
        place(), read_bytes_, rest.size(), next_tick_));
  }
  report_(fmt::format("{}: the journal has a torn tail; the {} bytes after tick {} are cut off",
                      place(), rest.size(), next_tick_ - 1));
  torn_ends_.emplace_back(segment(), read_bytes_);
}

// A later segment begins only once this one is whole, so the list must be read first.
void RecordingReader::refresh() {
  const SegmentId open_segment = segment();
  std::vector<Segment> latest = archive_.segments(world_);
  const auto found = std::ranges::find(latest, open_segment, &Segment::id);
  if (found == latest.end()) throw ArchiveError(Fault::later, place() + " has been pruned");
  index_ = found - latest.begin();
  segments_ = std::move(latest);
  journal_ += archive_.read_journal_from(world_, open_segment, journal_.size());
}

bool RecordingReader::follow() {
  for (std::size_t index = index_.value() + 1; index < segments_.size(); ++index) {
    const std::string place = place_of(segments_[index].id);
    std::string journal = archive_.read_journal(world_, segments_[index].id);
    std::string_view rest = journal;
    std::optional<Sealed> block = unseal_block(rest, place);
    if (block && block->header.follows == segment() && block->header.first_tick == next_tick_) {
      take_journal(index, std::move(journal));
      return true;
    }
    for (; block; block = unseal_block(rest, place)) note(block->header);
  }
  return false;
}

void RecordingReader::note(const Header& header) {
  newest_epoch_ = std::max(newest_epoch_, header.epoch);
  furthest_tick_ = std::max(furthest_tick_, header.end_tick);
}

void RecordingReader::cut_torn_ends() {
  for (const auto& [segment, size] : std::exchange(torn_ends_, {})) {
    archive_.cut_journal(world_, segment, size);
  }
}

}  // namespace mobmind::store
