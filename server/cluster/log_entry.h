#pragma once

// The header of each message of a recording, which is all that a new owner needs to find the rest.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mobmind::cluster {

// Bytes spread over messages, each of which names the one before it.
struct Chain {
  // Stands for the sequence of the entry that holds it, which is not known before it is stored.
  static constexpr std::uint64_t kThisEntry = 0;

  std::uint64_t bytes = 0;
  std::uint64_t last = 0;
  bool operator==(const Chain&) const = default;
};

struct SegmentPlace {
  // None of its messages has a lower sequence.
  std::uint64_t since = 0;
  Chain checkpoint;
  Chain journal;
  bool operator==(const SegmentPlace&) const = default;
};

struct LogEntry {
  // Of the owner that wrote it.
  std::uint64_t epoch = 0;
  // The message before this one in its chain, or 0.
  std::uint64_t previous = 0;
  // The whole recording once this entry is stored. Empty in a piece of a checkpoint.
  std::map<std::uint64_t, SegmentPlace> segments;
  bool operator==(const LogEntry&) const = default;
};

std::string encode(const LogEntry& entry);
// Of the message with this sequence. Nothing if it is malformed or of a newer version.
std::optional<LogEntry> decode_entry(std::string_view header, std::uint64_t sequence);

}  // namespace mobmind::cluster
