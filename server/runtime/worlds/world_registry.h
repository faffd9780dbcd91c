#pragma once

// The world registry holds the templates and the worlds that run here. It starts and ends worlds,
// which with an archive takes several steps. Only the network thread may use it.

#include <unordered_map>

#include "runtime/transfer/transfer_router.h"
#include "runtime/worlds/directory.h"
#include "runtime/worlds/outcome_queue.h"
#include "runtime/worlds/world_builder.h"
#include "runtime/worlds/world_stream.h"

namespace mobmind::runtime {

class WorldRegistry {
 public:
  // It gets the world, or else null and the cause.
  using Started = std::function<void(const WorldInfo*, const std::string&)>;
  // It gets whether the archive did all that was asked. The world's name is then free.
  using Ended = std::function<void(bool)>;

  // Without a writer, nothing is recorded.
  WorldRegistry(NetworkContext& context, WorldBuilder& builder, Directory& directory,
                TransferRouter& transfers, store::Writer* writer)
      : outcomes(context.stats, writer != nullptr),
        context_(context),
        builder_(builder),
        directory_(directory),
        transfers_(transfers),
        writer_(writer) {}

  void add_template(std::shared_ptr<const LoadedWorld> source);
  std::vector<std::string> template_names() const;
  const LoadedWorld* find_template(const std::string& name) const;
  // It reads every world file again. A caller whose session is 0 gets no reply.
  void reload(const Caller& caller);
  // It gives each template's worlds their new rules, if all of them can take these.
  void take_rereads(std::vector<Reread> rereads, const Caller& caller);
  std::function<void(const std::string&)> on_new_template = [](const std::string&) {};

  // It calls `done` later, unless it returns a refusal.
  std::optional<Refused> start_world(const WorldOrder& order, Started done);
  void start_replay(NewWorld& made);
  // The world stops for good. It is handed to `erase` once its outcomes have all been acknowledged,
  // and the caller is answered then, or else as soon as its end is durable.
  void end_world(WorldStream& world, const Caller& caller);
  std::function<void(const Caller&, const WorldInfo&)> erase;
  // It is called with the name of a world that no longer answers here.
  std::function<void(const std::string&)> on_closed = [](const std::string&) {};
  // `before_closing` is called once the recording has gone, or has failed to at the first attempt.
  void destroy_world(WorldStream& world, const std::function<void()>& before_closing);
  // It stores all that the world has done, trying for `patience` seconds, and then closes its
  // clients.
  void stop_world(WorldStream& world, const Close& farewell, double patience, const Ended& done);
  // This is the same for a world whose next owner has it loaded, and so needs only the journal.
  void pass_to_heir(WorldStream& world, const Close& farewell, double patience, const Ended& done);
  void shadow(const std::string& name, std::function<void(bool)> done) {
    builder_.shadow(name, std::move(done));
  }
  void drop_shadow(const std::string& name) { builder_.drop_shadow(name); }
  void stop_all_worlds(double patience, const Ended& done);
  // It closes the world's clients at once, and stores nothing more.
  void drop_world(WorldStream& world, const Close& farewell, const Ended& done);
  // It is called with the name of a world that has been dropped because the archive fenced it off.
  std::function<void(const std::string&)> on_fenced = [](const std::string&) {};

  // It is called with what would start a world again that a fault has stopped.
  std::function<void(const WorldOrder&)> on_failed = [](const WorldOrder&) {};

  WorldStream* find_world(const std::string& name);
  // A world that is starting or stopping counts too.
  bool knows_world(const std::string& name) const { return epochs_.contains(name); }

  // Clients may join while `is_open` holds. One that names no world gets `first_world`.
  bool is_open = false;
  std::string first_world;

  void take(Output& output);

  OutcomeQueue outcomes;

 private:
  // This is a world whose first checkpoint is being stored.
  struct Starting {
    std::shared_ptr<NewWorld> made;
    Started done;
    std::shared_ptr<store::Recording> recording;
    std::vector<store::SavedHost> hosts;
    std::set<HostId> owners;
    std::vector<store::MobTransfer> departed;
  };

  WorldStream* find_epoch(Epoch epoch);
  void take_tick(TickOutput& output);
  void take_outcomes(OutcomesChanged& changed);
  void take_failure(const WorldFailed& failure);
  void close_world(WorldStream& world, const Close& farewell, double patience, bool with_checkpoint,
                   const Ended& done);
  void watch_for_expiry(WorldStream& world);
  void confirm_end(WorldStream& world);
  void erase_world(WorldStream& world);
  void finish_reload(std::vector<Reread>& rereads, const std::set<Epoch>& checked,
                     const Caller& caller);
  void take_new_world(const std::string& name, std::shared_ptr<NewWorld> made, const Started& done);
  store::Writer::Listener listen_to_recording(Epoch epoch);
  void finish_start(Epoch epoch);
  WorldStream& open_world(NewWorld& made);
  void take_durable(Epoch epoch, const store::Marks& marks);
  void take_fence(Epoch epoch, const std::string& why);
  void close_stream(Epoch epoch, const Close& farewell);
  store::Writer::Done free_name_then(const std::string& name, const Ended& done);

  NetworkContext& context_;
  WorldBuilder& builder_;
  Directory& directory_;
  TransferRouter& transfers_;
  store::Writer* writer_;

  std::map<std::string, std::shared_ptr<const LoadedWorld>> templates_;
  std::map<std::string, Reload> reloads_;
  // It includes the worlds that are still being made, as 0, and those that the writer still holds.
  std::map<std::string, Epoch> epochs_;
  std::map<Epoch, Starting> starting_;
  std::unordered_map<Epoch, std::shared_ptr<WorldStream>> streams_;
};

// It refuses a CreateWorld whose template is unknown.
Refused unknown_template(const std::string& name);
// It refuses a CreateWorld whose name is that of a world which is ending.
Refused still_ending(const std::string& name);

}  // namespace mobmind::runtime
