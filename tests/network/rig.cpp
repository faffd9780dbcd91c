#include "rig.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "content/loading/world_loader.h"
#include "store/folder.h"

namespace mobmind::testing {

namespace {

constexpr std::chrono::seconds kPatience{120};

constexpr const char* kArenaRules = R"(
mobs = [
  { id = 1, archetype = "guard", at = [10.5, 0, 10.5], yaw = 90 },
  { id = 2, archetype = "guard", at = [150.5, 0, 85.5] },
]
doors = [{ id = 7, min = [40, 0, 4], max = [41, 3, 8], open = false }]
lamps = [{ id = 1, at = [120, 2, 60] }]

[effects.chill]
kind = "slow"

[skills.bolt]
range = 20
damage = 5
windup = 0

[archetypes.guard]
sight = { radius = 6 }
modes.alert = { speed = 5 }

[archetypes.puppet]
moved_by = "host"
sight = { radius = 8, angle = 360 }

[archetypes.roamer]
behaviour = "wander"
wander_radius = 14
wander_pause = 0.3
speed = 7
turn_rate = 300
health = 40
call_radius = 5
hearing = { radius = 8 }
sight = { radius = 9, angle = 200 }
death = { corpse_time = 1 }
dialogue = [{ on = "noticed", text = "There!" }]

[archetypes.archer]
extends = "roamer"
tactic = "ranged"
attack = { range = 8 }
)";

}  // namespace

std::string arena(int roamers) {
  std::string text = kArenaRules;
  if (roamers > 0) {
    text += "[[spawners]]\narchetype = \"roamer\"\nrespawn = 1\ncount = " + std::to_string(roamers);
  }
  text += "\n[level]\nrows = \"\"\"\n";
  for (int row = 0; row < 96; ++row) {
    for (int column = 0; column < 160; ++column)
      text += row % 24 > 21 && column % 24 > 21 ? '@' : '.';
    text += '\n';
  }
  return text + "\"\"\"\n";
}

runtime::Settings test_settings() {
  runtime::Settings settings;
  settings.port = settings.http_port = 0;
  settings.stepped = true;
  settings.handshake_timeout = settings.heartbeat_timeout = settings.host_grace = 600;
  return settings;
}

void wait_until(client::Loop& loop, const std::function<bool()>& done) {
  const auto deadline = client::Clock::now() + kPatience;
  while (!done()) {
    if (client::Clock::now() > deadline) throw std::runtime_error("waited in vain");
    loop.poll(std::chrono::milliseconds(2));
  }
}

Rig::Rig(const runtime::Settings& settings, const std::string& world, bool is_recorded) {
  const auto note = [this](std::string_view line) {
    const std::lock_guard lock(log_mutex_);
    log_.append(line).push_back('\n');
  };
  server_ = std::make_unique<runtime::Server>(
      settings, workers_, runtime::Log{note, note, note}, nullptr,
      is_recorded ? store::open_folder(folder_.path() / "data") : nullptr);
  server_->start({WorldLoader(workers_).load(folder_.write("arena.toml", world))});
}

bool Rig::has_logged(std::string_view text) const {
  const std::lock_guard lock(log_mutex_);
  return log_.find(text) != std::string::npos;
}

std::optional<EntityState> Rig::view(EntityId id, const std::string& world) {
  std::optional<EntityState> found;
  EXPECT_TRUE(server_->inspect(world, [&](const World& running) { found = running.view(id); }));
  return found;
}

client::Options Rig::observer(std::optional<client::Subscription> subscription) const {
  client::Options options;
  options.servers = {"127.0.0.1:" + std::to_string(server_->port())};
  options.subscription = std::move(subscription);
  options.first_backoff = options.longest_backoff = client::Duration(1);
  options.connect_timeout = kPatience;
  return options;
}

client::Options Rig::host(const std::string& name) const {
  client::Options options = observer();
  options.role = wire::Role::host;
  options.host = name;
  return options;
}

Player::Player(client::Loop& loop, const client::Options& options)
    : link(loop, options), loop_(loop) {
  link.on_error = [this](const client::Error& error) { errors.push_back(error); };
  link.on_connected = [this](const wire::Welcome& welcome) {
    ++welcomes;
    resumes += welcome.resumed() ? 1 : 0;
  };
  wait_until(loop, [&] {
    return link.is_synced() || (options.lobby && link.is_connected()) || !errors.empty();
  });
}

