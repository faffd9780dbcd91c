// Bots spar with every tactic and size, and a referee calls what a player would call a bug.
// MOBMIND_SEEDS=2000 makes it a long run, and MOBMIND_BOUT=N prints every tick of one bout.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "sim/random_world.h"
#include "sim/sparring_bot.h"
#include "sim/stage.h"
#include "support/files.h"

namespace mobmind::testing {
namespace {

constexpr std::array kSizes{0.25F, 0.15F, 0.4F, 0.8F};

struct Ring {
  std::shared_ptr<const Level> level;
  std::vector<Vec3> homes;
  std::vector<Vec3> doorways;
  std::vector<Vec3> by_walls;
};

const Ring& ring_for(bool is_stacked) {
  const auto load = [](const char* file) {
    const SourceSpec source{.file = source_dir() / "tests/scenarios/levels" / file};
    NavSpec spec;
    spec.agent_radii.assign(kSizes.begin(), kSizes.end());
    return std::make_shared<Level>(load_level_source(source), spec, Workers(1));
  };
  static const Ring flat{load("rooms.map"),
                         {{6, 0, 6}, {23, 0, 5}, {22, 0, 17}, {7, 0, 18}},
                         {{14.5, 0, 4.5}, {22.5, 0, 11.5}},
                         {{1.4, 0, 1.4}, {13.6, 0, 8}, {28.6, 0, 21.6}, {20, 0, 10.6}}};
  static const Ring stacked{load("house.obj"),
                            {{20, 0, 4}, {20, 3, 4}, {34, 0, 9}, {14, 0, 11}},
                            {{7, 1.6, 1}, {10.3, 3, 1}},
                            {{29.5, 3, 7.5}, {0.5, 0, 13.5}, {8, 0, 2.4}, {20, 3, 0.5}}};
  return is_stacked ? stacked : flat;
}

// This remembers when something last happened, a few times over.
class Tally {
 public:
  bool exceeds(std::size_t most, double within_seconds, double now) {
    times_.push_back(now);
    while (times_.front() < now - within_seconds) times_.pop_front();
    return times_.size() > most;
  }

 private:
  std::deque<double> times_;
};

class Bout {
 public:
  explicit Bout(std::uint64_t seed)
      : random_(seed),
        ring_(ring_for(random_.chance(0.5F))),
        style_(static_cast<Style>(seed % kValueNames<Style>.size())) {
    fighter_.radius = kSizes[random_.below(kSizes.size())];
    fighter_.speed = random_.between(2.5F, 6);
    fighter_.walk_speed = random_.between(1.5F, 2.5F);
    fighter_.sight = {14, random_.between(90, 200), random_.between(2, 6)};
    fighter_.hearing.radius = random_.chance(0.5F) ? 8 : 0;
    fighter_.call_radius = 8;
    fighter_.leash = random_.chance(0.3F) ? 15 : 60;
    fighter_.attack.windup = random_.between(0, 0.6F);
    const auto tactic =
        static_cast<Tactic>(seed / kValueNames<Style>.size() % kValueNames<Tactic>.size());
    if (tactic == Tactic::seek)
      fighter_.tactics = {{.use = tactic, .tag = "well", .when = {.health_below = 0.9F}}};
    fighter_.tactic = tactic == Tactic::seek ? Tactic::simple : tactic;
    if (tactic == Tactic::ranged) fighter_.attack.range = random_.between(6, 12);

    home_ = ring_.homes[random_.below(4)];
    WorldSetup setup{.seed = seed,
                     .tick_rate = std::array{10, 20, 20, 30}[random_.below(4)],
                     .level = ring_.level};
    setup.rules = std::make_shared<Rules>(Rules{.archetypes = {fighter_}});
    setup.things = {{1, "well", home_ + Vec3(3, 0, 0)}};
    const std::uint32_t count = std::array{1U, 1U, 3U, 6U}[random_.below(4)];
    for (std::uint32_t index = 0; index < count; ++index) {
      const Vec3 offset(index % 3, 0, index / 3 == 0 ? 0 : 1);
      setup.mobs.push_back({index + 1, 0, home_ + offset * (2 * *fighter_.radius + 0.3F), 270});
    }
    mobs_.resize(count);
    homes_ = setup.mobs;
    world_ = std::make_unique<World>(setup);
    title_ = fmt::format("{} x {} of radius {} at {:.1f} m/s against {}, {} ticks a second", count,
                         name_of(tactic), *fighter_.radius, fighter_.speed, name_of(style_),
                         setup.tick_rate);
  }

