#pragma once

// Terrain is one world's ground: the level's navmeshes, with the world's obstacles, doors and
// regions cut into them. Changes wait in a queue, and are cut in under a budget of work.
//
// It also notes where and when the ground last changed. So a change costs nothing for mobs that are
// far away, and each can tell later whether its own way was touched.

#include <map>
#include <memory>
#include <vector>

#include "core/sparse_array.h"
#include "sim/api/setup.h"

namespace mobmind {

class Terrain {
 public:
  // Nothing stands for a cut that is to be removed.
  struct Change {
    CutId id;
    std::optional<Cut> cut;
  };
  // These are the versions at which a square of the map last got worse to cross, and better.
  struct Square {
    std::uint32_t closed = 0;
    std::uint32_t opened = 0;
  };
  // This is all that must be saved, besides the cuts and the changes that wait.
  struct Records {
    std::vector<std::uint8_t> closed;
    // This has the gates of safe regions closed too.
    std::vector<std::uint8_t> closed_to_hostile;
    std::uint32_t closed_count = 0;
    // Each place holds the id of the door that has that gate, among those that commands placed.
    std::vector<std::optional<std::uint64_t>> door_of_gate;
    std::vector<std::uint32_t> parts_of_region;
    SparseArray<Square> squares;
    // These areas have changed since take_disturbed was last called.
    std::vector<Rect> disturbed;
    std::uint32_t version = 0;
    std::uint32_t last_opened = 0;
    // An overdraft of work is paid off in later ticks.
    std::int64_t budget = 0;
  };
  struct Saved {
    Records records;
    std::vector<Cut> cuts;
    std::vector<Change> waiting;
  };

  explicit Terrain(const WorldSetup& setup);

  // It takes one of the level's navmeshes, and returns this world's copy.
  const NavMesh& own(const NavMesh& shared) const;
  ClosedDoors closed_doors(bool is_hostile = false) const {
    if (is_hostile && !records_.parts_of_region.empty()) return records_.closed_to_hostile;
    return records_.closed_count > 0 ? records_.closed : ClosedDoors();
  }
  // This has the gates of safe regions closed, and every door open.
  ClosedDoors safe_regions() const { return safe_regions_; }

  // A door that stays where it is opens or closes at once. All else waits for its turn.
  void put(const Door& door);
  void remove(const Door& door);
  void put(const Obstacle& obstacle);
  void remove(const Obstacle& obstacle);
  void put(const Region& region);

  // This cuts in the oldest changes until the budget is spent, and returns the work that it did.
  std::uint32_t cut_waiting(std::int64_t budget);
  void cut_all_waiting();
  std::size_t backlog() const { return waiting_.size(); }
  std::vector<Rect> take_disturbed();

  // The version rises with every change.
  std::uint32_t version() const { return records_.version; }
  // These may also hold for a change up to a square away.
  bool has_closed_since(std::uint32_t version, Vec3 from, Vec3 to) const;
  bool has_opened_since(std::uint32_t version, const Rect& area) const;
  bool has_opened_anywhere_since(std::uint32_t version) const {
    return records_.last_opened > version;
  }

  Saved save() const;
  void restore(const Saved& saved);

 private:
  std::uint32_t first_door_gate() const;
  void set_gate(std::uint32_t gate, bool closed, const Box& box);
  void find_safe_regions();
  void want(const CutId& id, const std::optional<Cut>& cut);
  Change take_oldest();
  void record(const Change& change);
  std::uint32_t apply(std::span<const Change> changes);
  void note(const Rect& area, bool closes, bool opens);

  std::shared_ptr<const Level> level_;
  // They stand in the order of the level's navmeshes.
  std::vector<std::unique_ptr<NavMesh>> navmeshes_;
  float widest_radius_ = 0;
  PlanGrid grid_;
  // The doors of the world file have the first gates, the regions the next, and then other doors.
  std::map<std::uint64_t, std::uint32_t> baked_gates_;
  Records records_;
  std::vector<std::uint8_t> safe_regions_;
  std::map<CutId, Cut> cuts_;
  // Changes wait in the order of their tickets. A later change of the same cut keeps the ticket.
  std::map<std::uint64_t, Change> waiting_;
  std::map<CutId, std::uint64_t> tickets_;
  std::uint64_t next_ticket_ = 0;
};

}  // namespace mobmind
