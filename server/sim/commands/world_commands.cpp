// These commands change what the whole world shares: signals, counters and the light.

#include <fmt/format.h>

#include "sim/commands/handlers.h"
#include "sim/lifecycle/daylight.h"

namespace mobmind::handlers {

Outcome run(WorldState& world, const command::SendSignal& send) {
  const RuleHolder* group = world.find_group(send.group);
  if (group == nullptr && !send.group.empty()) return unknown_name("group", send.group);
  const Handle source = world.handle_for(send.source);
  // A signal that no rule waits for is only an event, and one that is on its way is heard once.
  if (const auto known = world.known_signals.find(send.signal);
      known != world.known_signals.end()) {
    std::vector<SentSignal>& signals = world.agenda.signals;
    const SentSignal sent{known->second, group != nullptr ? group->name : Name(), source,
                          world.now};
    const auto is_same = [&](const SentSignal& each) {
      return each.signal == sent.signal && each.group == sent.group && each.source == source &&
             each.sent == world.now;
    };
    if (std::ranges::none_of(signals, is_same)) {
      if (signals.size() >= limits::kSignals)
        return Refused{Refusal::limit, "signal",
                       fmt::format("{} signals are waiting to be heard", limits::kSignals)};
      signals.push_back(sent);
    }
  }
  const event::Signal signal{send.signal, send.group};
  source ? world.emit(source.slot, signal) : world.emit(signal);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Count& count) {
  auto& counters = world.agenda.counters;
  if (!counters.contains(count.counter) && counters.size() >= limits::kCounters) {
    return Refused{Refusal::limit, "counter",
                   fmt::format("a world holds at most {} counters", limits::kCounters)};
  }
  std::int32_t& value = counters[count.counter];
  const std::int64_t sum =
      std::int64_t{count.set.value_or(value)} + count.add.value_or(count.set ? 0 : 1);
  value = static_cast<std::int32_t>(std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX));
  world.agenda.has_counted = true;
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetLight& set) {
  world.agenda.fixed_light = set.ambient >= 0 ? std::optional(set.ambient) : std::nullopt;
  update_daylight(world);
  announce_light(world);
  return std::nullopt;
}

}  // namespace mobmind::handlers
