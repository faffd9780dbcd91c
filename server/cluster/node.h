#pragma once

// A node is this process as a member of a cluster. Its thread goes round and round: renew the
// lease, read what has changed, end the leases that have lapsed, and bring the worlds that run here
// into line with the records. Nothing is remembered about a write, so one whose answer is lost does
// no harm. Any thread may call its functions, and only join() and drain() wait.

#include <condition_variable>
#include <deque>
#include <thread>

#include "cluster/lease.h"
#include "cluster/stats.h"
#include "cluster/stream_archive.h"

namespace mobmind::cluster {

// This says why a node stops running a world.
enum class Parting {
  // The node stores everything first, for the world's next owner.
  hand_over,
  // The next owner has the world loaded, so the node stores only the end of the journal.
  to_heir,
  // The world has another owner, or may have, so the node stores nothing more.
  fenced,
  destroyed
};

class Node {
 public:
  // They are called on the node's thread or the connection's, and must not block.
  struct Hooks {
    // The owner of the hooks answers this with started() or stopped().
    std::function<void(const WorldRecord&)> start;
    // This comes only for a world that has started, and is answered with stopped().
    std::function<void(const std::string& world, Parting)> stop;
    // This node is the world's heir. The first is answered with shadowed(), and followed by the
    // second or by `start`.
    std::function<void(const std::string& world)> shadow;
    std::function<void(const std::string& world)> drop_shadow;
    // It returns nothing for a world that does not run here.
    std::function<std::optional<WorldFacts>(const std::string& world)> facts_of;
    std::function<std::uint32_t()> overload;
    // There is a newer roster.
    std::function<void()> changed;
    std::function<void(std::string message)> message;
    std::function<void(std::string message)> request;
    std::function<void(std::string_view)> info;
    std::function<void(std::string_view)> warning;
  };
  enum class Change { done, refused, no_broker };

  Node(Settings settings, Hooks hooks, NodeStats& stats);
  ~Node();

  StreamArchive& archive() { return archive_; }

  // Call it once. It adds those of `worlds` that the cluster lacks, and returns when this node has
  // a lease and its share runs. It waits for a broker that is away. It throws InputError.
  void join(NodeRecord self, std::vector<WorldRecord> worlds);
  // It hands every world over, and gives up the lease. It returns false if something could not be
  // stored in time.
  bool drain(Clock::time_point deadline);
  // It ends its thread. No hook is called afterwards.
  void leave();

  void shadowed(const std::string& world, bool is_ready);
  void started(const std::string& world);
  // `failed` means that it could not start here.
  void stopped(const std::string& world, bool failed = false);

  // `refused` means that the name is taken, or for destroy() that it is not. After `no_broker` the
  // change may or may not have been made. `done` gets a world's incarnation.
  using Done = std::function<void(Change, std::uint64_t incarnation)>;
  void create(WorldRecord world, Done done);
  // An epoch other than 0 spares a world that has since been claimed or made again.
  void destroy(std::string world, Epoch epoch, Done done);
  void add_template(std::string name);
  // The message goes to the `request` hook of that node at once. It may be lost.
  void send_request(const std::string& node, std::string_view message);
  // The message goes to the `message` hook of the node that runs the world. It may be lost.
  void send(const std::string& world, std::string message);

  std::shared_ptr<const Roster> roster() const;
  // Somebody waits for a newer roster.
  void hurry();
  bool has_lease(Clock::time_point time) const { return lease_.holds_at(time); }

 private:
  enum class Phase { starting, running, stopping, stopped, failed };
  // This is a world that this process has been told to run.
  struct Held {
    Epoch epoch = 0;
    std::uint64_t incarnation = 0;
    Phase phase = Phase::starting;
    // It is set once the world is to be handed over, and says how long an heir may take.
    std::optional<Clock::time_point> leaves_by;
  };

  // This is a world that this process loads as its heir.
  struct Shadowed {
    Epoch epoch = 0;
    std::uint64_t incarnation = 0;
    Succession answer = Succession::asked;
  };
  struct Errand {
    std::function<Change(std::uint64_t& incarnation)> run;
    Done done;
  };

  void run();
  void go_round(Clock::duration rest);
  void take_reports();
  void note_trouble(const std::string& why);
  bool keep_lease();
  void end_lapsed_leases();
  void run_errands();
  Change add_world(WorldRecord world, std::uint64_t& incarnation);
  Change end_world(const std::string& name, Epoch epoch, std::uint64_t& incarnation);
  bool tend(const std::string& name, Held& held);
  void hand_over(Held& held, WorldRecord world);
  void shadow_worlds();
  void part_with(const std::string& name, Held& held, Parting why);
  void note_facts(WorldRecord world);
  void release(WorldRecord world, bool failed);
  void claim_worlds();
  void shed_load();
  void send_messages();
  void keep_house();
  void sweep();
  void finish_round();
  void publish_roster();
  bool owns(const WorldRecord& world) const;
  bool put(const WorldRecord& world);
  bool has_time_left();
  Clock::duration retry_wait(int times = 1) const;
  void post(Errand errand);
  void report(const std::string& world, Phase phase);

  const Settings settings_;
  const Hooks hooks_;
  NodeStats& stats_;
  Broker broker_{settings_};
  StreamArchive archive_{broker_};

  // Only the node's thread uses these.
  Registry registry_{broker_};
  Lease lease_{registry_};
  std::vector<WorldRecord> worlds_to_add_;
  std::map<std::string, Held> held_;
  std::map<std::string, Shadowed> shadowed_;
  // These are the incarnations of destroyed worlds whose recordings are still to be erased.
  std::vector<std::uint64_t> unwanted_;
  // These worlds could not start here, and each has a time to try again.
  std::map<std::string, Clock::time_point> shunned_;
  Clock::time_point round_began_;
  Clock::time_point work_began_;
  Clock::time_point next_connect_;
  Clock::time_point next_sweep_;
  Clock::time_point last_warning_;
  bool has_news_ = false;
  bool has_warned_of_broker_ = false;
  bool is_draining_ = false;

  mutable std::mutex mutex_;
  std::condition_variable woken_;
  std::shared_ptr<const Roster> published_ = std::make_shared<Roster>();
  std::vector<std::pair<std::string, Phase>> reports_;
  std::vector<std::pair<std::string, Succession>> shadow_reports_;
  std::deque<Errand> errands_;
  std::vector<std::string> new_templates_;
  std::vector<std::pair<std::string, std::string>> messages_;
  std::exception_ptr fatal_;
  bool is_hurried_ = false;
  bool has_joined_ = false;
  bool must_drain_ = false;
  bool holds_nothing_ = false;
  bool has_left_ = false;
  bool must_leave_ = false;
  std::thread thread_;
};

}  // namespace mobmind::cluster
