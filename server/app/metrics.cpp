#include "app/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>

namespace mobmind::app {

namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
constexpr MetricType kCounter = MetricType::Counter;
constexpr MetricType kGauge = MetricType::Gauge;

class Families {
 public:
  template <class Number>
  void add(MetricType type, const std::string& name, const std::string& help, const Number& value) {
    begin(type, name, help);
    add_sample(static_cast<double>(value.load()));
  }

  template <class Label, class Number>
  void add(MetricType type, const std::string& name, const std::string& help,
           const std::string& label, const runtime::ByName<Label, Number>& by_name) {
    begin(type, name, help);
    for (std::size_t i = 0; i < by_name.values.size(); ++i) {
      add_labelled(label, kValueNames<Label>[i], static_cast<double>(by_name.values[i].load()));
    }
  }

  void add(const std::string& name, const std::string& help, const runtime::Histogram& histogram) {
    begin(MetricType::Histogram, name, help);
    ClientMetric::Histogram& sample = add_sample(0).histogram;
    sample.sample_sum = histogram.sum;
    for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
      sample.sample_count += histogram.counts[i];
      const bool is_last = i == runtime::Histogram::kBounds.size();
      sample.bucket.push_back({sample.sample_count, is_last
                                                        ? std::numeric_limits<double>::infinity()
                                                        : runtime::Histogram::kBounds[i]});
    }
  }

  // It adds to the family that was added last.
  void add_labelled(const std::string& label, std::string_view text, double value) {
    add_sample(value).label.push_back({label, std::string(text)});
  }

  std::string text() const {
    const prometheus::TextSerializer serializer;
    return serializer.Serialize(families_);
  }

 private:
  void begin(MetricType type, const std::string& name, const std::string& help) {
    families_.push_back({"mobmind_" + name, help, type, {}});
  }

  ClientMetric& add_sample(double value) {
    ClientMetric& sample = families_.back().metric.emplace_back();
    sample.counter.value = sample.gauge.value = value;
    return sample;
  }

  std::vector<prometheus::MetricFamily> families_;
};

void add_simulation(Families& all, const runtime::Stats& stats) {
  all.add("tick_seconds", "Time to run one tick of one world.", stats.tick_seconds);
  all.add(kCounter, "tick_phase_seconds_total", "Time in each phase of a tick.", "phase",
          stats.phase_seconds);
  all.add(kCounter, "ticks_total", "Ticks run.", stats.ticks);
  all.add(kCounter, "skipped_ticks_total", "Ticks whose time was given up.", stats.skipped_ticks);
  all.add(kGauge, "overload_level", "How far the most loaded world is slowed, from 0 to 3.",
          stats.overload);
  all.add(kGauge, "worlds", "Worlds that exist.", stats.worlds);
  all.add(kCounter, "failed_worlds_total", "Times that a fault stopped a world.",
          stats.failed_worlds);
  all.add(kGauge, "players", "Players in all worlds.", stats.players);
  all.add(kGauge, "mobs", "Mobs, by how often they look.", "rate", stats.mobs);
  all.add(kCounter, "thinks_total", "Times that a mob thought.", stats.thinks);
  all.add(kCounter, "rays_total", "Sight rays cast.", stats.rays);
  all.add(kCounter, "paths_total", "Paths found.", stats.paths);
  all.add(kGauge, "path_backlog", "Mobs that wait for a path.", stats.path_backlog);
  all.add(kCounter, "events_total", "Events that worlds produced.", stats.events);
  all.add(kCounter, "reloads_total", "World files read again.", stats.reloads);
  all.add(kCounter, "failed_reloads_total", "Reloads that were refused.", stats.failed_reloads);
  all.add(kCounter, "outcomes_total", "Outcomes that entered a ledger.", stats.outcomes);
  all.add(kGauge, "waiting_outcomes", "Outcomes that await their acknowledgement.",
          stats.waiting_outcomes);
  all.add(kCounter, "dropped_outcomes_total", "Outcomes that found their ledger full.",
          stats.dropped_outcomes);
}

void add_queues(Families& all, const runtime::Stats& stats) {
  all.add(kGauge, "queued_commands", "Commands that wait for a tick.", stats.queued_commands);
  all.add(kGauge, "queued_queries", "Queries that wait for an answer.", stats.queued_queries);
  all.add(kGauge, "queued_frames", "Ticks that wait to be sent.", stats.queued_frames);
  all.add(kGauge, "queued_bytes", "Bytes queued for all clients.", stats.queued_bytes);
  all.add(kGauge, "longest_queue_bytes", "Bytes queued for the slowest client.",
          stats.longest_queue_bytes);
  all.add(kGauge, "history_bytes", "Memory kept for resuming.", stats.history_bytes);
}

