#pragma once

// This is what a recording holds. Fields are stored under these names: add some, but never rename
// one.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "content/loading/world_text.h"
#include "sim/api/commands.h"
#include "store/archive.h"
#include "store/fingerprint.h"
#include "store/moves.h"
#include "store/outcomes.h"

namespace mobmind::store {

// This numbers a host identity within a world.
using HostId = std::uint64_t;
// It stands in for a host in the steps of a move, which are numbered with the tick after their own.
inline constexpr HostId kMover = ~HostId{0};
// It stands in for a host in the durable mark of outcomes, which have their own numbers.
inline constexpr HostId kOutcomes = kMover - 1;

MOBMIND_ENUM(Presence, returned, vanished, given_up)

// Every checkpoint and block begins with one, which can be read without the rest.
struct Header {
  std::uint64_t epoch = 0;
  // This is the segment whose last state this one carries on exactly, or 0.
  SegmentId follows = 0;
  // A block runs the ticks from `first_tick` up to but not including `end_tick`, which may be none.
  // For a checkpoint, both are the next tick to run.
  Tick first_tick = 0;
  Tick end_tick = 0;
  // These two hold at its end.
  bool paused = false;
  std::optional<std::uint64_t> state_hash;
};

// An input is one of these: a command, a host's presence, the world files of a reload, or a step of
// a move.
struct Input {
  HostId host = 0;
  std::uint64_t sequence = 0;
  std::optional<Command> command;
  std::optional<Presence> presence;
  WorldTexts reload;
  // It holds at most one step. An optional would make every input as large as a step.
  std::vector<MoveStep> move;
  MOBMIND_FIELDS(host, sequence, command, presence, reload, move)
};

struct TickInputs {
  Tick tick = 0;
  std::vector<Input> inputs;
  MOBMIND_FIELDS(tick, inputs)
};

struct NewHost {
  HostId id = 0;
  std::string name;
  // This is the host that was forgotten to make room for it, or 0.
  HostId replaces = 0;
  MOBMIND_FIELDS(id, name, replaces)
};

// A block is a stretch of the journal. The script's commands are not in it, since the world files
// are kept.
struct Block {
  Header header;
  std::vector<NewHost> hosts;
  // It lists only those that had an input.
  std::vector<TickInputs> ticks;
  std::uint64_t max_entities = 0;
  std::vector<OutcomeChanges> outcomes;
  MOBMIND_FIELDS(hosts, ticks, max_entities, outcomes)
};

// This is an entry of a command's list that was refused alone.
struct SavedEntry {
  std::uint32_t index = 0;
  EntityId id = kNoEntity;
  std::uint32_t refusal = 0;
  std::string message;
  MOBMIND_FIELDS(index, id, refusal, message)
};

// These are commands with consecutive numbers and the same result.
struct SavedResults {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  EntityId id = kNoEntity;
  Tick tick = 0;
  // This is the protocol's number for it.
  std::uint32_t refusal = 0;
  std::string message;
  std::vector<SavedEntry> refused;
  MOBMIND_FIELDS(first, last, id, tick, refusal, message, refused)
};

struct SavedHost {
  HostId id = 0;
  std::string name;
  std::uint64_t last_sequence = 0;
  std::vector<SavedResults> results;
  // It was away for so long that its players were removed, and has not been back.
  bool was_given_up = false;
  MOBMIND_FIELDS(id, name, last_sequence, results, was_given_up)
};

struct SavedOwner {
  EntityId player = kNoEntity;
  HostId host = 0;
  bool untargetable = false;
  MOBMIND_FIELDS(player, host, untargetable)
};

// These set an instance apart from its template for all of its life.
struct InstanceOptions {
  float expire_after = 0;
  Multipliers multiply;
  MOBMIND_FIELDS(expire_after, multiply)
};

struct Checkpoint {
  Header header;
  std::string template_name;
  bool stepped = false;
  // It is set in a world's very first checkpoint, so that a replay can show tick 0.
  std::optional<std::uint64_t> starting_seed;
  Fingerprint fingerprint;
  // These are what the world was made from, and the latest reload that it took, if any.
  WorldTexts texts;
  WorldTexts reloaded_texts;
  std::vector<SavedHost> hosts;
  std::vector<SavedOwner> owners;
  SavedMoves moves;
  OutcomeChanges outcomes;
  InstanceOptions instance;
  // It is 0 in a checkpoint from before it was kept.
  std::uint64_t max_entities = 0;
  // These are the two halves of a SavedWorld.
  std::string essentials;
  std::string image;
  // If this is set, those two are empty, and it waits for the whole of pack_body() from elsewhere.
  std::function<std::string()> await_body;
  MOBMIND_FIELDS(template_name, stepped, starting_seed, fingerprint, texts, reloaded_texts, hosts,
                 owners, moves, outcomes, instance, max_entities, essentials, image)
};

}  // namespace mobmind::store
