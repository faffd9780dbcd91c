#include <fmt/core.h>

#include "event_text.h"
#include "party.h"

namespace mobmind::sample {

ExitCode bots(const ServerFlags& server, const BotsFlags& flags) {
  catch_interrupts();
  Loop loop;
  MainConnection connection(loop, Party::host_options(options_of(server, "bots")));
  Party party(connection.client(), flags.party);
  connection.wait_for_welcome(server.connect_seconds);
  connection.wait_for_snapshot();
  if (is_interrupted()) return kSuccess;

  party.choose_ids();
  party.grow_to(flags.party.players);
  fmt::print(stderr, "players {} to {} are walking in {}\n", party.id_of(0),
             party.id_of(flags.party.players - 1), json_quoted(connection.client().world()));
  for (const auto end = end_of_run(flags.seconds); !is_interrupted() && Clock::now() < end;) {
    party.update(Clock::now());
    loop.poll(party.next_update() - Clock::now());
    connection.check();
  }
  party.leave(loop);
  const Party::Counts& counts = party.counts();
  fmt::print(stderr, "the bots walked {} paths, struck {} blows and killed {} mobs\n", counts.paths,
             counts.blows, counts.kills);
  if (party.walking() == 0 && !is_interrupted()) {
    throw Failure(kFailedCheck, "no bot found walkable ground to start on");
  }
  return kSuccess;
}

}  // namespace mobmind::sample
