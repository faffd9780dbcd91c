#pragma once

#include <mobmind/wire.h>

#include <functional>
#include <string>
#include <vector>

#include "load/id_table.h"

namespace mobmind::sample {

// This holds one client's messages, across its reconnects, to the order that docs/protocol.md
// promises: ticks without gaps, no event of an entity that is not held, and for each mob (changed
// found changed* lost)*. The subscription must include the three target events.
class StreamChecker {
 public:
  explicit StreamChecker(std::function<void(std::string)> on_violation)
      : on_violation_(std::move(on_violation)) {}

  void check(const wire::ServerMessage& message);

 private:
  struct Held {
    client::EntityId target = 0;
    // This is true between the first target_changed and its target_found.
    bool awaits_found = false;
  };
  using Events = flatbuffers::Vector<flatbuffers::Offset<wire::Event>>;

  void check_welcome(const wire::Welcome& welcome);
  void check_snapshot(const wire::Snapshot& snapshot);
  void check_batch(const wire::Batch& batch);
  void check_events(const Events* events);
  void check_event(const wire::Event& event);
  // This returns what is wrong, or null.
  const char* follow_target(Held& mob, const wire::Event& event);
  void report(const wire::Event& event, const char* complaint);

  std::function<void(std::string)> on_violation_;
  std::uint64_t epoch_ = 0;
  client::Tick tick_ = 0;
  bool needs_reset_ = true;
  IdTable<Held> held_;
  // These are the mobs that got a first target in this message.
  std::vector<client::EntityId> newly_aimed_;
};

}  // namespace mobmind::sample
