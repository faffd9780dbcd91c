#include "runtime/worlds/host_registry.h"

#include <fmt/core.h>

#include "core/text.h"

namespace mobmind::runtime {

void HostRegistry::restore(const std::vector<store::SavedHost>& hosts,
                           const std::set<HostId>& owners) {
  for (const store::SavedHost& saved : hosts) {
    Host& host = hosts_.try_emplace(saved.id, saved.id, context_).first->second;
    host.name = saved.name;
    host.ledger = Ledger(context_.settings.kept_results, saved);
    host.durable = saved.last_sequence;
    host.is_known = !saved.was_given_up;
    last_id_ = std::max(last_id_, saved.id);
    if (!owners.contains(saved.id)) {
      host.given_up_at = Clock::now();
      continue;
    }
    // It counts as a connection that has gone silent: hiding its players at once would end fights.
    host.grace.after(duration_of(context_.settings.heartbeat_timeout),
                     [this, &host] { leave(host); });
  }
  for (const HostId owner : owners) {
    if (hosts_.contains(owner)) continue;
    // It was forgotten before the tick that would have removed its players.
    context_.ticker.push(world_.epoch, {Input{.host = owner, .what = Presence::given_up}});
  }
}

Host* HostRegistry::find_or_add(const std::string& name) {
  Host* longest_gone = nullptr;
  for (auto& [id, host] : hosts_) {
    if (host.name == name) return &host;
    if (host.given_up_at && host.queued_weight == 0 &&
        (longest_gone == nullptr || host.given_up_at < longest_gone->given_up_at)) {
      longest_gone = &host;
    }
  }
  HostId replaced = kNoHost;
  if (hosts_.size() >= context_.settings.max_hosts) {
    if (longest_gone == nullptr) return nullptr;
    replaced = longest_gone->id;
    hosts_.erase(replaced);
  }
  const HostId id = ++last_id_;
  Host& host = hosts_.try_emplace(id, id, context_).first->second;
  host.name = name.empty() ? fmt::format("host-{}-{}", world_.epoch, id) : name;
  context_.ticker.visit(world_.epoch,
                        [met = store::NewHost{id, host.name, replaced}](RunningWorld& world) {
                          if (Recorder* recorder = world.recorder()) recorder->meet(met);
                        });
  return &host;
}

void HostRegistry::arrive(Host& host, Client& client) {
  // The players of a host that merely changes its connection notice nothing.
  if (Client* earlier = std::exchange(host.client, &client)) {
    earlier->close(CloseReason::replaced, "another connection took this host identity");
  } else {
    come_back(host);
  }
  host.is_visiting = false;
}

void HostRegistry::come_back(Host& host) {
  if (!host.is_visiting) tell_presence(host, Presence::returned);
  host.grace.cancel();
  host.given_up_at.reset();
}

std::optional<Refused> HostRegistry::run(const Caller& caller, request::RunCommands& run) {
  if (run.host.empty()) return Refused{WireRefusal::bad_value, "run_commands.host: is missing"};
  if (run.sequence >> 63 != 0) {
    return Refused{WireRefusal::bad_value, "run_commands.sequence: must be below 2^63"};
  }
  Host* host = find_or_add(run.host);
  if (host == nullptr) {
    return Refused{WireRefusal::limit, "run_commands.host: the world has its hosts (--max-hosts)"};
  }
  if (host->client != nullptr) {
    return Refused{WireRefusal::duplicate_id,
                   "run_commands.host: this identity has a connection to the world"};
  }
  if (host->queued_weight >= context_.settings.max_queued_commands ||
      host->runs.size() >= context_.settings.max_open_requests) {
    return Refused{WireRefusal::busy, "run_commands: too many commands wait for a tick"};
  }
  come_back(*host);
  host->is_visiting = true;
  host->grace.after(duration_of(context_.settings.heartbeat_timeout),
                    [this, host] { leave(*host); });

  std::uint64_t sequence = run.sequence != 0 ? run.sequence : host->ledger.last_sequence() + 1;
  host->runs.push_back(
      {caller, sequence, run.commands.size(), std::exchange(host->is_known, true)});
  std::vector<Input> inputs;
  for (Command& command : run.commands) {
    if (host->ledger.is_new(sequence)) {
      host->ledger.open(sequence);
      host->queued_weight += weight_of(command);
      inputs.push_back({host->id, sequence, std::move(command)});
    }
    ++sequence;
  }
  context_.ticker.push(world_.epoch, std::move(inputs));
  answer_runs(*host);
  return std::nullopt;
}

void HostRegistry::answer_runs(Host& host) {
  for (const PendingRun& run : std::exchange(host.runs, {})) {
    RunResults answer{.host_known = run.host_known, .durable = host.durable};
    while (answer.results.size() < run.count) {
      std::optional<NumberedResult> result = host.ledger.recall(run.first + answer.results.size());
      if (!result) break;
      answer.results.push_back(std::move(*result));
    }
    if (answer.results.size() < run.count) {
      host.runs.push_back(run);
    } else {
      context_.send_reply(
          {run.caller.session,
           {.id = run.caller.request, .tick = world_.tick, .body = std::move(answer)}});
    }
  }
}

void HostRegistry::leave(Host& host) {
  host.client = nullptr;
  host.is_visiting = false;
  if (host.ledger.last_sequence() == 0) {
    // It owns nothing, so there is nothing to wait for.
    host.given_up_at = Clock::now();
    return;
  }
  tell_presence(host, Presence::vanished);
  host.grace.after(duration_of(context_.settings.host_grace), [this, &host] {
    host.given_up_at = Clock::now();
    host.is_known = false;
    tell_presence(host, Presence::given_up);
    context_.log_sparingly(
        fmt::format("host {} of world {} has not come back, so its players are removed",
                    quote(host.name), quote(world_.name)));
  });
}

void HostRegistry::tell_presence(const Host& host, Presence presence) {
  if (host.ledger.last_sequence() == 0) return;
  context_.ticker.push(world_.epoch, {Input{.host = host.id, .what = presence}});
}

void HostRegistry::send_results(std::vector<HostResult> results) {
  std::map<HostId, std::vector<NumberedResult>> by_host;
  for (HostResult& result : results) {
    Host& host = hosts_.at(result.host);
    host.queued_weight -= result.weight;
    host.ledger.record(result.numbered);
    ++context_.stats.commands[result.numbered.refusal];
    by_host[result.host].push_back(std::move(result.numbered));
  }
  for (auto& [id, own] : by_host) {
    if (Client* client = hosts_.at(id).client) client->send_results(std::move(own));
    answer_runs(hosts_.at(id));
  }
}

void HostRegistry::take_durable(const store::Marks& marks) {
  for (const auto& [id, mark] : marks) {
    const auto found = hosts_.find(id);
    if (found == hosts_.end() || mark <= found->second.durable) continue;
    found->second.durable = mark;
    if (Client* client = found->second.client) client->send_durable();
  }
}

}  // namespace mobmind::runtime
