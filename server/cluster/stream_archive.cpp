#include "cluster/stream_archive.h"

#include <fmt/core.h>

#include "core/text.h"

namespace mobmind::cluster {

namespace {

using store::ArchiveError;
using store::Fault;

// A piece is well under the broker's 1 MiB, and small enough not to hold up a lease's renewal.
constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
constexpr std::size_t kWorldsTogether = 256;
// An earlier owner can slip its own writes in between this one's read and write.
constexpr int kMostTries = 8;

// No entry of a log is newer than this, so a watcher never takes itself for fenced.
constexpr Epoch kWatcher = ~Epoch{0};

}  // namespace

template <class Work>
auto StreamArchive::as_archive(Work work) {
  try {
    return work();
  } catch (const BrokerError& error) {
    make_room_if_full();
    throw ArchiveError(Fault::later, error.what());
  }
}

struct StreamArchive::Recording {
  const std::uint64_t incarnation;
  const Epoch epoch;

  std::mutex mutex;
  // This is the last entry of the log.
  LogEntry head;
  std::uint64_t head_sequence = 0;
  // It is false after a write that failed, since it may have been stored all the same.
  bool knows_head = false;
  bool has_fenced_others = false;

  // Earlier segments have been purged, though the head may still list them.
  store::SegmentId first_kept = 0;

  LogEntry next_entry() const {
    return {.epoch = epoch,
            .segments = {head.segments.lower_bound(first_kept), head.segments.end()}};
  }

  void stored(const Write& write, std::uint64_t sequence) {
    head = *decode_entry(write.header, sequence);
    head_sequence = sequence;
    knows_head = has_fenced_others = true;
  }
};

struct StreamArchive::Appending {
  store::Append& append;
  std::shared_ptr<Recording> recording;
  std::unique_lock<std::mutex> lock;
  int conflicts = 0;
};

void StreamArchive::open(const WorldRecord& world) {
  const std::lock_guard lock(mutex_);
  recordings_[world.name].reset(new Recording{world.incarnation, world.epoch});
}

void StreamArchive::watch(WorldRecord world) {
  world.epoch = kWatcher;
  open(world);
}

void StreamArchive::close(const std::string& world) {
  const std::lock_guard lock(mutex_);
  recordings_.erase(world);
}

void StreamArchive::erase(std::uint64_t incarnation) {
  broker_.erase_before(broker_.recording_stream(), subject_of(incarnation, "*"), 0);
}

std::shared_ptr<StreamArchive::Recording> StreamArchive::find(const std::string& world) const {
  const std::lock_guard lock(mutex_);
  const auto found = recordings_.find(world);
  if (found == recordings_.end()) throw ArchiveError(Fault::fenced, "this node does not own it");
  return found->second;
}

std::string StreamArchive::subject_of(std::uint64_t incarnation, std::string_view part) const {
  return fmt::format("{}{}.{}", broker_.recording_prefix(), incarnation, part);
}

std::string StreamArchive::place_of(const std::string& world) const {
  return fmt::format("the broker's recording of {}", quote(world));
}

std::vector<std::string> StreamArchive::worlds() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, recording] : recordings_) names.push_back(name);
  return names;
}

void StreamArchive::learn_head(Recording& recording) {
  if (recording.knows_head) return;
  const std::optional<Message> last =
      broker_.read_last(broker_.recording_stream(), subject_of(recording.incarnation, "log"));
  if (!last && recording.has_fenced_others) {
    throw ArchiveError(Fault::fenced, "its recording has been erased");
  }
  const std::optional<LogEntry> head =
      last ? decode_entry(last->header, last->sequence) : LogEntry{};
  if (!head) throw ArchiveError(Fault::fenced, "its recording is of a newer release, or malformed");
  if (head->epoch > recording.epoch) throw ArchiveError(Fault::fenced, "another node has taken it");
  recording.head = *head;
  recording.head_sequence = last ? last->sequence : 0;
  recording.knows_head = true;
}

// What is read after this is final, since nobody with an older epoch can add to it.
void StreamArchive::make_sure(Recording& recording) {
  const bool only_watches = recording.epoch == kWatcher;
  if (only_watches) recording.knows_head = false;
  learn_head(recording);
  if (!only_watches && recording.head.epoch != recording.epoch) commit(recording, [](LogEntry&) {});
}

Write StreamArchive::write_of(const Recording& recording, const LogEntry& entry,
                              std::string_view bytes) const {
  Write write{subject_of(recording.incarnation, "log"), encode(entry), bytes,
              recording.head_sequence};
  // The id is the same for a repeat, but not for another entry in the same place.
  write.id = fmt::format("{}-{}-{:x}", recording.incarnation, recording.head_sequence,
                         std::hash<std::string>()(write.header));
  return write;
}