client::Result Player::request(client::Request<void> request) {
  std::optional<client::Result> result;
  link.ask(std::move(request), [&](const client::Result& answered) { result = answered; });
  wait_until(loop_, [&] { return result.has_value(); });
  return *result;
}

void Player::step(std::uint32_t ticks) {
  const client::Result result = request(ask::step(ticks));
  if (!result.ok()) throw std::runtime_error("the step failed: " + result.message);
}

client::Result Player::apply(client::Command command) {
  std::optional<client::Result> result;
  link.send(std::move(command), [&](const client::Result& answered) { result = answered; });
  step();
  return result.value();
}

wire::CloseReason Player::close_reason() {
  wait_until(loop_, [&] { return !errors.empty(); });
  EXPECT_EQ(errors.back().kind, client::ErrorKind::closed_by_server) << errors.back().message;
  return errors.back().reason;
}

void Player::catch_up_with(const Player& other) {
  wait_until(loop_, [&] { return link.is_synced() && link.tick() >= other.link.tick(); });
}

Socket::Socket(int port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
  const timeval patience{kPatience.count(), 0};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address{
      AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot connect");
  }
}

Socket::~Socket() { close(socket_); }

bool Socket::write(client::Bytes bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

void Socket::end() const { shutdown(socket_, SHUT_RDWR); }

const wire::ServerMessage* Socket::receive() {
  std::uint32_t size = 0;
  if (recv(socket_, &size, sizeof size, MSG_WAITALL | MSG_PEEK) != sizeof size) return nullptr;
  frame_.resize(sizeof size + size);
  if (recv(socket_, frame_.data(), frame_.size(), MSG_WAITALL) != std::ssize(frame_))
    return nullptr;
  flatbuffers::Verifier verifier(frame_.data(), frame_.size());
  if (!wire::VerifySizePrefixedServerMessageBuffer(verifier)) throw std::runtime_error("bad frame");
  return wire::GetSizePrefixedServerMessage(frame_.data());
}

std::string Socket::read_to_end() const {
  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t size = 0; (size = recv(socket_, part.data(), part.size(), 0)) > 0;) {
    text.append(part.data(), static_cast<std::size_t>(size));
  }
  return text;
}

Frame message(wire::ClientBody kind, const client::TableWriter& write) {
  Builder builder;
  builder.FinishSizePrefixed(wire::CreateClientMessage(builder, kind, write(builder)));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

Frame hello(wire::Role role, const std::string& host, wire::Interest interest) {
  return message(wire::ClientBody::Hello, [&](Builder& builder) {
    return wire::CreateHelloDirect(builder, 1, 0, role, "", "", false, host.c_str(),
                                   wire::CreateSubscription(builder, 0, interest))
        .Union();
  });
}

Frame commands(std::uint64_t first, const std::vector<client::Command>& list) {
  return message(wire::ClientBody::Commands, [&](Builder& builder) {
    std::vector<flatbuffers::Offset<wire::Command>> tables;
    for (const client::Command& command : list) {
      tables.push_back(wire::CreateCommand(builder, first + tables.size(), command.kind,
                                           command.write(builder)));
    }
    return wire::CreateCommandsDirect(builder, &tables).Union();
  });
}

Frame step_request() {
  return message(wire::ClientBody::Request, [](Builder& builder) {
    return wire::CreateRequest(builder, 1, wire::RequestBody::Step,
                               wire::CreateStep(builder).Union())
        .Union();
  });
}

Page http_get(int port, const std::string& path, const std::string& headers) {
  const Socket socket(port);
  const std::string host = headers.starts_with("Host:") ? "" : "Host: 127.0.0.1\r\n";
  const std::string request = "GET " + path + " HTTP/1.1\r\n" + host + headers + "\r\n";
  socket.write(Frame(request.begin(), request.end()));
  const std::string text = socket.read_to_end();
  const std::size_t body = text.find("\r\n\r\n");
  return {std::stoi(text.substr(text.find(' '))), text.substr(0, body), text.substr(body + 4)};
}

}  // namespace mobmind::testing
