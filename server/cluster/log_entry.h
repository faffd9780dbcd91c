#pragma once

// A log entry is the header of each message of a recording, which is all that a new owner needs to
// find the rest.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mobmind::cluster {

// A chain is bytes spread over messages, each of which names the one before it.
struct Chain {
  // It stands for the sequence of the entry that holds it, which is not known before it is stored.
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
  // This is the epoch of the owner that wrote it.
  std::uint64_t epoch = 0;
  // This is the message before this one in its chain, or 0.
  std::uint64_t previous = 0;
  // This describes the whole recording once this entry is stored. It is empty in a piece of a
  // checkpoint.
  std::map<std::uint64_t, SegmentPlace> segments;
  bool operator==(const LogEntry&) const = default;
};

std::string encode(const LogEntry& entry);
// It decodes the header of the message with this sequence. It returns nothing if it is malformed or
// of a newer version.
std::optional<LogEntry> decode_entry(std::string_view header, std::uint64_t sequence);

}  // namespace mobmind::cluster
