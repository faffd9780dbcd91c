#pragma once

#include <deque>
#include <map>

#include "content/loaded_world.h"
#include "runtime/messages.h"
#include "runtime/stats.h"

namespace mobmind::runtime {

// A host identity within a process.
using HostId = std::uint64_t;
inline constexpr HostId kNoHost = 0;

// What a command counts for against the limits: itself and the entries of its lists.
std::size_t weight_of(const Command& command);

enum class Presence { returned, vanished, given_up };

struct Input {
  // kNoHost for the runtime's own commands.
  HostId host = kNoHost;
  std::uint64_t sequence = 0;
  std::variant<Command, Presence> what;
};

struct HostOutcome {
  HostId host = kNoHost;
  std::size_t weight = 0;
  Outcome outcome;
};

// The one way into a world. It turns the script and the queue into a tick's commands, keeping hosts
// to their own players. What seal() returns is all that a replay of the tick needs.
class Gate {
 public:
  Gate(const Context& context, std::string world_name, const std::vector<ScriptCommand>& script)
      : context_(context), world_name_(std::move(world_name)), script_(script) {}

  void push(Input input) { queue_.push_back(std::move(input)); }
  std::size_t queued() const { return queue_.size(); }
  // How many inputs have ever been pushed.
  std::uint64_t mark() const { return taken_ + queue_.size(); }

  // Takes inputs from before `mark`, until their weight reaches `most_weight`.
  std::span<const Command> seal(const World& world, std::uint64_t mark, std::size_t most_weight);
  // After the step: what to tell the hosts, in the order of their commands.
  std::vector<HostOutcome> settle(const World& world, const Frame& frame);

 private:
  struct Owner {
    HostId host = kNoHost;
    // What its host last asked for, which a vanished host's return restores.
    bool untargetable = false;
  };
  // A host's command in this tick.
  struct Receipt {
    HostOutcome result;
    // Its place among the sealed commands; unset if the gate refused it.
    std::optional<std::size_t> place;
  };

  std::size_t admit(const World& world, Input& input);
  void change_presence(HostId host, Presence presence);
  std::optional<Refused> check(const World& world, HostId host, const Command& command) const;
  void note_owners(HostId host, const Command& command);
  void report_own_commands(const Frame& frame) const;

  Context context_;
  std::string world_name_;
  ScriptPlayer script_;
  std::deque<Input> queue_;
  std::uint64_t taken_ = 0;
  // Ordered, so that the commands made from it are the same in every run.
  std::map<EntityId, Owner> owners_;

  // Of the tick in hand.
  std::vector<Command> sealed_;
  std::span<const ScriptCommand> scripted_;
  std::vector<Receipt> receipts_;
  std::vector<EntityId> claims_;
  std::size_t spawns_ = 0;
};

}  // namespace mobmind::runtime
