#include "replication/replicator.h"

#include <algorithm>

namespace mobmind::replication {

namespace {

// A follower's region moves only once its player is this far from the centre.
constexpr float kFollowSlack = 2;
// An entity may stand a little outside the cell that it is filed under.
constexpr float kFilingSlack = 0.1F;
// A client that is so many seconds behind gets no cues.
constexpr double kLagWithoutCues = 1;

template <class Body>
const Body* body_as(const Event& event) {
  return std::get_if<Body>(&event.body);
}

}  // namespace

Replicator::Replicator(int tick_rate, const Limits& limits)
    : limits_(limits),
      mirror_(tick_rate),
      history_(static_cast<std::size_t>(limits.history_seconds * tick_rate), limits.history_bytes),
      rewind_(tick_rate) {}

void Replicator::restore(std::vector<EntityState> entities) {
  for (EntityState& entity : entities) mirror_.set_entity(std::move(entity));
}

void Replicator::apply(const Frame& frame, std::uint32_t tick_micros, std::uint8_t overload) {
  drop_abandoned_views();
  mirror_.start_tick(frame.tick);
  rewind_.forget_old(frame.tick);
  record_.header = {frame.tick, tick_micros, overload};
  for (std::size_t i = 0; i < frame.events.size(); ++i) {
    prefetch_for(std::span(frame.events).subspan(i));
    const Event& event = frame.events[i];
    if (const std::optional<FixtureState> fixture = fixture_in(event.body)) {
      take_fixture(event, *fixture);
    } else if (event.subject == Subject::world) {
      take_world_event(event);
    } else {
      take_entity_event(event);
    }
  }
  // Entering comes after all the events, so that it shows the end of the tick.
  for (const Crossing& crossing : frame.crossings) {
    if (!mirror_.holds(crossing.slot)) continue;
    interest_.place(crossing.slot, {crossing.x, crossing.z});
    if (!views_.empty()) moved_items_.push_back(crossing.slot);
  }
  follow_players();
  for (const Item item : moved_items_) {
    if (mirror_.holds(item)) review_watchers(item);
  }
  deliver();
  record_.events.clear();
  moved_items_.clear();
  arrivals_.clear();
  departures_.clear();
  repeated_warnings_.clear();
  restatements_.clear();
}

// The entities of a tick's events lie all over memory.
void Replicator::prefetch_for(std::span<const Event> coming) const {
  constexpr std::size_t kAhead = 6;
  if (coming.size() <= 3 * kAhead) return;
  prefetch(&coming[3 * kAhead]);
  mirror_.prefetch_entity(coming[2 * kAhead].slot);
  interest_.prefetch_entry(coming[2 * kAhead].slot);
  mirror_.prefetch_motion(coming[kAhead].slot);
  interest_.prefetch_watchers(coming[kAhead].slot);
}

void Replicator::apply_silently(const Frame& frame) {
  for (const std::unique_ptr<View>& view : views_) {
    if (view && view->stage != View::Stage::blank) resync(*view, ResyncCause::server_behind);
  }
  apply(frame);
}

void Replicator::take_entity_event(const Event& event) {
  const Slot slot = event.slot;
  if (const auto* spawned = body_as<event::Spawned>(event)) {
    mirror_.apply(event);
    introduce(slot, spawned->at);
  } else if (const auto* joined = body_as<event::PlayerJoined>(event)) {
    mirror_.apply(event);
    introduce(slot, joined->at);
    if (const auto found = followers_.find(event.entity); found != followers_.end()) {
      for (View* view : found->second) interest_.watch(slot, *view);
    }
    moved_players_.push_back(event.entity);
  } else if (!mirror_.holds(slot) || mirror_.is_echo(event)) {
    return;
  } else if (const auto* placed = body_as<event::Placed>(event)) {
    hide_distant_jump(slot, event.entity, placed->at);
  } else if (const auto* moved = body_as<event::PlayerMoved>(event)) {
    hide_distant_jump(slot, event.entity, moved->at);
    moved_players_.push_back(event.entity);
  } else if (body_as<event::PlayerLeft>(event) != nullptr) {
    moved_players_.push_back(event.entity);
  } else if (const auto* profile = body_as<event::ProfileChanged>(event);
             profile != nullptr && profile->hidden != mirror_.entity(slot).hidden) {
    mirror_.apply(event);
    hide_from_strangers(slot);
    moved_items_.push_back(slot);
  }
  publish(event, slot);
  rewind_.note(mirror_, event);
  // The events that were applied above, to learn who may see them, change nothing a second time.
  mirror_.apply(event);
  if (!mirror_.holds(slot)) interest_.remove(slot);
}

// Only the views of the whole world are told of what happens in no particular place, but the light
// falls everywhere.
void Replicator::take_world_event(const Event& event) {
  Numbers numbers;
  if (body_as<event::Light>(event) != nullptr) {
    light_ = event;
    for (const std::unique_ptr<View>& view : views_) {
      if (view && view->subscription.interest != InterestKind::none) offer(event, *view, numbers);
    }
    return;
  }
  const EntityId betrayed = mirror_.betrayed_by(event.body);
  const auto offer_to = [&](View& view) {
    if (view.may_locate(betrayed)) offer(event, view, numbers);
  };
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (HasPlace<Body>) {
          interest_.for_each_view_over(cell_of(flat(place_of(body))), offer_to);
        }
      },
      event.body);
  for (View* view : whole_world_views_) offer_to(*view);
}

