#pragma once

// Recovery brings a world from a checkpoint to the end of its journal, and onto its template as
// that is now. The log says what could not be kept. It throws InputError and store::ArchiveError.

#include "runtime/stats.h"
#include "runtime/tick/journal_player.h"

namespace mobmind::runtime {

struct Recovered {
  std::shared_ptr<Simulation> simulation;
  bool paused = false;
  // This is the segment whose last state it is exactly, or 0.
  store::SegmentId follows = 0;
};

class Recovery {
 public:
  // The reader has just opened the checkpoint. The template is `source`, with `reload` if there has
  // been one. This runs the journal as far as it goes.
  Recovery(const Context& context, const Workers& workers, std::string name,
           store::RecordingReader reader, store::Checkpoint checkpoint,
           std::shared_ptr<const LoadedWorld> source, Reload reload);
  Recovery(const Recovery&) = delete;
  Recovery& operator=(const Recovery&) = delete;

  // While another node still runs the world, this runs the ticks that it has stored since. It
  // returns whether they were so few that the copy has caught up.
  bool catch_up();
  // The copy stands exactly at the end of the recording.
  bool is_exact() const;

  const store::RecordingReader& reader() const { return reader_; }
  const std::string& template_name() const { return template_name_; }
  bool was_stepped() const { return was_stepped_; }

  // `reload` is the template's latest by now.
  Recovered finish(Reload reload);

 private:
  void warn(std::string_view text) const;
  std::vector<std::string> restore(const std::shared_ptr<const LoadedWorld>& source,
                                   const Reload& reload, store::Checkpoint checkpoint);
  void restore_exactly(store::Checkpoint checkpoint);
  void restore_essentials(store::Checkpoint checkpoint, const std::string& change);
  Tick run_journal();
  void report_losses() const;
  void adopt_content();
  void prepare_to_run();

  Context context_;
  const Workers& workers_;
  std::string name_;
  store::RecordingReader reader_;
  std::shared_ptr<const LoadedWorld> source_;
  Reload reload_;
  std::string template_name_;
  bool was_stepped_;
  Tick first_tick_;
  Clock::time_point began_ = Clock::now();

  std::shared_ptr<Simulation> simulation_;
  std::optional<JournalPlayer> playback_;
  Tick ticks_ = 0;
  bool has_image_ = true;
};

}  // namespace mobmind::runtime