void StreamArchive::commit(Recording& recording, const std::function<void(LogEntry&)>& change) {
  for (int tries = 0; tries < kMostTries; ++tries) {
    learn_head(recording);
    LogEntry entry = recording.next_entry();
    change(entry);
    const Write write = write_of(recording, entry, {});
    recording.knows_head = false;
    if (const auto sequence = broker_.write(write)) return recording.stored(write, *sequence);
  }
  throw BrokerError("another node keeps writing to the recording");
}

std::vector<store::Segment> StreamArchive::segments(const std::string& world) {
  const std::shared_ptr<Recording> recording = find(world);
  const LogEntry entry = as_archive([&] {
    const std::lock_guard lock(recording->mutex);
    make_sure(*recording);
    return recording->next_entry();
  });
  std::vector<store::Segment> all;
  for (const auto& [id, place] : entry.segments) {
    all.push_back({id, place.checkpoint.bytes, place.journal.bytes});
  }
  return all;
}

std::string StreamArchive::read_checkpoint(const std::string& world, store::SegmentId segment) {
  return as_archive([&] { return read(world, segment, &SegmentPlace::checkpoint); });
}

std::string StreamArchive::read_journal(const std::string& world, store::SegmentId segment) {
  return read_journal_from(world, segment, 0);
}

std::string StreamArchive::read_journal_from(const std::string& world, store::SegmentId segment,
                                             std::uint64_t offset) {
  return as_archive([&] { return read(world, segment, &SegmentPlace::journal, offset); });
}

// What the broker has lost reads as zeros, which the recording's checksums then report.
std::string StreamArchive::read(const std::string& world, store::SegmentId segment,
                                Chain SegmentPlace::*part, std::uint64_t offset) {
  const std::shared_ptr<Recording> recording = find(world);
  std::unique_lock lock(recording->mutex);
  make_sure(*recording);
  const auto place = recording->head.segments.find(segment);
  Chain left = place != recording->head.segments.end() ? place->second.*part : Chain{};
  lock.unlock();

  std::string bytes(left.bytes, '\0');
  while (left.bytes > offset && left.last != 0) {
    const std::optional<Message> piece = broker_.read(broker_.recording_stream(), left.last);
    const auto entry = piece ? decode_entry(piece->header, left.last) : std::nullopt;
    if (!entry || piece->payload.empty() || piece->payload.size() > left.bytes) break;
    left = {left.bytes - piece->payload.size(), entry->previous};
    bytes.replace(left.bytes, piece->payload.size(), piece->payload);
  }
  return std::move(bytes.erase(0, offset));
}

std::size_t StreamArchive::piece_bytes() const {
  return std::min(kPieceBytes, broker_.largest_payload());
}

void StreamArchive::append(std::span<store::Append> appends) {
  for (std::size_t first = 0; first < appends.size(); first += kWorldsTogether) {
    append_together(appends.subspan(first, std::min(kWorldsTogether, appends.size() - first)));
  }
  make_room_if_full();
}

// It returns nothing once all of it is stored, which a repeated append may find from the start.
std::optional<Write> StreamArchive::next_piece(Appending& appending) {
  const store::Append& append = appending.append;
  Recording& recording = *appending.recording;
  make_sure(recording);
  LogEntry entry = recording.next_entry();
  Chain& journal = entry.segments.try_emplace(append.segment, SegmentPlace{recording.head_sequence})
                       .first->second.journal;
  if (journal.bytes >= append.offset + append.bytes.size()) return std::nullopt;
  if (journal.bytes < append.offset) {
    recording.knows_head = false;
    throw ArchiveError(Fault::later, "the broker lacks a part of the journal that it had stored");
  }
  const std::string_view piece = append.bytes.substr(journal.bytes - append.offset, piece_bytes());
  entry.previous = journal.last;
  journal = {journal.bytes + piece.size(), Chain::kThisEntry};
  return write_of(recording, entry, piece);
}

