// On a server that stands alone, every world runs here.

#include <fmt/core.h>

#include <future>

#include "core/text.h"
#include "runtime/worlds/placement.h"

namespace mobmind::runtime {

namespace {

class LocalPlacement final : public Placement {
 public:
  LocalPlacement(NetworkContext& context, WorldRegistry& worlds, const Directory& directory,
                 std::shared_ptr<store::Archive> archive)
      : context_(context), worlds_(worlds), directory_(directory), archive_(std::move(archive)) {}

  store::Archive* archive() override { return archive_.get(); }

  void start(const Startup& startup) override {
    if (startup.running > context_.settings.max_worlds) {
      throw InputError(fmt::format("{} worlds are more than --max-worlds allows", startup.running));
    }
    context_.loop.post([this] {
      worlds_.on_failed = [this](const WorldOrder& order) { start_again_later(order); };
    });
    std::vector<std::string> recorded = archive_ ? archive_->worlds() : std::vector<std::string>();
    for (const auto& source : std::span(startup.templates).first(startup.running)) {
      const std::string& name = source->name;
      const std::string error =
          begin({{name, name, 0, context_.settings.stepped}, Opening::recover_or_create}).get();
      if (!error.empty()) throw InputError("cannot start world " + quote(name) + ": " + error);
      std::erase(recorded, name);
    }
    std::map<std::string, std::future<std::string>> instances;
    for (const std::string& name : recorded) instances[name] = begin({{name}, Opening::recover});
    for (auto& [name, result] : instances) {
      const std::string error = result.get();
      if (error.empty()) continue;
      context_.log.error(fmt::format(
          "world {} is not recovered, and its recording is left alone: {}", quote(name), error));
    }
    startup.open();
  }

  void locate(const std::string& world, std::function<void(Location)> done) override {
    if (restarts_.contains(world))
      return done(Close{CloseReason::not_ready, "the world has failed, and will start again"});
    if (worlds_.find_world(world) == nullptr) return done(NoSuchWorld{});
    done(Close{CloseReason::not_ready, "the world is stopping"});
  }

  bool is_missing(const std::string& world, Clock::time_point) const override {
    return worlds_.is_open && !knows_world(world);
  }

  std::variant<Refused, std::string> node_of(const std::string& world) const override {
    if (!knows_world(world)) return unknown_world(world);
    return Refused{WireRefusal::not_ready, "the world is starting or stopping"};
  }

  std::optional<Refused> create_world(const Caller& caller,
                                      const request::CreateWorld& wanted) override {
    return worlds_.start_world({wanted}, [this, caller, name = wanted.name](
                                             const WorldInfo* made, const std::string& error) {
      Reply reply{caller.request, WireRefusal::limit,
                  "create_world: it failed; see the server's log"};
      if (made != nullptr) {
        reply = {.id = caller.request, .tick = made->tick, .body = *made};
      } else {
        context_.log.warning(fmt::format("cannot make world {}: {}", quote(name), error));
      }
      context_.send_reply({caller.session, std::move(reply)});
    });
  }

  std::optional<Refused> destroy_world(const Caller& caller, const std::string& name,
                                       Epoch) override {
    WorldStream* doomed = worlds_.find_world(name);
    if (doomed == nullptr || doomed->is_leaving) {
      return Refused{WireRefusal::unknown_name,
                     "destroy_world.name: there is no world " + quote(name)};
    }
    // The caller may be one of those that close with the world, so it is answered first.
    worlds_.destroy_world(*doomed, [this, caller, tick = doomed->info.tick] {
      context_.send_reply({caller.session, {.id = caller.request, .tick = tick}});
    });
    return std::nullopt;
  }

  std::vector<WorldInfo> list_worlds(const std::optional<std::string>& only) const override {
    return directory_.list(only);
  }

 private:
  bool knows_world(const std::string& name) const {
    return worlds_.knows_world(name) || restarts_.contains(name);
  }

  // The wait keeps a world that fails at once from taking the builder for itself.
  void start_again_later(const WorldOrder& order) {
    const auto done = [this, name = order.wanted.name](const WorldInfo* started,
                                                       const std::string& error) {
      restarts_.erase(name);
      if (started == nullptr)
        context_.log.error(fmt::format("world {} cannot start again: {}", quote(name), error));
    };
    net::Timer& timer = restarts_.try_emplace(order.wanted.name, context_.loop).first->second;
    timer.after(duration_of(context_.settings.cluster.retry_seconds), [this, order, done] {
      if (!worlds_.is_open) return;
      if (const auto refused = worlds_.start_world(order, done)) done(nullptr, refused->message);
    });
  }

  // The future gives the cause of a failure, or nothing.
  std::future<std::string> begin(const WorldOrder& order) {
    const auto result = std::make_shared<std::promise<std::string>>();
    std::future<std::string> future = result->get_future();
    context_.loop.post([this, order, result] {
      const auto done = [result](const WorldInfo*, const auto& error) { result->set_value(error); };
      if (const auto refused = worlds_.start_world(order, done)) done(nullptr, refused->message);
    });
    return future;
  }

  NetworkContext& context_;
  WorldRegistry& worlds_;
  const Directory& directory_;
  std::shared_ptr<store::Archive> archive_;
  std::map<std::string, net::Timer> restarts_;
};

}  // namespace

std::unique_ptr<Placement> make_local_placement(NetworkContext& context, WorldRegistry& worlds,
                                                const Directory& directory,
                                                std::shared_ptr<store::Archive> archive) {
  return std::make_unique<LocalPlacement>(context, worlds, directory, std::move(archive));
}

}  // namespace mobmind::runtime
