// This file is the registry's part in a reload. The builder reads the files, the ticker asks
// every world whether it can take them, and only then does a template change.

#include <fmt/format.h>

#include "content/loading/hashes.h"
#include "core/text.h"
#include "runtime/worlds/world_registry.h"

namespace mobmind::runtime {

namespace {

// No tick runs between the check and the push, and a reload goes first in the next one.
void offer_to_all(Reread& reread, const std::vector<RunningWorld*>& all) {
  ReloadedTemplate& report = reread.report;
  std::vector<RunningWorld*> worlds;
  for (RunningWorld* world : all) {
    const WorldInfo& info = world->info();
    if (info.template_name != report.name || info.ending) continue;
    worlds.push_back(world);
    const std::string objection =
        reread.reload.rules ? world->world().objection_to(*reread.reload.rules) : "";
    report.worlds.push_back({info.name, objection});
    if (!objection.empty() && report.error.empty()) {
      report.error = fmt::format("in world {}, {}", quote(info.name), objection);
    }
  }
  if (!report.error.empty() || !reread.reload.rules) return;
  for (RunningWorld* world : worlds) world->push({.what = reread.reload});
}

}  // namespace

void WorldRegistry::reload(const Caller& caller) {
  builder_.reload_all([this, caller](std::vector<Reread> rereads) {
    context_.loop.post(
        [this, caller, rereads = std::move(rereads)] { take_rereads(rereads, caller); });
  });
}

void WorldRegistry::take_rereads(std::vector<Reread> rereads, const Caller& caller) {
  const auto shared = std::make_shared<std::vector<Reread>>(std::move(rereads));
  context_.ticker.visit_all([this, shared, caller](const std::vector<RunningWorld*>& all) {
    for (Reread& reread : *shared) offer_to_all(reread, all);
    std::set<Epoch> checked;
    for (const RunningWorld* world : all) checked.insert(world->info().epoch);
    context_.loop.post(
        [this, shared, checked, caller] { finish_reload(*shared, checked, caller); });
  });
}

void WorldRegistry::finish_reload(std::vector<Reread>& rereads, const std::set<Epoch>& checked,
                                  const Caller& caller) {
  ReloadReport reports;
  for (Reread& reread : rereads) {
    ReloadedTemplate& report = reports.templates.emplace_back(std::move(reread.report));
    const std::string& name = report.name;
    context_.stats.reload_errors.set(name, report.error);
    if (!report.error.empty()) {
      ++context_.stats.failed_reloads;
      context_.log.warning(
          fmt::format("{} keeps its old archetypes: {}", quote(name), report.error));
    } else if (reread.added) {
      templates_[name] = reread.added;
      on_new_template(name);
      context_.log.info(fmt::format("added the template {}", quote(name)));
    } else {
      reloads_[name] = reread.reload;
      directory_.set_rules(name, reread.reload.rules);
      builder_.adopt(name, reread.reload);
      // These worlds have started since the check.
      for (const auto& [epoch, world] : streams_) {
        if (world->info.template_name != name || checked.contains(epoch)) continue;
        context_.ticker.push(epoch, {Input{.what = reread.reload}});
      }
      ++context_.stats.reloads;
      context_.log.info(fmt::format("reloaded the archetypes of {}", quote(name)));
    }
    if (!report.needs_restart.empty()) {
      context_.log.warning(fmt::format("these changes of {} need a restart: {}", quote(name),
                                       fmt::join(report.needs_restart, ", ")));
    }
    if (const LoadedWorld* source = find_template(name)) {
      const std::shared_ptr<const WorldTexts>& texts = reloads_[name].texts;
      report.content = content::version_of(texts ? *texts : source->texts);
    }
  }
  context_.send_reply({caller.session, {.id = caller.request, .body = std::move(reports)}});
}

}  // namespace mobmind::runtime