  // This returns the first fault, or nothing.
  std::string run(bool prints) {
    SparringBot bot(style_, home_ - Vec3(3, 0, 0), fighter_.speed,
                    style_ == Style::hold_doorway ? ring_.doorways : ring_.by_walls, random_);
    const int rate = world_->tick_rate();
    for (int tick = 0; tick < 110 * rate && fault_.empty(); ++tick) {
      now_ = static_cast<double>(tick) / rate;
      const bool plays = tick < 40 * rate;
      std::vector<Command> commands;
      if (plays) commands.emplace_back(bot.play(*world_, world_->view(1).value()));
      if (tick == rate) commands.emplace_back(command::Damage{1, SparringBot::kId, 20});
      if (tick == 40 * rate) commands.emplace_back(command::Remove{SparringBot::kId});
      world_->step(commands, frame_);
      if (plays && bot.speed() > 0) bot_moved_ = now_;
      judge_events();
      judge_bodies();
      if (plays) judge_blows(bot);
      if (tick % rate == 0) {
        for (const std::string& fault : validate(*world_)) fault_ = fault;
      }
      if (prints) print_tick();
      if (!plays && is_everyone_home()) return {};
    }
    return fmt::format("{}: at {:.2f} s, {}", title_, now_,
                       fault_.empty() ? "a mob is not whole at home" : fault_);
  }

  int blows() const { return blows_; }

 private:
  struct Record {
    EntityState state;
    Vec2 heading{0};
    Tally reversals;
    Tally changes;
    double last_clear = 0;
    bool was_clear_of_player = false;
  };

  void call(EntityId mob, const char* fault) { fault_ = fmt::format("mob {} {}", mob, fault); }

  void judge_events() {
    for (const Event& event : frame_.events) {
      if (std::holds_alternative<event::Damaged>(event.body) && event.subject == Subject::player) {
        ++blows_;
        last_excuse_ = now_;
      }
      if (event.subject != Subject::mob) continue;
      Record& mob = mobs_[event.entity - 1];
      if (std::holds_alternative<event::StateChanged>(event.body) &&
          mob.changes.exceeds(8, 4, now_))
        call(event.entity, "flips its state");
    }
  }

  // Turning back is natural while the player moves, and jitter while they stand.
  void judge_step(Record& mob, const EntityState& now) {
    const Vec2 heading = unit_or(flat(now.at - mob.state.at), mob.heading);
    const bool reverses = glm::dot(std::exchange(mob.heading, heading), heading) < -0.5F;
    if (reverses && now_ > bot_moved_ + 1 && mob.reversals.exceeds(6, 4, now_))
      call(now.id, "jitters");
  }

  // A mob that was clear of a player who stands must not get into them.
  void judge_passing(Record& mob, const std::vector<EntityState>& all) {
    const auto player = std::ranges::find(all, true, &EntityState::is_player);
    const float touch = mob.state.radius + kSizes[0];
    if (player == all.end() || now_ <= bot_moved_ || style_ == Style::jump) {
      mob.was_clear_of_player = false;
    } else if (!within(mob.state.at, player->at, touch + 1)) {
      mob.was_clear_of_player = true;
    } else if (mob.was_clear_of_player && within(mob.state.at, player->at, 0.6F * touch)) {
      call(mob.state.id, "walks through the player");
    }
  }

  void judge_bodies() {
    std::vector<EntityState> all;
    world_->for_each_entity([&](const EntityState& entity) { all.push_back(entity); });
    const NavMesh& navmesh = navmesh_of(*ring_.level, fighter_);
    for (const EntityState& entity : all) {
      if (entity.is_player) continue;
      Record& mob = mobs_[entity.id - 1];
      judge_step(mob, entity);
      mob.state = entity;
      if (!navmesh.locate(entity.at, 0.1F, 0.6F)) call(entity.id, "is in a wall or in the air");
      const auto is_inside = [&](const EntityState& other) {
        const float touch = entity.radius + (other.is_player ? kSizes[0] : other.radius);
        const bool stands = other.is_player ? now_ > bot_moved_ : !other.motion;
        return other.id != entity.id && stands && within(entity.at, other.at, 0.7F * touch);
      };
      // Walkers keep apart only where a player can see them.
      const bool walks_unseen = entity.motion && std::ranges::none_of(all, &EntityState::is_player);
      if (walks_unseen || std::ranges::none_of(all, is_inside)) mob.last_clear = now_;
      if (now_ > mob.last_clear + 3) call(entity.id, "stands in a body");
      judge_passing(mob, all);
    }
  }

  // A mob that fights, is the faster, and has had a way to its target all along must land a blow.
  void judge_blows(const SparringBot& bot) {
    const auto could_strike = [&](const Record& mob) {
      const Vec2 facing = direction_of(world_->view(SparringBot::kId)->yaw);
      const bool has_its_back =
          glm::dot(unit_or(flat(bot.ground() - mob.state.at), facing), facing) > 0.6F;
      if (mob.state.state != MobState::combat || (fighter_.tactic == Tactic::bite && !has_its_back))
        return false;
      const PathView path = world_->find_path(mob.state.at, bot.ground(), *fighter_.radius);
      const bool is_on_its_way = mob.state.motion && path.length > fighter_.attack.range + 6;
      return path.status == PathStatus::complete && !is_on_its_way;
    };
    if (frame_.tick % 4 != 0) return;
    if (bot.speed() >= fighter_.speed || std::ranges::none_of(mobs_, could_strike))
      last_excuse_ = now_;
    if (now_ > last_excuse_ + 10) call(1, "and its pack have landed nothing for 10 s");
  }

