// This file is the life of a view. A snapshot is not a copy of one tick: each piece shows some more
// items as they are now, and from then on the view gets their events. So a snapshot of any size
// needs no memory, and goes as slowly as its client reads.

#include <algorithm>
#include <random>

#include "replication/replicator.h"

namespace mobmind::replication {

namespace {

constexpr std::size_t kLargestPiece = std::size_t{64} << 10;
// This is the size of a Left, near enough.
constexpr std::size_t kDepartureBytes = 32;
// A snapshot waits for a client that is so many seconds behind, which leaves room for its batches.
constexpr double kLagWithoutPieces = 0.5;
constexpr std::uint32_t kAll = ~std::uint32_t{0};

// Whoever knows it can take the stream over, so it must not be guessable.
std::uint64_t new_stream_key() {
  thread_local std::random_device device;
  return (std::uint64_t{device()} << 32 | device()) | 1;
}

}  // namespace

View& Replicator::attach(Subscriber& subscriber, const Subscription& subscription,
                         Encoding encoding) {
  drop_abandoned_views();
  auto place = std::find(views_.begin(), views_.end(), nullptr);
  if (place == views_.end()) place = views_.emplace(place);
  *place = std::make_unique<View>();
  View& view = **place;
  view.index = static_cast<std::uint32_t>(place - views_.begin());
  view.subscriber = &subscriber;
  view.recipient.encoding = encoding;
  want_snapshot(view, subscription);
  return view;
}

void Replicator::subscribe(View& view, const Subscription& subscription) {
  want_snapshot(view, subscription);
}

// It only marks the view, since a subscriber may call it in the middle of a tick.
void Replicator::detach(View& view, bool resumable) {
  view.subscriber = nullptr;
  view.detached_at = mirror_.tick();
  if (!resumable || detached_.size() >= limits_.max_detached) end_stream(view);
  detached_.push_back(&view);
}

void Replicator::resync(View& view, ResyncCause cause) {
  make_blank(view);
  if (view.subscriber == nullptr) return;
  view.resync_cause = cause;
  want_snapshot(view, view.wanted.value_or(view.subscription));
  view.subscriber->on_resync(cause);
}

void Replicator::drop_abandoned_views() {
  std::erase_if(detached_, [&](View* view) {
    const bool in_history =
        view->detached_at == mirror_.tick() || history_.find(view->detached_at + 1) != nullptr;
    if (view->stream != 0 && in_history) return false;
    make_blank(*view);
    if (view->waits_for_piece) std::erase(waiting_, view);
    views_[view->index].reset();
    return true;
  });
  while (!views_.empty() && !views_.back()) views_.pop_back();
}

void Replicator::end_stream(View& view) { streams_.erase(std::exchange(view.stream, 0)); }

void Replicator::make_blank(View& view) {
  interest_.for_each_cell(view.region.widened(), {}, [&](Cell cell) {
    for (const Item item : interest_.items_in(cell)) interest_.unwatch(item, view);
  });
  const Subscription subscription = view.subscription;
  adopt(view, {});
  view.subscription = subscription;
  view.stage = View::Stage::blank;
  view.withheld = {};
  end_stream(view);
}

// It files the view under a subscription. What it holds is the caller's business.
void Replicator::adopt(View& view, const Subscription& subscription) {
  std::erase(whole_world_views_, &view);
  if (const auto found = followers_.find(view.subscription.player); found != followers_.end()) {
    std::erase(found->second, &view);
    if (found->second.empty()) followers_.erase(found);
  }
  view.subscription = subscription;
  view.kinds = subscription.kinds | structural_kinds();
  view.slots_sent = view.fixtures_sent = 0;
  view.cells_to_send = {};
  view.items_to_send = {};
  if (subscription.interest == InterestKind::world) whole_world_views_.push_back(&view);
  if (subscription.interest == InterestKind::follow) {
    followers_[subscription.player].push_back(&view);
  }
  interest_.set_region(view, region_for(subscription));
  interest_.for_each_cell(view.region, {}, [&](Cell cell) { view.cells_to_send.push_back(cell); });
}

// The work waits for the view's turn, so a client that subscribes without pause delays nobody.
void Replicator::want_snapshot(View& view, const Subscription& subscription) {
  view.wanted = subscription;
  if (!std::exchange(view.waits_for_piece, true)) waiting_.push_back(&view);
}

std::size_t Replicator::piece_bytes() const {
  return std::min(kLargestPiece, limits_.max_queue_bytes / 16);
}

bool Replicator::has_room_for_piece(View& view) const {
  const Backlog backlog = view.subscriber->backlog();
  return backlog.bytes < piece_bytes() && backlog.seconds < kLagWithoutPieces;
}

bool Replicator::send_piece() {
  for (std::size_t turns = waiting_.size(); turns > 0; --turns) {
    View& view = *waiting_.front();
    waiting_.pop_front();
    const bool due =
        view.subscriber != nullptr && (view.wanted || view.stage == View::Stage::filling);
    const bool has_room = due && has_room_for_piece(view);
    if (has_room) send_piece_to(view);
    view.waits_for_piece = due && (view.wanted || view.stage != View::Stage::complete);
    if (view.waits_for_piece) waiting_.push_back(&view);
    if (has_room) return true;
  }
  return false;
}

// It writes the departures that open a snapshot of the difference, or returns true for a reset.
bool Replicator::begin_snapshot(View& view) {
  const Subscription next = *std::exchange(view.wanted, std::nullopt);
  std::vector<Item> leaving;
  interest_.for_each_cell(view.region.widened(), region_for(next).widened(), [&](Cell cell) {
    for (const Item item : interest_.items_in(cell)) {
      if (interest_.unwatch(item, view)) leaving.push_back(item);
    }
  });
  // What one player's client may see, another's may not.
  if (next.interest == InterestKind::follow && !view.follows(next.player)) {
    interest_.for_each_cell(view.region.widened(), {}, [&](Cell cell) {
      for (const Item item : interest_.items_in(cell)) {
        if (mirror_.is_visible_to(item, next.player)) continue;
        if (interest_.unwatch(item, view)) leaving.push_back(item);
      }
    });
  }
  const bool reset = view.stage == View::Stage::blank || next.kinds != view.subscription.kinds ||
                     next.thin != view.subscription.thin ||
                     view.subscription.interest == InterestKind::world ||
                     next.interest == InterestKind::world ||
                     leaving.size() * kDepartureBytes > limits_.max_queue_bytes / 8;
  if (reset) {
    make_blank(view);
  } else {
    for (const Item item : leaving) {
      chosen_.push_back(encoder_.add_departure(piece_, view.recipient.encoding, mirror_, item));
      view.withheld.erase(item);
    }
  }
  end_stream(view);
  adopt(view, next);
  view.stage = View::Stage::filling;
  return reset;
}

// It counts the item as held.
std::optional<Item> Replicator::next_to_send(View& view) {
  if (view.subscription.interest == InterestKind::world) {
    while (view.fixtures_sent < mirror_.fixture_count()) {
      const Item item = view.fixtures_sent++ | kFixtureBit;
      if (mirror_.holds(item)) return item;
    }
    view.fixtures_sent = kAll;
    while (view.slots_sent < mirror_.slot_count()) {
      if (mirror_.holds(view.slots_sent++)) return view.slots_sent - 1;
    }
    view.slots_sent = kAll;
    return std::nullopt;
  }
  while (!view.items_to_send.empty() || !view.cells_to_send.empty()) {
    if (view.items_to_send.empty()) {
      const std::span<const Item> items = interest_.items_in(view.cells_to_send.back());
      view.items_to_send.assign(items.begin(), items.end());
      view.cells_to_send.pop_back();
      continue;
    }
    const Item item = view.items_to_send.back();
    view.items_to_send.pop_back();
    // Since the lists were made, it may have gone, moved away, or entered with a batch.
    if (mirror_.holds(item) && view.region.contains(interest_.cell_of_item(item)) &&
        may_show(item, view) && interest_.watch(item, view)) {
      return item;
    }
  }
  return std::nullopt;
}

void Replicator::send_piece_to(View& view) {
  piece_.clear();
  chosen_.clear();
  SnapshotHeader header{.tick = mirror_.tick(), .reset = view.wanted && begin_snapshot(view)};
  header.subscription = view.subscription.id;
  header.resync = std::exchange(view.resync_cause, std::nullopt);
  const Encoding encoding = view.recipient.encoding;
  while (!header.last && piece_.size() < piece_bytes()) {
    const std::optional<Item> item = next_to_send(view);
    header.last = !item;
    if (!item) break;
    chosen_.push_back(encoder_.add_arrival(piece_, encoding, mirror_, *item));
    if (const std::optional<Event> warning = warning_for(*item, view)) {
      chosen_.push_back(encoder_.add_event(piece_, encoding, *warning));
    }
  }
  if (header.last) {
    if (light_ && view.subscription.interest != InterestKind::none &&
        view.kinds[kind_of(light_->body)]) {
      chosen_.push_back(encoder_.add_event(piece_, encoding, *light_));
    }
    view.stage = View::Stage::complete;
    view.stream = header.stream = new_stream_key();
    view.stream_start = mirror_.tick();
    streams_[view.stream] = &view;
  }
  ++counts_.pieces;
  view.subscriber->send(encoder_.snapshot(header, piece_, chosen_, view.recipient));
}

}  // namespace mobmind::replication
