#pragma once

// The world builder is the thread for work that would hold up a tick or the network: making,
// recovering and destroying worlds, and reading their files again. Any thread may call its
// functions.

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <thread>

#include "cluster/records.h"
#include "content/loading/world_loader.h"
#include "runtime/tick/running_world.h"
#include "runtime/worlds/recovery.h"
#include "store/recording_reader.h"

namespace mobmind::runtime {

enum class Opening {
  // It fails if the archive has a world of that name.
  create,
  // It needs only the name.
  recover,
  // A recovered world is stepped or not as the order says.
  recover_or_create
};

struct WorldOrder {
  request::CreateWorld wanted;
  Opening opening = Opening::create;
  // A cluster chooses it. 0 takes one above the clock and all of the world's recording.
  Epoch epoch = 0;
};

// This is a world that has run its tick 0, or has been recovered.
struct NewWorld {
  // It is null if it failed, and then `error` says why.
  std::shared_ptr<RunningWorld> world;
  std::string error;
  std::shared_ptr<const Level> level;
  TickOutput first_tick;
  // This was the template's latest when the world was made.
  Reload reload;

  // Where there is an archive, this is the state with which its recording starts or goes on.
  std::optional<store::Checkpoint> checkpoint;
  store::SegmentId last_segment = 0;
  // All that leads up to that state is durable, so the world need not wait for the checkpoint.
  bool follows_durable = false;
  request::CreateWorld wanted;
};

// This is a template whose files have been read again. No world has taken it yet.
struct Reread {
  ReloadedTemplate report;
  // Unless the report has an error, one of these two is set.
  Reload reload;
  std::shared_ptr<const LoadedWorld> added;
};

// It replaces each folder by the world files in it, in order of name. It throws InputError.
std::vector<std::string> template_files(const std::vector<std::string>& paths);
// It throws InputError for a template that this server cannot run.
void check_template(const Settings& settings, const LoadedWorld& world, bool is_name_taken);

class WorldBuilder {
 public:
  // It is called on this thread.
  using OnReload = std::function<void(std::vector<Reread>)>;

  // The archive may be null. `on_reload` gets the templates whose files have changed by themselves.
  WorldBuilder(const Context& context, const Workers& workers, store::Archive* archive,
               OnReload on_reload);
  ~WorldBuilder() { stop(); }
  void stop();

  void add_template(std::shared_ptr<const LoadedWorld> source);
  // `done` is called on this thread.
  void make(const WorldOrder& order, std::function<void(std::shared_ptr<NewWorld>)> done);
  void dispose(std::shared_ptr<RunningWorld> world);

  // It keeps a copy of a world that another node still runs, so that make() has little left to do.
  // `done` is called once, with whether the copy has caught up, or else cannot be exact.
  void shadow(const std::string& name, std::function<void(bool)> done);
  void drop_shadow(const std::string& name);
  // Without a loader, a reload finds no new templates.
  void use_loader(std::shared_ptr<WorldLoader> loader);
  // It reads every template, whether or not its files have changed, and looks for new ones.
  void reload_all(OnReload done);
  // New worlds of the template start under these rules from now on.
  void adopt(const std::string& name, Reload reload);

 private:
  // Stamps are each file's time and size, which are both -1 while it is missing.
  using Stamps = std::vector<std::pair<std::int64_t, std::int64_t>>;
  struct Template {
    std::shared_ptr<const LoadedWorld> source;
    Reload reload;
    std::vector<std::filesystem::path> files;
    Stamps loaded;
    Stamps seen;
    Stamps level;
  };

  struct Shadow {
    std::unique_ptr<Recovery> recovery;
    std::function<void(bool)> done;
  };

  static Stamps stamps_of(const std::vector<std::filesystem::path>& files);
  void post(std::function<void()> task);
  void run();
  const Template& template_named(const std::string& name) const;
  Epoch next_epoch(Epoch above) {
    return last_epoch_ = cluster::epoch_after(std::max(last_epoch_, above));
  }
  NewWorld create_or_recover(const WorldOrder& order);
  NewWorld create(const WorldOrder& order);
  // With `only_exactly`, it returns null for a recording of another build or level.
  std::unique_ptr<Recovery> begin_recovery(const std::string& name, store::RecordingReader reader,
                                           bool only_exactly);
  NewWorld finish_recovery(const WorldOrder& order, Recovery& recovery);
  bool keep_up(const std::string& name, Shadow& shadow);
  void reload_changed();
  void keep_template(const std::shared_ptr<const LoadedWorld>& source);
  Reread reload(Template& source);
  void find_new_templates(std::vector<Reread>& rereads);

  Context context_;
  const Workers& workers_;
  store::Archive* archive_;
  OnReload on_reload_;
  // Only the builder's thread uses these.
  std::map<std::string, Template> templates_;
  std::shared_ptr<WorldLoader> loader_;
  std::map<std::string, Shadow> shadows_;
  Epoch last_epoch_ = 0;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace mobmind::runtime
