// Whatever a batch's packed bytes are, the C++ client must refuse them or make a valid message.
// The first byte says where they are cut into two batches, so that the second meets what the first
// has left behind.

#include <mobmind/replica.h>
#include <mobmind/unpacker.h>

#include <algorithm>

#include "require.h"

namespace {

namespace wire = mobmind::wire;
using mobmind::client::Bytes;

void unpack(mobmind::client::Unpacker& unpacker, Bytes packed) {
  flatbuffers::FlatBufferBuilder builder;
  const auto bytes = builder.CreateVector(packed.data(), packed.size());
  const auto batch = wire::CreateBatch(builder, 7, 0, 0, 0, false, bytes);
  builder.Finish(wire::CreateServerMessage(builder, wire::ServerBody::Batch, batch.Union()));
  const wire::ServerMessage* message =
      unpacker.unpack(*wire::GetServerMessage(builder.GetBufferPointer()));
  if (message == nullptr) return;
  const Bytes made = unpacker.buffer();
  flatbuffers::Verifier verifier(made.data(), made.size());
  require(wire::VerifyServerMessageBuffer(verifier), "an unpacked message is valid");
  for (const wire::Event* event : *message->body_as_Batch()->events()) {
    require(mobmind::client::is_known(*event), "an unpacked event has a body");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const Bytes packed(data + 1, size - 1);
  const std::size_t cut = std::min<std::size_t>(data[0], packed.size());
  mobmind::client::Unpacker unpacker;
  unpack(unpacker, packed.first(cut));
  unpack(unpacker, packed.subspan(cut));
  return 0;
}
