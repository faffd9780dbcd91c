#pragma once

// The gate is the one way into a world. It turns the script and the queue into a tick's commands,
// keeping hosts to their own players. The inputs that it takes are all that a replay of the tick
// needs.

#include <deque>
#include <map>

#include "content/loading/loaded_world.h"
#include "runtime/settings.h"
#include "runtime/tick/ledger.h"
#include "runtime/transfer/transfer_log.h"
#include "sim/api/world.h"

namespace mobmind::runtime {

using store::HostId;
using store::Presence;
inline constexpr HostId kNoHost = 0;

// This is what a command counts for against the limits: itself and the entries of its lists.
std::size_t weight_of(const Command& command);

// A reload is a template's rules, read again. Both are null for a template that has had no reload.
struct Reload {
  std::shared_ptr<const Rules> rules;
  std::shared_ptr<const WorldTexts> texts;
};

struct Input {
  // It is kNoHost for the runtime's own commands.
  HostId host = kNoHost;
  std::uint64_t sequence = 0;
  std::variant<Command, Presence, Reload, std::shared_ptr<const store::MoveStep>> what;
};

Input input_of(store::MoveStep step);

struct HostResult {
  HostId host = kNoHost;
  std::size_t weight = 0;
  NumberedResult numbered;
};

// This is what became of a tick's commands.
struct Settled {
  // They are in the order of the hosts' commands.
  std::vector<HostResult> results;
  // These are for the log.
  std::vector<std::string> refused_script;
  std::vector<std::string> refused_reloads;
  TransferNews transfers;
  // It is filled only while the gate keeps a record.
  std::vector<store::Input> inputs;
};

class Gate {
 public:
  Gate(const Settings& settings, const std::vector<ScriptCommand>& script)
      : kept_results_(settings.kept_results),
        max_entities_(settings.max_entities),
        script_(script) {}

  // From now on, Settled holds the inputs.
  void keep_record() { keeps_record_ = true; }
  // It keeps a ledger for each host that it has met, which unlike the network thread's is always
  // at the same tick as the world.
  void meet(const store::NewHost& host);
  void save(store::Checkpoint& checkpoint) const;
  // `reload` is the one whose rules the world was restored with.
  void restore(const store::Checkpoint& checkpoint, const World& world, Reload reload);
  // This is the latest reload that the world took.
  const Reload& reload() const { return reload_; }
  std::size_t max_entities() const { return max_entities_; }
  void set_max_entities(std::size_t most) { max_entities_ = most; }

  // A reload goes ahead of all else in the next tick, so the world is still as it was checked.
  void push(Input input);
  std::size_t queued() const { return queue_.size(); }
  // A mark says how many inputs have ever been pushed.
  std::uint64_t mark() const { return taken_ + queue_.size(); }

  // It takes inputs from before `mark`, until their weight reaches `most_weight`.
  std::span<const Command> seal(const World& world, std::uint64_t mark, std::size_t most_weight);
  // Call it after the step.
  Settled settle(const World& world, const Frame& frame);

 private:
  struct Owner {
    HostId host = kNoHost;
    // This is what its host last asked for, which a vanished host's return restores.
    bool untargetable = false;
  };
  struct KnownHost {
    std::string name;
    Ledger ledger;
    bool was_given_up = false;
  };
  // This is a host's command in this tick.
  struct PendingResult {
    HostResult result;
    // This is its place among the sealed commands, and is unset if the gate refused it.
    std::optional<std::size_t> place;
  };

  std::size_t take(const World& world, Input& input);
  std::size_t admit(const World& world, Input& input);
  void change_presence(HostId host, Presence presence);
  std::optional<Refused> check(const World& world, HostId host, const Command& command) const;
  std::optional<Refused> take_out_bad_entries(const World& world, HostId host,
                                              command::Players& batch,
                                              std::vector<RefusedEntry>& refused) const;
  void take_departures(const World& world, std::uint64_t mark);
  void note_owners(HostId host, const Command& command);
  void settle_own_commands(const Frame& frame);

  std::size_t kept_results_;
  std::size_t max_entities_;
  bool keeps_record_ = false;
  ScriptPlayer script_;
  std::deque<Input> queue_;
  std::uint64_t taken_ = 0;
  // The map is ordered, so that the commands made from it are the same in every run.
  std::map<EntityId, Owner> owners_;
  std::map<HostId, KnownHost> hosts_;
  Reload reload_;
  std::optional<Reload> next_reload_;
  TransferLog transfers_;
  // These departures wait for the start of the next tick.
  std::vector<Input> put_off_;

  // These belong to the current tick.
  std::vector<Command> sealed_;
  std::span<const ScriptCommand> scripted_;
  std::size_t first_scripted_ = 0;
  std::vector<PendingResult> pending_;
  std::vector<EntityId> claims_;
  std::size_t spawns_ = 0;
  // Each comes with its place among the sealed commands.
  std::vector<std::pair<std::size_t, Reload>> reloads_;
  Settled settled_;
};

}  // namespace mobmind::runtime