  bool is_everyone_home() const {
    return std::ranges::all_of(mobs_, [&](const Record& mob) {
      return mob.state.state == MobState::idle && mob.state.health == mob.state.max_health &&
             !mob.state.motion &&
             within(mob.state.at, homes_[mob.state.id - 1].at, 1 + 4 * *fighter_.radius);
    });
  }

  void print_tick() const {
    fmt::print("{:.2f}", now_);
    world_->for_each_entity([&](const EntityState& entity) {
      fmt::print(" | {} {}{} {:.2f} {:.1f} {:.2f}", entity.id, name_of(entity.state),
                 entity.action_delay ? "!" : "", entity.at.x, entity.at.y, entity.at.z);
    });
    fmt::print("\n");
  }

  Random random_;
  const Ring& ring_;
  Style style_;
  Archetype fighter_ = archetype("fighter");
  Vec3 home_{0};
  std::vector<MobSetup> homes_;
  std::unique_ptr<World> world_;
  Frame frame_;
  std::vector<Record> mobs_;
  std::string title_;
  std::string fault_;
  double now_ = 0;
  double bot_moved_ = 0;
  double last_excuse_ = 0;
  int blows_ = 0;
};

TEST(Sparring, FindsNothingThatAPlayerWouldCallABug) {
  if (const char* one = std::getenv("MOBMIND_BOUT")) {
    EXPECT_EQ(Bout(std::strtoull(one, nullptr, 10)).run(true), "");
    return;
  }
  // The default is every style against every tactic, six times.
  const std::uint64_t bouts = seed_count(288);
  std::uint64_t blows = 0;
  for (std::uint64_t seed = 1; seed <= bouts; ++seed) {
    Bout bout(seed);
    const std::string fault = bout.run(false);
    EXPECT_TRUE(fault.empty()) << "bout " << seed << ", " << fault;
    blows += bout.blows();
  }
  EXPECT_GT(blows, 10 * bouts);
}

// This returns the swings and the blows that landed on someone who keeps a steady course.
std::pair<std::size_t, std::size_t> chase(Stage stage, Archetype mob, float speed, float circle,
                                          int ticks_between_updates) {
  const Vec3 start(12, 0, 12);
  stage.add_mob(1, mob, start - Vec3(2, 0, 0), 90);
  // A sprinter could be out of sight before the mob's first look.
  stage.step({command::Player{100, start}, command::Recalculate{1}});
  for (int tick = 0; tick < 24 * stage.setup.tick_rate; ++tick) {
    const float way = speed * static_cast<float>(tick) / static_cast<float>(stage.setup.tick_rate);
    const Vec3 offset = circle > 0
                            ? Vec3(std::sin(way / circle), 0, 1 - std::cos(way / circle)) * circle
                            : Vec3(way, 0, 0);
    const bool updates = tick % ticks_between_updates == 0;
    stage.step(updates ? std::vector<Command>{command::Player{100, start + offset}}
                       : std::vector<Command>());
  }
  const std::size_t landed = stage.events<event::Damaged>().size();
  return {landed + stage.events<event::Missed>().size(), landed};
}

TEST(Blows, LandOnATargetThatKeepsASteadyCourse) {
  const Stage field(room(150, 30));
  Random random(1);
  for (std::uint64_t round = 0; round < seed_count(150); ++round) {
    Stage stage(field.setup.level);
    const int rate = stage.setup.tick_rate = std::array{3, 5, 10, 20, 60}[random.below(5)];
    Archetype mob = archetype("mob");
    mob.leash = 1000;
    mob.speed = random.between(2, 6);
    mob.attack.windup = random.between(0, 0.6F);
    if (random.chance(0.3F)) {
      mob.tactic = Tactic::ranged;
      mob.sight.radius = mob.attack.range = 8;
    }
    const float speed = mob.speed * random.between(0.15F, 0.8F);
    const float circle = std::array{0.F, 0.F, 1.3F, 5.F}[random.below(4)];
    const auto [swings, landed] =
        chase(std::move(stage), mob, speed, circle, rate >= 20 ? 1 + random.below(3) : 1);
    EXPECT_TRUE(swings >= 4 && 5 * landed >= 4 * swings)
        << landed << " of " << swings << " in round " << round << ": " << name_of(mob.tactic)
        << " at " << mob.speed << " against " << speed << ", circle " << circle << ", windup "
        << mob.attack.windup.most << ", rate " << rate;
  }
}

}  // namespace
}  // namespace mobmind::testing
