#pragma once

// The registry is the bucket, and this node's copy of it. Every write is a compare-and-set against
// the copy, so a decision made on stale records takes no effect. One thread uses it. It throws
// BrokerError, and InputError for a record that it cannot read.

#include "cluster/broker.h"
#include "cluster/records.h"

namespace mobmind::cluster {

class Registry {
 public:
  explicit Registry(Broker& broker) : broker_(broker) {}

  const Roster& roster() const { return roster_; }

  // It reads what has changed, at least as far as this node's own last write.
  void catch_up(Clock::time_point began);
  void start_over();
  // Time has passed in which the broker answered.
  void age(Clock::duration time);
  // It did not answer, so nobody could renew.
  void forgive();

  // It returns false if the record had changed. Either way the roster then holds the record in
  // force.
  bool put(const NodeRecord& record);
  bool put(const WorldRecord& record);
  // These are for a record that has stood unchanged for long. They have no effect if the record has
  // changed.
  void erase(const Stored<NodeRecord>& record);
  void erase(const Stored<WorldRecord>& record);

  // The result is above every epoch that the cluster has used.
  Epoch next_epoch() { return last_epoch_ = epoch_after(last_epoch_); }

 private:
  template <class Record>
  bool put(std::map<std::string, Stored<Record>>& table, std::string_view kind,
           const Record& record);
  template <class Record>
  void take(std::map<std::string, Stored<Record>>& table, std::string_view kind,
            const Message& message);
  void purge(const std::string& subject, std::uint64_t revision);
  std::string subject_of(std::string_view kind, std::string_view name) const;

  Broker& broker_;
  Roster roster_;
  std::uint64_t read_up_to_ = 0;
  std::uint64_t written_up_to_ = 0;
  Epoch last_epoch_ = 0;
};

// An id is never 0, and within the 53 bits that JSON readers keep.
std::uint64_t random_id();

// It encodes any text as one token of a subject or a key.
std::string as_token(std::string_view text);

}  // namespace mobmind::cluster