void add_clients(Families& all, const runtime::Stats& stats) {
  all.add("replication_seconds", "Time to send one tick of one world.", stats.replication_seconds);
  all.add(kGauge, "clients", "Connections past their handshake.", "role", stats.clients);
  all.add(kCounter, "commands_total", "Commands, by refusal; none is applied.", "refusal",
          stats.commands);
  all.add(kCounter, "requests_total", "Requests received.", stats.requests);
  all.add(kCounter, "sent_bytes_total", "Bytes sent to clients.", stats.sent_bytes);
  all.add(kCounter, "sent_events_total", "Events sent in batches.", stats.sent_events);
  all.add(kCounter, "batches_without_cues_total", "Batches sent without cosmetic cues.",
          stats.batches_without_cues);
  all.add(kCounter, "thinned_batches_total", "Batches in which motion was merged.",
          stats.thinned_batches);
  all.add(kCounter, "shed_queues_total", "Queues dropped because all together were too long.",
          stats.shed_queues);
  all.add(kCounter, "resumes_total", "Streams resumed.", stats.resumes);
  all.add(kCounter, "refused_resumes_total", "Resumes answered with a snapshot.",
          stats.refused_resumes);
  all.add(kCounter, "resyncs_total", "Clients started again from a snapshot.", "reason",
          stats.resyncs);
  all.add(kCounter, "disconnects_total", "Connections ended; lost is without a Close.", "reason",
          stats.disconnects);
  all.add_labelled("reason", "lost", static_cast<double>(stats.lost_connections.load()));
}

void add_recording(Families& all, const runtime::Stats& stats) {
  const store::Counters& recording = stats.recording;
  all.add(kCounter, "journal_bytes_total", "Bytes of journal stored.", recording.journal_bytes);
  all.add(kGauge, "journal_queue_bytes", "Memory of commands that wait to be written.",
          recording.queued_bytes);
  all.add(kCounter, "checkpoints_total", "Checkpoints stored.", recording.checkpoints);
  all.add(kCounter, "checkpoint_bytes_total", "Bytes of checkpoints stored.",
          recording.checkpoint_bytes);
  all.add(kGauge, "unrecorded_worlds", "Worlds whose recording is failing.",
          recording.unrecorded_worlds);
  all.add(kCounter, "recording_failures_total", "Writes that failed.", recording.failures);
  all.add(kCounter, "recording_gaps_total", "Times that a world dropped unwritten ticks.",
          recording.gaps);
  all.add(kCounter, "recoveries_total", "Worlds recovered.", stats.recoveries);
  all.add(kCounter, "inexact_recoveries_total", "Worlds recovered only in part.",
          stats.inexact_recoveries);
}

void add_cluster(Families& all, const runtime::Stats& stats) {
  const cluster::NodeStats& node = stats.cluster;
  all.add(kCounter, "moved_mobs_total", "Mobs that another world took.", stats.moved_mobs);
  all.add(kCounter, "refused_moves_total", "Moves that left the mob here.", stats.refused_moves);
  all.add(kGauge, "broker_up", "Whether the latest renewal of the lease worked.", node.broker_up);
  all.add(kCounter, "broker_errors_total", "Renewals that failed.", node.broker_errors);
  all.add(kGauge, "cluster_nodes", "Nodes that hold a lease.", node.nodes);
  all.add(kGauge, "cluster_waiting_worlds", "Worlds that no node runs.", node.waiting_worlds);
  all.add(kCounter, "claimed_worlds_total", "Worlds that this node took on.", node.claims);
  all.add(kCounter, "handed_over_worlds_total", "Worlds that it let go of.", node.hand_overs);
  all.add(kCounter, "fenced_worlds_total", "Worlds that were taken from it.", node.fenced);
}

}  // namespace

std::string metrics_text(const runtime::Stats& stats) {
  Families all;
  add_simulation(all, stats);
  add_queues(all, stats);
  add_clients(all, stats);
  add_recording(all, stats);
  add_cluster(all, stats);
  return all.text();
}

}  // namespace mobmind::app
