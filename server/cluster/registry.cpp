#include "cluster/registry.h"

#include <fmt/core.h>

#include <random>
#include <utility>

#include "cluster/json.h"

namespace mobmind::cluster {

namespace {

constexpr std::string_view kNode = "node.";
constexpr std::string_view kWorld = "world.";

}  // namespace

std::uint64_t random_id() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>(1, (std::uint64_t{1} << 53) - 1)(random);
}

std::string as_token(std::string_view text) {
  std::string token;
  for (const unsigned char c : text) {
    const bool is_plain = std::isalnum(c) != 0 || c == '-' || c == '_';
    token += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("={:02X}", c);
  }
  return token;
}

// The bucket keeps one message for each key, so reading on from the last one seen gives exactly
// what has changed. A watcher would be one more thing for the broker to move when it loses a
// server.
void Registry::catch_up(Clock::time_point began) {
  while (const auto message = broker_.read_next(broker_.bucket_stream(), read_up_to_ + 1)) {
    take(roster_.nodes, kNode, *message);
    take(roster_.worlds, kWorld, *message);
    read_up_to_ = message->sequence;
    if (read_up_to_ == written_up_to_) break;
  }
  if (read_up_to_ < std::exchange(written_up_to_, 0)) throw BrokerError("the broker lags behind");
  roster_.as_of = began;
}

template <class Record>
void Registry::take(std::map<std::string, Stored<Record>>& table, std::string_view kind,
                    const Message& message) {
  const std::string prefix = broker_.bucket_prefix() + std::string(kind);
  if (!message.subject.starts_with(prefix)) return;
  Stored<Record> stored;
  if (message.payload.empty()) {
    // An operator has deleted the key.
    std::erase_if(table, [&](const auto& entry) {
      return prefix + as_token(entry.first) == message.subject;
    });
    return;
  }
  decode(message.subject, message.payload, stored);
  stored.revision = message.sequence;
  if constexpr (std::is_same_v<Record, WorldRecord>) {
    last_epoch_ = std::max(last_epoch_, stored.epoch);
  }
  Stored<Record>& known = table[stored.name];
  if (known.revision != stored.revision) known = std::move(stored);
}

void Registry::start_over() {
  roster_ = {};
  read_up_to_ = written_up_to_ = 0;
}

void Registry::age(Clock::duration time) {
  for (auto& [name, node] : roster_.nodes) node.quiet += time;
  for (auto& [name, world] : roster_.worlds) world.quiet += time;
}

void Registry::forgive() {
  for (auto& [name, node] : roster_.nodes) node.quiet = {};
}

bool Registry::put(const NodeRecord& record) { return put(roster_.nodes, kNode, record); }

bool Registry::put(const WorldRecord& record) { return put(roster_.worlds, kWorld, record); }

template <class Record>
bool Registry::put(std::map<std::string, Stored<Record>>& table, std::string_view kind,
                   const Record& record) {
  const std::string name = record.name;
  const std::string subject = subject_of(kind, name);
  const std::string text = encode(record);
  const auto known = table.find(name);
  const std::uint64_t expected = known != table.end() ? known->second.revision : 0;
  std::optional<std::uint64_t> revision =
      broker_.write({.subject = subject, .payload = text, .after = expected});
  if (!revision) {
    const std::optional<Message> last = broker_.read_last(broker_.bucket_stream(), subject);
    if (last && !last->payload.empty()) {
      take(table, kind, *last);
      return false;
    }
    table.erase(name);
    // The mark of a deleted key stands in the way of making it again.
    if (!last || expected != 0) return false;
    revision = broker_.write({.subject = subject, .payload = text, .after = last->sequence});
    if (!revision) return false;
  }
  table[name] = Stored<Record>{record, *revision};
  written_up_to_ = *revision;
  return true;
}

void Registry::erase(const Stored<NodeRecord>& record) {
  purge(subject_of(kNode, record.name), record.revision);
  roster_.nodes.erase(std::string(record.name));
}

void Registry::erase(const Stored<WorldRecord>& record) {
  purge(subject_of(kWorld, record.name), record.revision);
  roster_.worlds.erase(std::string(record.name));
}

// A bucket denies the deletion of single messages. The purge stops at this revision, so it spares a
// record that has been written since. Every node purges, since that leaves nothing for others to
// read.
void Registry::purge(const std::string& subject, std::uint64_t revision) {
  broker_.erase_before(broker_.bucket_stream(), subject, revision + 1);
}

std::string Registry::subject_of(std::string_view kind, std::string_view name) const {
  return broker_.bucket_prefix() + std::string(kind) + as_token(name);
}

}  // namespace mobmind::cluster
