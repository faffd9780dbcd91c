// An action becomes one command for each way of filling its gaps, and those go through the same
// gate as a host's.

#include "sim/api/actions.h"

#include "sim/commands/apply.h"
#include "sim/commands/handlers.h"
#include "sim/entities/chance.h"
#include "sim/reactions/reactions.h"

namespace mobmind {

namespace {

template <class Value>
void set_field(Command& command, std::string_view name, const Value& value) {
  const auto set = [&]<class Field>(std::string_view key, Field& field) {
    if constexpr (std::is_same_v<Field, Value> || std::is_same_v<Field, std::optional<Value>>) {
      if (key == name) field = value;
    }
  };
  std::visit(
      [&]<class Body>(Body& body) {
        if constexpr (HasFields<Body>) for_each_field(body, set);
      },
      command);
}

class Performance {
 public:
  Performance(WorldState& world, const Sequence& sequence)
      : world_(world),
        sequence_(sequence),
        random_(world.seed, sequence.number, sequence.next, Purpose::action) {}

  // This returns how long the rest must wait.
  Tick perform(const Action& action) {
    const float seconds = action.seconds ? action.seconds->pick(random_) : 0;
    if (!action.command) return world_.ticks(seconds);
    Command command = *action.command;
    if (action.seconds) set_field(command, "duration", seconds);
    // All is selected before anything changes.
    std::vector<Command> commands;
    fill(command, action.bindings, commands);
    if (commands.empty()) refusal = Refusal::unknown_id;
    for (Command& each : commands) carry_out(each);
    return busy_until_ - std::min(busy_until_, world_.now);
  }

  std::size_t work = 1;
  Refusal refusal = Refusal::none;

 private:
  const RuleHolder* holder() const {
    if (sequence_.author == Author::group) return world_.find_group(sequence_.owner.text());
    const auto found = std::ranges::find(world_.agenda.regions, sequence_.owner, &RuleHolder::name);
    return sequence_.author == Author::region && found != world_.agenda.regions.end() ? &*found
                                                                                      : nullptr;
  }

  Viewpoint viewpoint() {
    if (sequence_.author > Author::skill) {
      Viewpoint view = viewpoint_of(world_, sequence_.author, holder(), sequence_.cause);
      view.salt = random_.next();
      return view;
    }
    const Handle cause = sequence_.struck.empty() ? sequence_.cause : sequence_.struck.front();
    return {.world = world_,
            .self = world_.find(sequence_.self) != nullptr ? sequence_.self.slot : kNoSlot,
            .cause = cause,
            .target = sequence_.target,
            .salt = random_.next()};
  }

  // A skill is about those whom it struck, a group's rule about its members, and any other about
  // its mob or its cause.
  std::vector<Slot> selected_by(const Binding& binding) {
    const bool is_of_skill = sequence_.author == Author::skill;
    std::vector<Slot> slots;
    if (is_of_skill && (!binding.selector || binding.selector->of == Pool::cause)) {
      for (const Handle handle : sequence_.struck) {
        if (world_.find(handle) != nullptr) slots.push_back(handle.slot);
      }
      return slots;
    }
    const Selector subject{.of = sequence_.author == Author::group ? Pool::group : Pool::self,
                           .pick = Pick::all};
    const Selection selection = select(viewpoint(), binding.selector.value_or(subject));
    work += selection.looked_at / 64;
    return {selection.slots.begin(), selection.slots.end()};
  }

  const NavMesh& usual_navmesh() const { return world_.terrain.own(world_.level->navmesh()); }

  // A mob that goes to someone ends up behind them, and not inside.
  Vec3 point_by(Slot slot, std::string_view field) const {
    const Body& body = world_.bodies[slot];
    const Body* self = world_.find(sequence_.self);
    const bool is_mob = self != nullptr && !self->is_player;
    const NavMesh& navmesh = is_mob ? *world_.kinds[self->index].navmesh : usual_navmesh();
    const Vec3 at = world_.ground_of(body);
    const std::optional<Ground> ground = field == "to" ? navmesh.locate(at) : std::nullopt;
    if (!ground) return at;
    const Vec2 behind = body.facing.forward_at(world_.now) * -(world_.radius_of(body) + 1);
    const ClosedDoors closed = is_mob ? world_.closed_to(*self) : world_.terrain.closed_doors();
    return navmesh.walk(*ground, at + lifted(behind), closed).end.at;
  }

