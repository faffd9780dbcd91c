#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <thread>

#include "runtime/running_world.h"

namespace mobmind::runtime {

// A world that has run its tick 0.
struct NewWorld {
  std::shared_ptr<RunningWorld> world;
  std::shared_ptr<const Level> level;
  TickOutput first_tick;
};

// The thread for work that would hold up a tick or the network: making and destroying worlds, and
// reading their files again. Any thread may call its functions.
class Foundry {
 public:
  // Called on this thread with a template's name and its new rules.
  using OnReload = std::function<void(const std::string&, std::shared_ptr<const Rules>)>;

  Foundry(const Context& context, const Workers& workers, OnReload on_reload);
  ~Foundry() { stop(); }
  void stop();

  void add_template(std::shared_ptr<const LoadedWorld> source);
  // `info` names the world and a template that was added. `done` is called on this thread, with
  // null if the world could not be made.
  void create(const WorldInfo& info, std::uint64_t seed,
              std::function<void(std::shared_ptr<NewWorld>)> done);
  void dispose(std::shared_ptr<RunningWorld> world);
  // Whether or not the files have changed.
  void reload_all();

 private:
  // Each file's time and size, which are both -1 while it is missing.
  using Stamps = std::vector<std::pair<std::int64_t, std::int64_t>>;
  struct Template {
    std::shared_ptr<const LoadedWorld> source;
    std::shared_ptr<const Rules> rules;
    std::vector<std::filesystem::path> files;
    Stamps loaded;
    Stamps seen;
  };

  static Stamps stamps_of(const std::vector<std::filesystem::path>& files);
  void post(std::function<void()> task);
  void run();
  std::shared_ptr<NewWorld> make(const WorldInfo& info, std::uint64_t seed);
  void reload_changed();
  void reload(Template& source);

  Context context_;
  const Workers& workers_;
  OnReload on_reload_;
  // This thread's own.
  std::map<std::string, Template> templates_;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace mobmind::runtime
