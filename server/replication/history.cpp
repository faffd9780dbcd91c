#include "replication/history.h"

namespace mobmind::replication {

std::span<const std::uint32_t> TickRecord::list_of(std::uint32_t view) const {
  const std::uint32_t begin = view == 0 ? 0 : ends[view - 1];
  return std::span(lists).subspan(begin, ends[view] - begin);
}

std::size_t TickRecord::memory_bytes() const {
  return sizeof(*this) + events.memory_bytes() +
         (lists.capacity() + ends.capacity()) * sizeof(std::uint32_t);
}

void History::add(const TickRecord& record) {
  if (record.lists.size() * sizeof(std::uint32_t) > max_bytes_) return clear();
  bytes_ += records_.emplace_back(record).memory_bytes();
  shrink_to(max_bytes_);
}

void History::shrink_to(std::size_t bytes) {
  while (records_.size() > max_ticks_ || bytes_ > bytes) {
    bytes_ -= records_.front().memory_bytes();
    records_.pop_front();
  }
}

void History::clear() {
  records_.clear();
  bytes_ = 0;
}

const TickRecord* History::find(Tick tick) const {
  if (records_.empty() || tick < records_.front().header.tick) return nullptr;
  const std::size_t index = tick - records_.front().header.tick;
  return index < records_.size() ? &records_[index] : nullptr;
}

}  // namespace mobmind::replication