void Replicator::take_fixture(const Event& event, const FixtureState& fixture) {
  const Item item = mirror_.set_fixture(fixture.key, event.body);
  if (!fixture.present) {
    interest_.place(item, cell_of(flat(fixture.at)));
    hide_from_strangers(item);
    publish(event, item);
    interest_.remove(item);
    mirror_.remove_fixture(item);
    // Another fixture may take its index within this tick.
    departures_.erase(item);
    return;
  }
  // A fixture's event holds its whole state, so it also serves those who see it for the first time.
  introduce(item, fixture.at);
  hide_from_strangers(item);
  hide_distant_jump(item, kNoEntity, fixture.at);
  publish(event, item);
}

void Replicator::introduce(Item item, Vec3 at) {
  const Cell cell = cell_of(flat(at));
  interest_.place(item, cell);
  interest_.for_each_view_over(cell, [&](View& view) {
    if (may_show(item, view)) interest_.watch(item, view);
  });
}

// A view that follows a player is that player's client. The other kinds need an unscoped token.
bool Replicator::may_show(Item item, const View& view) const {
  return view.subscription.interest != InterestKind::follow ||
         mirror_.is_visible_to(item, view.subscription.player);
}

void Replicator::hide_from_strangers(Item item) {
  for (std::size_t i = interest_.watchers_of(item).size(); i-- > 0;) {
    View& view = *interest_.watchers_of(item)[i];
    if (!may_show(item, view)) leave(item, view);
  }
}

// A client that comes upon a windup is told of it again, so that it can draw the warning.
std::optional<Event> Replicator::warning_for(Item item, const View& view) const {
  std::optional<Event> warning = mirror_.warning_of(item);
  const bool is_wanted = warning && view.subscription.repeats_warnings &&
                         view.kinds[kind_of(warning->body)] &&
                         view.may_locate(mirror_.betrayed_by(warning->body));
  return is_wanted ? warning : std::nullopt;
}

// Those whose region it jumps out of are told that it left, and not where it went.
void Replicator::hide_distant_jump(Item item, EntityId id, Vec3 to) {
  const Cell cell = cell_of(flat(to));
  for (std::size_t i = interest_.watchers_of(item).size(); i-- > 0;) {
    View& view = *interest_.watchers_of(item)[i];
    if (view.follows(id) || view.region.widened().contains(cell)) continue;
    leave(item, view);
    // It may be back before the tick ends.
    moved_items_.push_back(item);
  }
}