  // A skill that is used on oneself does not go to the user's target, nor wait for there to be one.
  bool needs_no_target(const Command& command, const Binding& binding) const {
    const auto* use = std::get_if<command::UseSkill>(&command);
    if (use == nullptr || binding.field != "target" ||
        binding.selector.value_or(Selector()).of != Pool::target)
      return false;
    const Skill* skill = find_named(world_.rules->skills, use->skill);
    return skill != nullptr && skill->picks(Pool::self);
  }

  void fill(Command& command, std::span<const Binding> bindings, std::vector<Command>& commands) {
    ++work;
    if (commands.size() == limits::kSelected || work > 8 * limits::kSelected) return;
    if (bindings.empty()) return commands.push_back(command);
    const Binding& binding = bindings.front();
    const bool is_point = binding.field == "at" || binding.field == "to";
    if (is_point && !binding.selector) {
      const std::optional<Vec3> point =
          binding.place.empty()
              ? sequence_.at
              : handlers::point_in_place(world_, binding.place, usual_navmesh(), random_);
      if (!point) return;
      set_field(command, binding.field, *point);
      return fill(command, bindings.subspan(1), commands);
    }
    if (needs_no_target(command, binding)) return fill(command, bindings.subspan(1), commands);
    const std::vector<Slot> slots = selected_by(binding);
    // Nobody is a sound answer to who did it.
    if (slots.empty() && binding.field == "source") fill(command, bindings.subspan(1), commands);
    for (const Slot slot : slots) {
      is_point ? set_field(command, binding.field, point_by(slot, binding.field))
               : set_field(command, binding.field, world_.bodies[slot].id);
      fill(command, bindings.subspan(1), commands);
    }
  }

  // A knockback without a direction goes away from its user, or from the middle of its area.
  void aim(command::Knockback& knockback, const Body& victim) {
    if (knockback.direction != Vec3(0)) return;
    const Viewpoint view = viewpoint();
    const Vec3 at = victim.position_at(world_.now);
    Vec2 away = -victim.facing.forward_at(world_.now);
    if (view.at) away = unit_or(flat(at - *view.at), away);
    if (view.self != kNoSlot) away = unit_or(flat(at - world_.position_of(view.self)), away);
    if (sequence_.author == Author::skill) away = unit_or(flat(at - sequence_.at), away);
    knockback.direction = lifted(away);
  }

  // Only its host can move a player, so the command becomes an event.
  bool tell_host(Command& command) {
    const EntityId source = world_.id_of(sequence_.self);
    if (auto* knockback = std::get_if<command::Knockback>(&command)) {
      const Handle victim = world_.handle_for(knockback->mob);
      if (victim) aim(*knockback, world_.bodies[victim.slot]);
      if (!victim || !world_.bodies[victim.slot].is_player) return false;
      world_.interrupted.push_back({victim.slot});
      world_.emit(victim.slot,
                  event::KnockedBack{source, lifted(unit_or(flat(knockback->direction), {0, 1})),
                                     knockback->distance, knockback->speed});
      return true;
    }
    const auto* teleport = std::get_if<command::Teleport>(&command);
    const Handle victim = teleport != nullptr ? world_.handle_for(teleport->mob) : Handle();
    if (!victim || !world_.bodies[victim.slot].is_player) return false;
    world_.emit(victim.slot, event::Teleported{source, teleport->to});
    return true;
  }

