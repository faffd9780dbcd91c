#include "runtime/tick/simulation.h"

#include <algorithm>

#include "store/fork.h"
#include "store/format.h"

namespace mobmind::runtime {

namespace {

// A setup's mobs and spawners point into its rules. A restored world takes no mobs from there.
WorldSetup setup_under(WorldSetup setup, const std::shared_ptr<const Rules>& rules) {
  setup.mobs.clear();
  if (!rules) return setup;
  for (SpawnerSetup& spawner : std::exchange(setup.spawners, {})) {
    const Name name = setup.rules->archetypes[spawner.archetype].name;
    const auto found = std::ranges::find(rules->archetypes, name, &Archetype::name);
    if (found == rules->archetypes.end()) continue;
    spawner.archetype = static_cast<ArchetypeIndex>(found - rules->archetypes.begin());
    setup.spawners.push_back(std::move(spawner));
  }
  setup.rules = rules;
  return setup;
}

WorldSetup setup_of(const LoadedWorld& source, const store::InstanceOptions& instance) {
  WorldSetup setup = source.setup;
  std::vector<float> factors;
  for_each_field(instance.multiply,
                 [&](std::string_view, float factor) { factors.push_back(factor); });
  auto next = factors.begin();
  for_each_field(setup.multiply, [&](std::string_view, float& factor) { factor *= *next++; });
  return setup;
}

}  // namespace

Simulation::Simulation(const Settings& settings, const Workers& workers,
                       std::shared_ptr<const LoadedWorld> source, std::uint64_t seed,
                       const store::InstanceOptions& instance)
    : source_(std::move(source)),
      gate_(settings, source_->script),
      outcomes_(settings.max_outcomes),
      instance_(instance) {
  WorldSetup setup = setup_of(*source_, instance_);
  if (seed != 0) setup.seed = seed;
  world_ = std::make_unique<World>(setup, options_with(workers));
}

Simulation::Simulation(const Settings& settings, const Workers& workers,
                       std::shared_ptr<const LoadedWorld> source, const Reload& reload,
                       store::Checkpoint checkpoint, std::vector<std::string>& losses)
    : source_(std::move(source)),
      gate_(settings, source_->script),
      outcomes_(settings.max_outcomes),
      instance_(checkpoint.instance) {
  outcomes_.apply(std::move(checkpoint.outcomes));
  const SavedWorld saved{std::move(checkpoint.essentials), std::move(checkpoint.image)};
  world_ = std::make_unique<World>(setup_under(setup_of(*source_, instance_), reload.rules), saved,
                                   losses, options_with(workers));
  gate_.restore(checkpoint, *world_, reload);
}

WorldOptions Simulation::options_with(const Workers& workers) {
  return {.workers = &workers, .on_phase_end = [this](Phase phase) { on_phase_end(phase); }};
}

Settled Simulation::step(Frame& frame, std::uint64_t mark, std::size_t most_weight) {
  world_->set_max_entities(gate_.max_entities());
  world_->step(gate_.seal(*world_, mark, most_weight), frame);
  return gate_.settle(*world_, frame);
}

store::Checkpoint Simulation::save(const WorldInfo& info) const {
  return with_world(save_all_but_world(info));
}

store::Checkpoint Simulation::begin_checkpoint(const WorldInfo& info,
                                               std::optional<std::uint64_t> starting_seed) const {
  store::Checkpoint checkpoint = save_all_but_world(info);
  checkpoint.starting_seed = starting_seed;
  if (world_->mob_count() >= store::kLargeWorld) {
    checkpoint.await_body =
        store::compute_in_child([&] { return store::pack_body(with_world(checkpoint)); });
    if (checkpoint.await_body) return checkpoint;
  }
  return with_world(std::move(checkpoint));
}

store::Checkpoint Simulation::with_world(store::Checkpoint checkpoint) const {
  SavedWorld saved = world_->save();
  checkpoint.essentials = std::move(saved.essentials);
  checkpoint.image = std::move(saved.image);
  return checkpoint;
}

store::Checkpoint Simulation::save_all_but_world(const WorldInfo& info) const {
  store::Checkpoint checkpoint{.header = {.epoch = info.epoch,
                                          .first_tick = world_->next_tick(),
                                          .end_tick = world_->next_tick(),
                                          .paused = info.paused,
                                          .state_hash = world_->state_hash()},
                               .template_name = info.template_name,
                               .stepped = info.stepped,
                               .fingerprint = store::fingerprint_with(source_->level_hash),
                               .texts = source_->texts,
                               .outcomes = outcomes_.save(),
                               .instance = instance_};
  gate_.save(checkpoint);
  return checkpoint;
}

}  // namespace mobmind::runtime
