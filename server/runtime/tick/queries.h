#pragma once

// Queries are the requests that only read a world. The tick thread answers them between ticks.

#include "runtime/tick/running_world.h"

namespace mobmind::runtime {

struct Query {
  Epoch world = 0;
  Caller caller;
  RequestBody question;
  // The caller may learn only of what is in its interest.
  bool scoped = false;
  // For an area, the network thread has found these, and only the walls are left to check.
  AreaAnswer found;
};

struct AddressedReply {
  SessionId session = 0;
  Reply reply;
  // For a scoped caller, these are the mob that was asked about, and where each entity named is
  // kept, by which the network thread tells whether the caller holds it.
  EntityId about = kNoEntity;
  std::map<EntityId, Slot> slots;
};

// It answers the requests that only read a world.
AddressedReply answer_query(const World& world, const Query& query);

}  // namespace mobmind::runtime