void Replicator::publish(const Event& event, Item item) {
  Numbers numbers;
  const EntityId betrayed = mirror_.betrayed_by(event.body);
  const std::span<View* const> watchers = interest_.watchers_of(item);
  const bool is_cue = !watchers.empty() && treatment_of(event.body) == Treatment::cue;
  const Vec2 at = is_cue ? flat(mirror_.state_of(item).at) : Vec2(0);
  for (View* view : watchers) {
    const bool is_too_far = is_cue && view->subscription.thin &&
                            view->subscription.interest == InterestKind::follow &&
                            glm::distance(view->region.min, at) > limits_.cue_radius + kFollowSlack;
    if (!is_too_far && view->may_locate(betrayed)) offer(event, *view, numbers);
  }
  for (View* view : whole_world_views_) {
    if (view->holds_by_count(item)) offer(event, *view, numbers);
  }
}

void Replicator::offer(const Event& event, View& view, Numbers& numbers) {
  if (!view.kinds[kind_of(event.body)]) return;
  const Encoding encoding = view.recipient.encoding;
  std::optional<std::uint32_t>& number = numbers[static_cast<std::size_t>(encoding)];
  if (!number) number = encoder_.add_event(record_.events, encoding, event);
  view.events.push_back(*number);
}

Region Replicator::region_for(const Subscription& subscription) const {
  if (subscription.interest == InterestKind::area) {
    return {subscription.min, subscription.max, kFilingSlack};
  }
  if (subscription.interest == InterestKind::follow) {
    if (const std::optional<Vec3> at = mirror_.player_position(subscription.player)) {
      return {flat(*at), flat(*at), subscription.radius + kFollowSlack + kFilingSlack};
    }
  }
  return {};
}

void Replicator::follow_players() {
  for (const EntityId player : moved_players_) {
    const auto found = followers_.find(player);
    if (found == followers_.end()) continue;
    const std::optional<Vec3> at = mirror_.player_position(player);
    for (View* view : found->second) {
      const bool moves =
          at ? view->region.empty() || glm::distance(view->region.min, flat(*at)) > kFollowSlack
             : view->subscription.ends_with_player;
      if (moves) move_region(*view, region_for(view->subscription));
    }
  }
  moved_players_.clear();
}

void Replicator::move_region(View& view, const Region& region) {
  const Region old = view.region;
  interest_.set_region(view, region);
  interest_.for_each_cell(old.widened(), region.widened(), [&](Cell cell) {
    for (const Item item : interest_.items_in(cell)) leave(item, view);
  });
  interest_.for_each_cell(region, old, [&](Cell cell) {
    for (const Item item : interest_.items_in(cell)) enter(item, view);
  });
}

void Replicator::review_watchers(Item item) {
  const Cell cell = interest_.cell_of_item(item);
  for (std::size_t i = interest_.watchers_of(item).size(); i-- > 0;) {
    View& view = *interest_.watchers_of(item)[i];
    if (!view.region.widened().contains(cell)) leave(item, view);
  }
  interest_.for_each_view_over(cell, [&](View& view) { enter(item, view); });
}

void Replicator::enter(Item item, View& view) {
  if (!may_show(item, view) || !interest_.watch(item, view)) return;
  const Encoding encoding = view.recipient.encoding;
  std::optional<std::uint32_t>& number = arrivals_[item][static_cast<std::size_t>(encoding)];
  if (!number) number = encoder_.add_arrival(record_.events, encoding, mirror_, item);
  view.events.push_back(*number);
  if (const std::optional<Event> warning = warning_for(item, view))
    offer(*warning, view, repeated_warnings_[item]);
}

void Replicator::leave(Item item, View& view) {
  if (!interest_.unwatch(item, view)) return;
  const Encoding encoding = view.recipient.encoding;
  std::optional<std::uint32_t>& number = departures_[item][static_cast<std::size_t>(encoding)];
  if (!number) number = encoder_.add_departure(record_.events, encoding, mirror_, item);
  view.events.push_back(*number);
}

void Replicator::deliver() {
  if (views_.empty()) return history_.clear();
  record_.lists.clear();
  record_.ends.clear();
  record_.thinned.clear();
  for (const std::unique_ptr<View>& view : views_) {
    record_.thinned.push_back(view && view->subscription.thin && thin(*view));
    if (view) {
      record_.lists.insert(record_.lists.end(), view->events.begin(), view->events.end());
      view->events.clear();
    }
    record_.ends.push_back(static_cast<std::uint32_t>(record_.lists.size()));
  }
  for (const std::unique_ptr<View>& view : views_) {
    if (!view || view->subscriber == nullptr || view->stage == View::Stage::blank) continue;
    const Backlog backlog = view->subscriber->backlog();
    const bool without_cues =
        backlog.bytes > limits_.max_queue_bytes / 4 || backlog.seconds > kLagWithoutCues;
    const Bytes batch = build_batch(record_, *view, without_cues);
    if (backlog.bytes + batch.size() > limits_.max_queue_bytes ||
        backlog.seconds > limits_.max_lag_seconds) {
      resync(*view, ResyncCause::slow_reader);
    } else {
      view->subscriber->send(batch);
    }
  }
  history_.add(record_);
}

