#include "runtime/foundry.h"

#include <fmt/core.h>

#include "content/world_loader.h"
#include "core/text.h"

namespace mobmind::runtime {

namespace {

constexpr std::chrono::milliseconds kWatchInterval{250};

}  // namespace

Foundry::Foundry(const Context& context, const Workers& workers, OnReload on_reload)
    : context_(context),
      workers_(workers),
      on_reload_(std::move(on_reload)),
      thread_([this] { run(); }) {}

void Foundry::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Foundry::post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  woken_.notify_one();
}

void Foundry::run() {
  Clock::time_point next_look = Clock::now() + kWatchInterval;
  while (true) {
    std::function<void()> task;
    {
      std::unique_lock lock(mutex_);
      woken_.wait_until(lock, next_look, [this] { return stopping_ || !tasks_.empty(); });
      if (stopping_) return;
      if (!tasks_.empty()) {
        task = std::move(tasks_.front());
        tasks_.pop_front();
      }
    }
    if (task) task();
    if (Clock::now() < next_look) continue;
    if (context_.settings.watch_files) reload_changed();
    next_look = Clock::now() + kWatchInterval;
  }
}

void Foundry::add_template(std::shared_ptr<const LoadedWorld> source) {
  post([this, source = std::move(source)] {
    // A bare level has no archetypes to read again.
    const bool has_rules = !source->files.empty() && !is_level_file(source->files.front());
    Template& added = templates_[source->name] = {source, source->setup.rules};
    if (has_rules) added.files = source->files;
    added.loaded = added.seen = stamps_of(added.files);
  });
}

void Foundry::create(const WorldInfo& info, std::uint64_t seed,
                     std::function<void(std::shared_ptr<NewWorld>)> done) {
  post([this, info, seed, done = std::move(done)] { done(make(info, seed)); });
}

std::shared_ptr<NewWorld> Foundry::make(const WorldInfo& info, std::uint64_t seed) {
  try {
    const Template& from = templates_.at(info.template_name);
    auto world = std::make_shared<RunningWorld>(context_, workers_, from.source, info, seed);
    // The setup's mobs point into the rules that were first loaded.
    if (from.rules != from.source->setup.rules) {
      world->gate().push({.what = command::ReloadRules{from.rules}});
    }
    return std::make_shared<NewWorld>(NewWorld{world, from.source->setup.level, world->step()});
  } catch (const std::exception& error) {
    context_.log.warning(fmt::format("cannot make world {}: {}", quote(info.name), error.what()));
    return nullptr;
  }
}

void Foundry::dispose(std::shared_ptr<RunningWorld> world) {
  post([world = std::move(world)]() mutable { world.reset(); });
}

void Foundry::reload_all() {
  post([this] {
    for (auto& [name, source] : templates_) {
      if (!source.files.empty()) reload(source);
    }
  });
}

Foundry::Stamps Foundry::stamps_of(const std::vector<std::filesystem::path>& files) {
  Stamps stamps;
  for (const std::filesystem::path& file : files) {
    std::error_code missing;
    const auto time = std::filesystem::last_write_time(file, missing);
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file, missing));
    stamps.emplace_back(missing ? -1 : time.time_since_epoch().count(), size);
  }
  return stamps;
}

void Foundry::reload_changed() {
  for (auto& [name, source] : templates_) {
    // A file that is still changing may be half written.
    const Stamps before = std::exchange(source.seen, stamps_of(source.files));
    if (source.seen == before && source.seen != source.loaded) reload(source);
  }
}

void Foundry::reload(Template& source) {
  const std::string& name = source.source->name;
  source.loaded = source.seen = stamps_of(source.files);
  try {
    ReloadedRules fresh = reload_rules(source.files.front(), *source.source->setup.level);
    if (fresh.files != source.files) {
      source.files = std::move(fresh.files);
      source.loaded = source.seen = stamps_of(source.files);
    }
    source.rules = fresh.rules;
  } catch (const std::exception& error) {
    ++context_.stats.failed_reloads;
    context_.log.warning(fmt::format("{} keeps its old archetypes: {}", quote(name), error.what()));
    return;
  }
  on_reload_(name, source.rules);
  ++context_.stats.reloads;
  context_.log.info(fmt::format("reloaded the archetypes of {}", quote(name)));
}

}  // namespace mobmind::runtime
