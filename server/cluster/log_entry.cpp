#include "cluster/log_entry.h"

#include <charconv>
#include <vector>

namespace mobmind::cluster {

namespace {

// The header is numbers with spaces between: the version, the epoch, the previous message, and then
// six for each segment.
constexpr std::uint64_t kEntryVersion = 1;
constexpr std::size_t kLeadingNumbers = 3;
constexpr std::size_t kSegmentNumbers = 6;

}  // namespace

std::string encode(const LogEntry& entry) {
  std::string text = std::to_string(kEntryVersion);
  const auto add = [&](std::initializer_list<std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers) text.append(" ").append(std::to_string(number));
  };
  add({entry.epoch, entry.previous});
  for (const auto& [id, place] : entry.segments) {
    add({id, place.since, place.checkpoint.bytes, place.checkpoint.last, place.journal.bytes,
         place.journal.last});
  }
  return text;
}

std::optional<LogEntry> decode_entry(std::string_view header, std::uint64_t sequence) {
  std::vector<std::uint64_t> numbers;
  const char* end = header.data() + header.size();
  for (const char* at = header.data(); at != end;) {
    const auto [stop, error] = std::from_chars(at, end, numbers.emplace_back());
    if (error != std::errc() || (stop != end && *stop != ' ')) return std::nullopt;
    at = stop == end ? end : stop + 1;
  }
  if (numbers.size() % kSegmentNumbers != kLeadingNumbers || numbers[0] != kEntryVersion) {
    return std::nullopt;
  }
  const auto chain_at = [&](std::size_t i) {
    const bool ends_here = numbers[i] > 0 && numbers[i + 1] == Chain::kThisEntry;
    return Chain{numbers[i], ends_here ? sequence : numbers[i + 1]};
  };
  LogEntry entry{numbers[1], numbers[2]};
  for (std::size_t i = kLeadingNumbers; i < numbers.size(); i += kSegmentNumbers) {
    entry.segments[numbers[i]] = {numbers[i + 1], chain_at(i + 2), chain_at(i + 4)};
  }
  return entry;
}

}  // namespace mobmind::cluster
