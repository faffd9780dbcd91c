// Joins the server at the given address and says how many mobs its world has.

#include <mobmind/client.h>

#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  mobmind::client::Options options;
  options.servers = {argv[1]};
  mobmind::client::Loop loop;
  mobmind::client::Client client(loop, options);
  client.on_connected = [&](const mobmind::wire::Welcome& welcome) {
    std::printf("%s has %u mobs\n", client.world().c_str(), unsigned{welcome.world()->mobs()});
  };
  return loop.poll_until([&] { return client.is_synced(); }, std::chrono::seconds(60)) ? 0 : 1;
}