Bytes Replicator::build_batch(const TickRecord& record, View& view, bool without_cues) {
  std::span<const std::uint32_t> events = record.list_of(view.index);
  if (without_cues) {
    chosen_.assign(events.begin(), events.end());
    std::erase_if(chosen_,
                  [&](auto event) { return record.events.treatment(event) == Treatment::cue; });
    events = chosen_;
  }
  BatchHeader header = record.header;
  header.thinned = record.thinned[view.index];
  header.cues_dropped = without_cues || header.thinned;
  ++counts_.batches;
  counts_.batches_without_cues += without_cues ? 1 : 0;
  counts_.thinned_batches += header.thinned ? 1 : 0;
  counts_.events += events.size();
  return encoder_.batch(header, record.events, events, view.recipient);
}

Replicator::Resumable Replicator::find_stream(std::uint64_t stream, Tick tick) const {
  const auto found = streams_.find(stream);
  if (found == streams_.end()) return {nullptr, "the stream is unknown or has ended"};
  View& view = *found->second;
  if (tick < view.stream_start || tick > mirror_.tick()) {
    return {nullptr, "the stream never held that tick"};
  }
  std::size_t bytes = 0;
  for (Tick before = tick; before < mirror_.tick(); ++before) {
    const TickRecord* record = history_.find(before + 1);
    if (record == nullptr) return {nullptr, "the history does not reach back to that tick"};
    bytes += kBatchBytes;
    for (const std::uint32_t event : record->list_of(view.index)) {
      if (record->events.treatment(event) != Treatment::cue)
        bytes += record->events.wire_bytes(event);
    }
    if (bytes > limits_.max_queue_bytes / 2) return {nullptr, "too much was missed"};
  }
  return {&view, {}};
}

void Replicator::resume(View& view, Tick tick, Subscriber& subscriber) {
  if (Subscriber* earlier = std::exchange(view.subscriber, &subscriber)) earlier->on_replaced();
  std::erase(detached_, &view);
  view.wanted.reset();
  // The batches that were lost may have defined names.
  view.recipient.known_names.clear();
  // A send that finds the server short of memory may end the stream, or shorten the history.
  for (; tick < mirror_.tick() && view.subscriber != nullptr && view.stream != 0; ++tick) {
    const TickRecord* record = history_.find(tick + 1);
    if (record == nullptr) return resync(view, ResyncCause::server_behind);
    subscriber.send(build_batch(*record, view, true));
  }
}

void Replicator::for_each_near(Vec3 centre, float radius, Tick tick,
                               const std::function<void(const EntityState&, Vec3)>& visit) const {
  const Region region{flat(centre), flat(centre),
                      radius + kFilingSlack + rewind_.farthest_walk(mirror_.tick() - tick)};
  std::vector<Item> items;
  interest_.for_each_cell(region, {}, [&](Cell cell) {
    std::ranges::copy(interest_.items_in(cell), std::back_inserter(items));
  });
  rewind_.for_each_jump_after(tick, [&](Slot slot) { items.push_back(slot); });
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  for (const Item item : items) {
    if (is_fixture(item) || !mirror_.holds(item)) continue;
    const EntityState& entity = mirror_.entity(item);
    if (const std::optional<Vec3> at = rewind_.position_at(entity, tick)) visit(entity, *at);
  }
}

bool Replicator::holds(const View& view, Slot slot, EntityId id) const {
  return mirror_.holds(slot) && mirror_.id_of(slot) == id &&
         (view.holds_by_count(slot) || interest_.is_watched_by(slot, view));
}

}  // namespace mobmind::replication
