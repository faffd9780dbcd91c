#pragma once

// A broker is a connection to NATS, with the cluster's bucket and stream. Any thread may use it. A
// call waits about two seconds at most for each answer, and throws BrokerError.

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>

#include "cluster/settings.h"

namespace mobmind::cluster {

// The broker is away, or has refused. A write may have been stored all the same.
class BrokerError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

struct Message {
  std::uint64_t sequence = 0;
  std::string subject;
  // This is its Mobmind-Entry header.
  std::string header;
  std::string payload;
};

struct Write {
  std::string subject;
  std::string header;
  std::string_view payload;
  // It is stored only if this is the last message of its subject; 0 wants none there.
  std::optional<std::uint64_t> after;
  // The broker stores one message of an id, however often it is sent.
  std::string id;
};

struct Receipt {
  // It is 0 unless it was stored.
  std::uint64_t sequence = 0;
  // Another message came first.
  bool is_conflict = false;
  bool is_out_of_room = false;
  std::string error;
};

class Broker {
 public:
  // A listener is called on a thread of the connection's, for what is sent to this cluster's
  // topics.
  using Listener = std::function<void(std::string_view payload)>;

  explicit Broker(const Settings& settings);
  ~Broker();

  // Call it before connect().
  void listen(const std::string& topic, Listener listener);
  // It connects, unless it is connected, or reconnecting by itself. It makes the bucket and the
  // stream if they are missing. It throws InputError for what no retry will mend, such as a wrong
  // password.
  void connect();
  // No listener is called after it.
  void close();
  bool is_closed();

  const std::string& name() const { return settings_.name; }
  std::string bucket_stream() const { return "KV_" + name(); }
  std::string bucket_prefix() const { return "$KV." + name() + "."; }
  std::string recording_stream() const { return name() + "-recordings"; }
  std::string recording_prefix() const { return name() + ".recording."; }

  // This is the most that one write may carry, which depends on the broker's `max_payload`.
  std::size_t largest_payload() const { return largest_payload_; }
  // It says whether a write has found the broker full since it was last asked.
  bool was_out_of_room() { return is_out_of_room_.exchange(false); }

  // Before NATS 2.10, a server that restarts can replay a purge of one subject as a purge of all.
  // This says whether the bucket has several copies on such servers.
  bool botches_purges() const { return botches_purges_; }

  // They share one wait. It does not throw.
  std::vector<Receipt> write_all(std::span<const Write> writes);
  // It returns the sequence, or nothing for a conflict.
  std::optional<std::uint64_t> write(const Write& write);

  // The stream's leader answers these, since its followers may lag.
  std::optional<Message> read(const std::string& stream, std::uint64_t sequence);
  std::optional<Message> read_last(const std::string& stream, const std::string& subject);
  // It returns the first message at or after this sequence, without its header.
  std::optional<Message> read_next(const std::string& stream, std::uint64_t sequence);

  // It purges the messages of these subjects that come before `sequence`, or all of them if it is
  // 0.
  void erase_before(const std::string& stream, const std::string& subjects, std::uint64_t sequence);

  // It is not stored, and may be lost. It neither waits nor throws.
  void tell(const std::string& topic, std::string_view payload);

 private:
  struct Link;
  std::shared_ptr<Link> current_link();
  std::shared_ptr<Link> live_link();
  void make_streams(Link& link) const;
  std::string ask(const std::string& subject, const std::string& request);

  const Settings& settings_;
  std::vector<std::pair<std::string, Listener>> listeners_;
  std::atomic<std::size_t> largest_payload_ = 0;
  std::atomic<bool> is_out_of_room_ = false;
  std::atomic<bool> botches_purges_ = false;
  std::mutex mutex_;
  std::shared_ptr<Link> link_;
};

}  // namespace mobmind::cluster
