#include "runtime/worlds/world_builder.h"

#include <fmt/core.h>

#include <set>

#include "core/limits.h"
#include "core/text.h"
#include "runtime/worlds/recovery.h"

namespace mobmind::runtime {

namespace {

constexpr std::chrono::milliseconds kWatchInterval{250};
constexpr std::chrono::milliseconds kShadowInterval{50};

}  // namespace

std::vector<std::string> template_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    std::set<std::string> sorted;
    for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
      if (entry.path().extension() == ".toml") sorted.insert(entry.path().string());
    }
    if (error) throw InputError(path, 0, "cannot list it: " + error.message());
    files.insert(files.end(), sorted.begin(), sorted.end());
  }
  return files;
}

void check_template(const Settings& settings, const LoadedWorld& world, bool is_name_taken) {
  const std::string file = world.files.empty() ? world.name : world.files.front().string();
  if (is_name_taken) throw InputError(file, 0, "another world is also named " + quote(world.name));
  if (world.name.size() > limits::kNameBytes || !is_valid_utf8(world.name)) {
    throw InputError(
        file, 0,
        fmt::format("a world's name must be UTF-8 of at most {} bytes", limits::kNameBytes));
  }
  std::size_t mobs = world.setup.mobs.size();
  for (const SpawnerSetup& spawner : world.setup.spawners) mobs += spawner.count;
  if (mobs > settings.max_entities) {
    throw InputError(file, 0, fmt::format("{} mobs are more than --max-entities allows", mobs));
  }
}

WorldBuilder::WorldBuilder(const Context& context, const Workers& workers, store::Archive* archive,
                           OnReload on_reload)
    : context_(context),
      workers_(workers),
      archive_(archive),
      on_reload_(std::move(on_reload)),
      thread_([this] { run(); }) {}

void WorldBuilder::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void WorldBuilder::post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  woken_.notify_one();
}

void WorldBuilder::run() {
  Clock::time_point next_look = Clock::now() + kWatchInterval;
  Clock::time_point next_catch_up;
  while (true) {
    std::function<void()> task;
    {
      std::unique_lock lock(mutex_);
      woken_.wait_until(lock, shadows_.empty() ? next_look : std::min(next_look, next_catch_up),
                        [this] { return stopping_ || !tasks_.empty(); });
      if (stopping_) return;
      if (!tasks_.empty()) {
        task = std::move(tasks_.front());
        tasks_.pop_front();
      }
    }
    if (task) task();
    if (Clock::now() >= next_catch_up) {
      for (auto shadow = shadows_.begin(); shadow != shadows_.end();) {
        shadow =
            keep_up(shadow->first, shadow->second) ? std::next(shadow) : shadows_.erase(shadow);
      }
      next_catch_up = Clock::now() + kShadowInterval;
    }
    if (Clock::now() < next_look) continue;
    if (context_.settings.watch_files) reload_changed();
    next_look = Clock::now() + kWatchInterval;
  }
}

void WorldBuilder::add_template(std::shared_ptr<const LoadedWorld> source) {
  post([this, source = std::move(source)] { keep_template(source); });
}

void WorldBuilder::keep_template(const std::shared_ptr<const LoadedWorld>& source) {
  // A bare level has no archetypes to read again.
  const bool has_rules = !source->files.empty() && !is_level_file(source->files.front());
  Template& added = templates_[source->name] = {source};
  if (has_rules) added.files = source->files;
  added.loaded = added.seen = stamps_of(added.files);
  added.level = stamps_of({source->setup.level->source().name});
}

void WorldBuilder::use_loader(std::shared_ptr<WorldLoader> loader) {
  post([this, loader = std::move(loader)] { loader_ = loader; });
}

void WorldBuilder::adopt(const std::string& name, Reload reload) {
  post([this, name, reload = std::move(reload)] { templates_.at(name).reload = reload; });
}

void WorldBuilder::make(const WorldOrder& order,
                        std::function<void(std::shared_ptr<NewWorld>)> done) {
  post([this, order, done = std::move(done)] {
    const auto made = std::make_shared<NewWorld>();
    try {
      *made = create_or_recover(order);
      made->wanted = order.wanted;
    } catch (const std::exception& error) {
      made->error = error.what();
    }
    done(made);
  });
}