void StreamArchive::append_together(std::span<store::Append> appends) {
  std::vector<Appending> all;
  for (store::Append& append : appends) all.push_back({append});
  // Once the broker has failed one of them, the others need not each wait to find that out.
  std::optional<ArchiveError> outage;
  while (true) {
    std::vector<Write> writes;
    std::vector<Appending*> writers;
    for (Appending& appending : all) {
      if (appending.append.failure) continue;
      try {
        if (!appending.recording) {
          appending.recording = find(appending.append.world);
          appending.lock = std::unique_lock(appending.recording->mutex);
        }
        if (outage && !appending.recording->knows_head) throw ArchiveError(*outage);
        if (std::optional<Write> write = next_piece(appending)) {
          writes.push_back(std::move(*write));
          writers.push_back(&appending);
        }
      } catch (const BrokerError& error) {
        appending.append.failure = outage = ArchiveError(Fault::later, error.what());
      } catch (const ArchiveError& error) {
        appending.append.failure = error;
      }
    }
    if (writes.empty()) return;
    const std::vector<Receipt> receipts = broker_.write_all(writes);
    for (std::size_t i = 0; i < writes.size(); ++i) {
      Recording& recording = *writers[i]->recording;
      recording.knows_head = false;
      if (receipts[i].sequence != 0) {
        recording.stored(writes[i], receipts[i].sequence);
      } else if (!receipts[i].is_conflict || ++writers[i]->conflicts == kMostTries) {
        writers[i]->append.failure = ArchiveError(Fault::later, receipts[i].error);
      }
    }
  }
}

void StreamArchive::put_checkpoint(const std::string& world, store::SegmentId segment,
                                   std::string_view bytes) {
  const std::shared_ptr<Recording> recording = find(world);
  as_archive([&] {
    std::unique_lock lock(recording->mutex);
    make_sure(*recording);
    const std::uint64_t since = recording->head_sequence;
    const auto known = recording->head.segments.find(segment);
    if (known != recording->head.segments.end() && known->second.checkpoint.bytes > 0) return;
    lock.unlock();

    const Chain chain = write_pieces(*recording, segment, bytes);
    lock.lock();
    commit(*recording, [&](LogEntry& entry) {
      SegmentPlace& place = entry.segments.try_emplace(segment, SegmentPlace{since}).first->second;
      place.since = std::min(place.since, since);
      place.checkpoint = chain;
    });
  });
}

Chain StreamArchive::write_pieces(const Recording& recording, store::SegmentId segment,
                                  std::string_view bytes) {
  const std::string subject =
      subject_of(recording.incarnation, fmt::format("checkpoint-{}-{}", recording.epoch, segment));
  Chain chain;
  while (chain.bytes < bytes.size()) {
    const std::string_view piece = bytes.substr(chain.bytes, piece_bytes());
    const Write write{subject, encode(LogEntry{recording.epoch, chain.last}), piece};
    const Receipt receipt = broker_.write_all({&write, 1}).front();
    // What has been written of it would only keep the stream full.
    if (receipt.is_out_of_room && chain.bytes > 0)
      broker_.erase_before(broker_.recording_stream(), subject, 0);
    if (receipt.sequence == 0) throw BrokerError(receipt.error);
    chain = {chain.bytes + piece.size(), receipt.sequence};
  }
  return chain;
}

// A purge needs no room, so it comes first, and the log hears of it with its next entry.
void StreamArchive::purge_before(Recording& recording, store::SegmentId first_kept) {
  std::uint64_t needed = recording.head_sequence;
  for (const auto& [id, place] : recording.head.segments) {
    if (id >= first_kept) needed = std::min(needed, place.since);
  }
  if (needed > 1)
    broker_.erase_before(broker_.recording_stream(), subject_of(recording.incarnation, "*"),
                         needed);
  recording.first_kept = first_kept;
}

void StreamArchive::prune(const std::string& world, store::SegmentId first_kept) {
  const std::shared_ptr<Recording> recording = find(world);
  as_archive([&] {
    const std::lock_guard lock(recording->mutex);
    purge_before(*recording, first_kept);
  });
}

// In a full broker, every world of this node gives up all but its newest checkpoint.
void StreamArchive::make_room_if_full() {
  if (!broker_.was_out_of_room()) return;
  std::unique_lock all_lock(mutex_);
  const auto all = recordings_;
  all_lock.unlock();
  for (const auto& [name, recording] : all) {
    const std::lock_guard lock(recording->mutex);
    store::SegmentId newest = 0;
    for (const auto& [id, place] : recording->head.segments) {
      if (place.checkpoint.bytes > 0) newest = id;
    }
    if (recording->epoch == kWatcher || newest <= recording->first_kept) continue;
    try {
      purge_before(*recording, newest);
    } catch (const BrokerError&) {
      // The write that failed will be repeated, and lead here again.
      return;
    }
  }
}

void StreamArchive::forget(const std::string& world) {
  as_archive([&] { erase(find(world)->incarnation); });
}

}  // namespace mobmind::cluster
