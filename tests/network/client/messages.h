#pragma once

// These build server messages by hand.

#include <mobmind/client.h>

#include <functional>
#include <vector>

namespace mobmind::testing {

using Builder = flatbuffers::FlatBufferBuilder;
using Frame = std::vector<std::uint8_t>;
using AnyEvent = std::function<flatbuffers::Offset<wire::Event>(Builder&)>;
using Events = std::vector<AnyEvent>;

template <class Write>
Frame message(Write write) {
  Builder builder;
  const auto body = write(builder);
  const auto kind = []<class Body>(flatbuffers::Offset<Body>) {
    return wire::ServerBodyTraits<Body>::enum_value;
  }(body);
  builder.FinishSizePrefixed(wire::CreateServerMessage(builder, kind, body.Union()));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

// This is an event of a mob, or of the world when the id is 0.
template <class Write>
AnyEvent event(client::EntityId id, Write write, wire::Subject subject = wire::Subject::mob) {
  return [=](Builder& builder) {
    return [&]<class Body>(flatbuffers::Offset<Body> body) {
      return wire::CreateEvent(builder, id, id == 0 ? wire::Subject::world : subject,
                               wire::EventBodyTraits<Body>::enum_value, body.Union());
    }(write(builder));
  };
}

inline auto encoded(Builder& builder, const Events& events) {
  std::vector<flatbuffers::Offset<wire::Event>> tables;
  for (const AnyEvent& each : events) tables.push_back(each(builder));
  return builder.CreateVector(tables);
}

struct WelcomeFields {
  bool resumed = false;
  bool host_known = false;
  std::uint64_t last_sequence = 0;
  std::uint64_t epoch = 77;
  std::uint32_t max_frame_bytes = 1 << 20;
  bool journalled = false;
};

// This welcomes a client to the world "crypt" at 10 Hz, as the host "h1", with a heartbeat of 1,000
// s.
inline Frame welcome(WelcomeFields fields = {}) {
  return message([&](Builder& b) {
    return wire::CreateWelcomeDirect(
        b, 1, "test", wire::Role::host,
        wire::CreateWorldInfoDirect(b, "crypt", "", fields.epoch, 0, 10), fields.resumed, "",
        1'000'000, 3'000'000, fields.max_frame_bytes, "h1", fields.host_known, fields.last_sequence,
        fields.journalled);
  });
}

// Its stream is 55.
inline Frame snapshot(client::Tick tick, const Events& events = {}, bool reset = true,
                      bool last = true, std::uint32_t subscription = 0) {
  return message([&](Builder& b) {
    return wire::CreateSnapshot(b, tick, reset, last, subscription, 55, encoded(b, events));
  });
}

inline Frame batch(client::Tick tick, const Events& events = {}) {
  return message([&](Builder& b) { return wire::CreateBatch(b, tick, encoded(b, events)); });
}

// This is a ghoul at the origin that faces +Z, sees 10 m in 90 degrees and turns 90 degrees a
// second.
inline AnyEvent entered(client::EntityId id, client::EntityId target = 0) {
  return event(id, [=](Builder& b) {
    const auto name = b.CreateString("ghoul");
    wire::EnteredBuilder body(b);
    body.add_archetype(name);
    body.add_target(target);
    body.add_health(100);
    body.add_sight_radius(10);
    body.add_sight_angle(90);
    body.add_turn_rate(90);
    return body.Finish();
  });
}

inline AnyEvent left(client::EntityId id) { return event(id, wire::CreateLeft); }

inline AnyEvent changed(client::EntityId id, client::EntityId target,
                        client::EntityId previous = 0) {
  return event(id, [=](Builder& b) { return wire::CreateTargetChanged(b, target, previous); });
}

inline AnyEvent found(client::EntityId id, client::EntityId target) {
  return event(id, [=](Builder& b) { return wire::CreateTargetFound(b, target); });
}

inline AnyEvent lost(client::EntityId id, client::EntityId target) {
  return event(id, [=](Builder& b) { return wire::CreateTargetLost(b, target); });
}

// The mob goes from the origin at 2 m/s.
inline AnyEvent moving(client::EntityId id, const std::vector<wire::Vec3>& points,
                       bool strafing = false, bool advisory = false) {
  return event(id, [=](Builder& b) {
    const wire::Vec3 origin;
    return wire::CreateMoveTargetDirect(b, &origin, &points.back(), &points, 2, wire::Gait::walk, 0,
                                        strafing, advisory);
  });
}

inline const wire::ServerMessage& read(const Frame& frame) {
  return *wire::GetSizePrefixedServerMessage(frame.data());
}

inline const wire::ClientMessage& read_client(const Frame& frame) {
  return *flatbuffers::GetSizePrefixedRoot<wire::ClientMessage>(frame.data());
}

}  // namespace mobmind::testing
