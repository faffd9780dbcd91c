#pragma once

// This archive keeps recordings in a JetStream stream. Each world has two subjects:
//
//   log         Pieces of the journal, and empty entries that commit a checkpoint or a change of
//               owner. The broker stores one only if it directly follows the last that its writer
//               knows, so once a new owner has written here, the old one can add nothing.
//   checkpoint  Pieces of checkpoints, which count only once the log names them. Each checkpoint
//               adds its numbers to the subject, so that an unfinished one can be purged alone.

#include "cluster/broker.h"
#include "cluster/log_entry.h"
#include "cluster/records.h"
#include "store/archive.h"

namespace mobmind::cluster {

class StreamArchive final : public store::Archive {
 public:
  explicit StreamArchive(Broker& broker) : broker_(broker) {}

  // This node has claimed the world. Its first call about it then fences every earlier owner.
  void open(const WorldRecord& world);
  // Its heir may read it from now on, which fences nobody.
  void watch(WorldRecord world);
  // Calls about the world are `fenced` from now on. None of these three waits for the broker.
  void close(const std::string& world);
  // It erases all of a destroyed world. It throws BrokerError.
  void erase(std::uint64_t incarnation);

  std::string place_of(const std::string& world) const override;
  std::vector<std::string> worlds() override;
  std::vector<store::Segment> segments(const std::string& world) override;
  std::string read_checkpoint(const std::string& world, store::SegmentId segment) override;
  std::string read_journal(const std::string& world, store::SegmentId segment) override;
  std::string read_journal_from(const std::string& world, store::SegmentId segment,
                                std::uint64_t offset) override;
  void append(std::span<store::Append> appends) override;
  void put_checkpoint(const std::string& world, store::SegmentId segment,
                      std::string_view bytes) override;
  void cut_journal(const std::string&, store::SegmentId, std::uint64_t) override {}
  void prune(const std::string& world, store::SegmentId first_kept) override;
  void forget(const std::string& world) override;

 private:
  struct Recording;
  struct Appending;

  std::shared_ptr<Recording> find(const std::string& world) const;
  std::string subject_of(std::uint64_t incarnation, std::string_view part) const;
  // These want the recording's lock.
  void learn_head(Recording& recording);
  void make_sure(Recording& recording);
  Write write_of(const Recording& recording, const LogEntry& entry, std::string_view bytes) const;
  void commit(Recording& recording, const std::function<void(LogEntry&)>& change);
  void purge_before(Recording& recording, store::SegmentId first_kept);
  std::optional<Write> next_piece(Appending& appending);

  void append_together(std::span<store::Append> appends);
  std::string read(const std::string& world, store::SegmentId segment, Chain SegmentPlace::*part,
                   std::uint64_t offset = 0);
  Chain write_pieces(const Recording& recording, store::SegmentId segment, std::string_view bytes);
  std::size_t piece_bytes() const;
  void make_room_if_full();
  template <class Work>
  auto as_archive(Work work);

  Broker& broker_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Recording>> recordings_;
};

}  // namespace mobmind::cluster