  void complete(Command& command) {
    const bool has_self = world_.find(sequence_.self) != nullptr;
    if (auto* signal = std::get_if<command::SendSignal>(&command);
        signal != nullptr && signal->group.empty()) {
      const RuleHolder* group = sequence_.author == Author::group ? holder()
                                : has_self ? world_.group_with(sequence_.self.slot)
                                           : nullptr;
      if (group != nullptr) signal->group = group->name.text();
    }
    if (auto* damage = std::get_if<command::Damage>(&command); damage != nullptr && has_self) {
      damage->amount = std::min(damage->amount * world_.multipliers_of(sequence_.self.slot).damage,
                                limits::kAmount);
    }
    constexpr std::size_t kWorkOfASpawn = 8;
    if (const auto* spawn = std::get_if<command::Spawn>(&command))
      work += kWorkOfASpawn * spawn->count;
  }

  void go_on_fighting(EntityId mob) {
    Behaviour& behaviour = world_.behaviours[world_.handle_for(mob).slot];
    behaviour.extras->order->is_part_of_fight = behaviour.fight_began != kNever;
  }

  void follow_up(const Command& command, const CommandResult& result) {
    if (const auto* dash = std::get_if<command::Dash>(&command)) {
      const Signals& signals = world_.signals[world_.handle_for(dash->mob).slot];
      if (signals.delay == Delay::dash) busy_until_ = std::max(busy_until_, signals.delay_ends);
    }
    if (const auto* move = std::get_if<command::OrderMove>(&command)) go_on_fighting(move->mob);
    if (const auto* seek = std::get_if<command::OrderSeek>(&command)) go_on_fighting(seek->mob);
    const Body* self = world_.find(sequence_.self);
    if (self == nullptr || self->is_player) return;
    // Whom a mob brings back joins its fight, and what it leaves behind turns on its killer.
    if (const auto* revive = std::get_if<command::Revive>(&command)) {
      const Slot slot = world_.handle_for(revive->target).slot;
      if (!world_.bodies[slot].is_player)
        inherit_foes(world_, slot, main_foes_of(world_, sequence_.self.slot));
    }
    const auto* spawn = std::get_if<command::Spawn>(&command);
    const Body* cause = world_.find(sequence_.cause);
    if (spawn == nullptr || cause == nullptr || self->life == Life::alive) return;
    const Contact killer{sequence_.cause, world_.ground_of(*cause)};
    for (std::uint32_t made = 0; made < spawn->count; ++made)
      inherit_foes(world_, world_.handle_for(result.id + made).slot, {&killer, 1});
  }

  void carry_out(Command& command) {
    complete(command);
    if (tell_host(command)) return;
    const CommandResult result = apply_command(world_, command);
    if (result.refusal == Refusal::none) return follow_up(command, result);
    refusal = result.refusal;
  }

  WorldState& world_;
  const Sequence& sequence_;
  Random random_;
  Tick busy_until_ = 0;
};

// Explanations report it, since nobody else hears of an action that was refused.
void note_refusal(WorldState& world, const Sequence& sequence, Refusal refusal) {
  std::span<RuleState> states;
  if (sequence.author == Author::mob && world.find(sequence.self) != nullptr)
    states = world.rule_states[sequence.self.slot].view();
  if (RuleHolder* group =
          sequence.author == Author::group ? world.find_group(sequence.owner.text()) : nullptr)
    states = group->states;
  const auto state = std::ranges::find(states, sequence.name, &RuleState::rule);
  if (state == states.end()) return;
  state->refused_action = static_cast<std::uint16_t>(sequence.next);
  state->refusal = refusal;
}

}  // namespace

std::size_t run_sequence(WorldState& world, Sequence sequence) {
  // A long list gives way to others from time to time, so that the budget can end the tick's work.
  constexpr std::size_t kLongestTurn = 1024;
  const std::vector<Action>& actions = sequence.actions->actions;
  std::size_t work = 1;
  while (sequence.next < actions.size() && !is_cancelled(world, sequence)) {
    Performance performance(world, sequence);
    const Tick wait = performance.perform(actions[sequence.next]);
    ++sequence.next;
    work += performance.work;
    if (performance.refusal != Refusal::none) note_refusal(world, sequence, performance.refusal);
    if ((wait == 0 && work < kLongestTurn) || sequence.next == actions.size()) continue;
    if (wait > 0) sequence.due = world.now + wait;
    add_sequence(world, std::move(sequence));
    break;
  }
  return work;
}

}  // namespace mobmind
