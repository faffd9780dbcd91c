#pragma once

// An unpacker turns the compact encoding back into plain messages, so that nothing else in the
// library or in a game has to know of it. A Session has its own.

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "mobmind/wire.h"

namespace mobmind::client {

// It must see every batch and snapshot of one stream, in order, also across a resume.
class Unpacker {
 public:
  // This takes a verified message. It gives that one if it has no `packed`, a plain one that is
  // valid until the next call if it has, and null if that is malformed.
  const wire::ServerMessage* unpack(const wire::ServerMessage& message);
  // These are the bytes of the plain message that it last made, without a size in front.
  std::span<const std::uint8_t> buffer() const {
    return {builder_.GetBufferPointer(), builder_.GetSize()};
  }

 private:
  struct Owner {
    EntityId id = 0;
    wire::Subject subject = wire::Subject::world;
  };
  using Events = flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<wire::Event>>>;

  // This gives a null offset if the bytes are malformed.
  Events unpack_events(const flatbuffers::Vector<std::uint8_t>& packed);

  std::unordered_map<std::uint64_t, Owner> owners_;
  std::unordered_map<std::uint64_t, std::string> names_;
  std::vector<flatbuffers::Offset<wire::Event>> events_;
  flatbuffers::FlatBufferBuilder builder_;
};

}  // namespace mobmind::client
