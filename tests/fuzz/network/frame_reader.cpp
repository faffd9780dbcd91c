// However a stream is cut, the reader must find the frames that a plain walk over it finds.
// The first byte sets the limit, and the second where the cuts fall.

#include "net/frame_reader.h"

#include <algorithm>
#include <cstring>

#include "core/random.h"
#include "require.h"

namespace {

using mobmind::net::Bytes;
using mobmind::net::FrameReader;
using mobmind::net::kPrefixBytes;

struct Reading {
  std::vector<std::vector<std::uint8_t>> frames;
  FrameReader::Status end = FrameReader::Status::need_more;
  bool operator==(const Reading&) const = default;
};

Reading walk(Bytes stream, std::size_t limit) {
  Reading reading;
  while (stream.size() >= kPrefixBytes) {
    std::uint32_t size = 0;
    std::memcpy(&size, stream.data(), kPrefixBytes);
    if (size == 0) reading.end = FrameReader::Status::empty;
    if (size > limit) reading.end = FrameReader::Status::too_large;
    if (size == 0 || size > limit || stream.size() < kPrefixBytes + size) break;
    const Bytes frame = stream.first(kPrefixBytes + size);
    reading.frames.emplace_back(frame.begin(), frame.end());
    stream = stream.subspan(frame.size());
  }
  return reading;
}

Reading read_in_parts(Bytes stream, std::size_t limit, std::uint8_t longest_part) {
  Reading reading;
  FrameReader reader(limit);
  mobmind::Random random(longest_part);
  while (!stream.empty()) {
    const std::size_t size =
        std::min<std::size_t>(1 + random.below(longest_part + 1U), stream.size());
    // Its own allocation, so that the sanitizer sees a read past it or after it.
    const std::vector<std::uint8_t> part(stream.data(), stream.data() + size);
    stream = stream.subspan(size);
    for (Bytes input = part; !input.empty();) {
      const FrameReader::Status status = reader.read(input);
      if (status == FrameReader::Status::need_more) continue;
      if (status != FrameReader::Status::frame) return {reading.frames, status};
      const Bytes frame = reader.frame();
      require(reinterpret_cast<std::uintptr_t>(frame.data()) % mobmind::net::kFrameAlignment == 0,
              "a frame is aligned");
      reading.frames.emplace_back(frame.begin(), frame.end());
    }
  }
  return reading;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::size_t limit = std::size_t{data[0]} * data[0];
  const Bytes stream(data + 2, size - 2);
  require(read_in_parts(stream, limit, data[1]) == walk(stream, limit), "cuts change nothing");
  return 0;
}
