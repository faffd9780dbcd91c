#pragma once

// Recovery brings a world from the checkpoint that the reader has just opened to the end of its
// journal, and onto its template as that is now: `source`, with `reload` if there has been one. The
// log says what could not be kept. It throws InputError and store::ArchiveError.

#include "runtime/stats.h"
#include "runtime/tick/simulation.h"
#include "store/recording_reader.h"

namespace mobmind::runtime {

struct Recovered {
  std::shared_ptr<Simulation> simulation;
  bool paused = false;
  // This is the segment whose last state it is exactly, or 0.
  store::SegmentId follows = 0;
};

Recovered recover_world(const Context& context, const Workers& workers, const std::string& name,
                        store::RecordingReader& reader, store::Checkpoint checkpoint,
                        const std::shared_ptr<const LoadedWorld>& source, const Reload& reload);

}  // namespace mobmind::runtime