void WorldBuilder::shadow(const std::string& name, std::function<void(bool)> done) {
  post([this, name, done = std::move(done)] { shadows_[name] = {nullptr, done}; });
}

void WorldBuilder::drop_shadow(const std::string& name) {
  post([this, name] { shadows_.erase(name); });
}

// It returns whether the shadow is still of use.
bool WorldBuilder::keep_up(const std::string& name, Shadow& shadow) {
  std::string trouble = "its recording cannot be replayed exactly here";
  try {
    if (!shadow.recovery)
      shadow.recovery = begin_recovery(name, {*archive_, name, context_.log.info}, true);
    const bool has_caught_up = shadow.recovery && shadow.recovery->catch_up();
    if (shadow.recovery && shadow.recovery->is_exact()) {
      if (has_caught_up && shadow.done) std::exchange(shadow.done, nullptr)(true);
      return true;
    }
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  context_.log.info(fmt::format("world {} is not loaded ahead: {}", quote(name), trouble));
  if (shadow.done) shadow.done(false);
  return false;
}

const WorldBuilder::Template& WorldBuilder::template_named(const std::string& name) const {
  const auto found = templates_.find(name);
  if (found == templates_.end()) throw InputError("there is no template " + quote(name));
  return found->second;
}

NewWorld WorldBuilder::create_or_recover(const WorldOrder& order) {
  if (auto entry = shadows_.extract(order.wanted.name); entry && entry.mapped().recovery) {
    Recovery& recovery = *entry.mapped().recovery;
    recovery.catch_up();
    if (recovery.is_exact() && recovery.reader().segment() == recovery.reader().last_segment())
      return finish_recovery(order, recovery);
  }
  if (archive_ != nullptr) {
    store::RecordingReader reader(*archive_, order.wanted.name, context_.log.warning);
    if (reader.last_segment() != 0 && order.opening == Opening::create) {
      throw InputError(archive_->place_of(order.wanted.name), 0,
                       "an earlier world of that name is still recorded here");
    }
    if (reader.last_segment() != 0)
      return finish_recovery(order, *begin_recovery(order.wanted.name, std::move(reader), false));
  }
  if (order.opening == Opening::recover) throw InputError("it has no recording");
  return create(order);
}

NewWorld WorldBuilder::create(const WorldOrder& order) {
  const request::CreateWorld& wanted = order.wanted;
  const Template& from = template_named(wanted.template_name);
  const auto simulation =
      std::make_shared<Simulation>(context_.settings, workers_, from.source, wanted.seed,
                                   store::InstanceOptions{wanted.expire_after, wanted.multiply});
  const WorldInfo info{.name = wanted.name,
                       .template_name = wanted.template_name,
                       .epoch = order.epoch != 0 ? order.epoch : next_epoch(0),
                       .stepped = wanted.stepped};
  NewWorld made{.world = std::make_shared<RunningWorld>(context_, simulation, info),
                .level = from.source->setup.level,
                .reload = from.reload};
  // The setup's mobs point into the rules that were first loaded.
  if (from.reload.rules) made.world->push({.what = from.reload});
  made.first_tick = made.world->step();
  if (archive_ != nullptr) made.checkpoint = simulation->begin_checkpoint(info, wanted.seed);
  return made;
}

std::unique_ptr<Recovery> WorldBuilder::begin_recovery(const std::string& name,
                                                       store::RecordingReader reader,
                                                       bool only_exactly) {
  std::optional<store::Checkpoint> checkpoint = reader.open_before(kNever);
  if (!checkpoint) {
    throw InputError(archive_->place_of(name), 0,
                     "no checkpoint is whole; move the recording away to start the world afresh");
  }
  const Template& from = template_named(checkpoint->template_name);
  if (only_exactly &&
      !describe_change(checkpoint->fingerprint, store::fingerprint_with(from.source->level_hash))
           .empty())
    return nullptr;
  return std::make_unique<Recovery>(context_, workers_, name, std::move(reader),
                                    std::move(*checkpoint), from.source, from.reload);
}

NewWorld WorldBuilder::finish_recovery(const WorldOrder& order, Recovery& recovery) {
  const store::RecordingReader& reader = recovery.reader();
  WorldInfo info{.name = order.wanted.name, .template_name = recovery.template_name()};
  info.stepped = order.opening == Opening::recover ? recovery.was_stepped() : order.wanted.stepped;
  const Template& from = template_named(info.template_name);
  const Recovered recovered = recovery.finish(from.reload);
  info.paused = recovered.paused && !info.stepped;
  info.epoch = order.epoch != 0 ? order.epoch : next_epoch(reader.newest_epoch());

  NewWorld made{.world = std::make_shared<RunningWorld>(context_, recovered.simulation, info),
                .level = from.source->setup.level,
                .reload = from.reload,
                .checkpoint = recovered.simulation->begin_checkpoint(info),
                .last_segment = reader.last_segment()};
  made.checkpoint->header.follows = recovered.follows;
  // A broker shows only what it has stored, while a folder also shows what was never synced.
  made.follows_durable = context_.settings.cluster.is_on() &&
                         recovered.follows == reader.last_segment() && made.checkpoint->await_body;
  made.first_tick = made.world->full_state();
  return made;
}

void WorldBuilder::dispose(std::shared_ptr<RunningWorld> world) {
  post([world = std::move(world)]() mutable { world.reset(); });
}

void WorldBuilder::reload_all(OnReload done) {
  post([this, done = std::move(done)] {
    std::vector<Reread> rereads;
    for (auto& [name, source] : templates_) {
      if (!source.files.empty()) rereads.push_back(reload(source));
    }
    if (loader_) find_new_templates(rereads);
    done(std::move(rereads));
  });
}

void WorldBuilder::find_new_templates(std::vector<Reread>& rereads) {
  const auto is_known = [this](const std::string& file) {
    return std::ranges::any_of(templates_, [&](const auto& entry) {
      std::error_code missing;
      const std::vector<std::filesystem::path>& files = entry.second.source->files;
      return !files.empty() && std::filesystem::equivalent(files.front(), file, missing);
    });
  };
  const auto attempt = [&](const std::string& name, const auto& action) {
    try {
      action();
    } catch (const std::exception& error) {
      rereads.push_back({.report = {.name = name, .error = error.what()}});
    }
  };
  std::vector<std::string> files;
  attempt("--template", [&] { files = template_files(context_.settings.template_folders); });
  for (const std::string& file : files) {
    if (is_known(file)) continue;
    attempt(file, [&] {
      const auto source = std::make_shared<const LoadedWorld>(loader_->load(file));
      check_template(context_.settings, *source, templates_.contains(source->name));
      for (const std::string& warning : source->warnings) context_.log.warning(warning);
      keep_template(source);
      rereads.push_back({.report = {.name = source->name, .added = true}, .added = source});
    });
  }
}

WorldBuilder::Stamps WorldBuilder::stamps_of(const std::vector<std::filesystem::path>& files) {
  Stamps stamps;
  for (const std::filesystem::path& file : files) {
    std::error_code missing;
    const auto time = std::filesystem::last_write_time(file, missing);
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file, missing));
    stamps.emplace_back(missing ? -1 : time.time_since_epoch().count(), size);
  }
  return stamps;
}

void WorldBuilder::reload_changed() {
  std::vector<Reread> rereads;
  for (auto& [name, source] : templates_) {
    // A file that is still changing may be half written.
    const Stamps before = std::exchange(source.seen, stamps_of(source.files));
    if (source.seen == before && source.seen != source.loaded) rereads.push_back(reload(source));
  }
  if (!rereads.empty()) on_reload_(std::move(rereads));
}

Reread WorldBuilder::reload(Template& source) {
  Reread reread{.report = {.name = source.source->name}};
  source.loaded = source.seen = stamps_of(source.files);
  try {
    ReloadedRules fresh = reload_rules(source.files.front(), *source.source);
    if (fresh.files != source.files) {
      source.files = std::move(fresh.files);
      source.loaded = source.seen = stamps_of(source.files);
    }
    reread.reload = {fresh.rules, std::make_shared<const WorldTexts>(std::move(fresh.texts))};
    reread.report.needs_restart = std::move(fresh.needs_restart);
  } catch (const std::exception& error) {
    reread.report.error = error.what();
  }
  const std::string& level = source.source->setup.level->source().name;
  if (stamps_of({level}) != source.level) reread.report.needs_restart.push_back(level);
  return reread;
}

}  // namespace mobmind::runtime
