#include "app/token.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <ctime>
#include <fstream>
#include <memory>

#include "app/log.h"
#include "core/input_error.h"
#include "core/text.h"
#include "net/token.h"

namespace mobmind::app {

namespace {

constexpr std::size_t kMaxSecretBytes = 4096;

std::string read_secret_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string secret(kMaxSecretBytes + 1, '\0');
  file.read(secret.data(), static_cast<std::streamsize>(secret.size()));
  if (!file.is_open() || file.bad()) throw InputError(path, 0, "cannot read the secret");
  secret.resize(static_cast<std::size_t>(file.gcount()));
  if (secret.size() > kMaxSecretBytes) {
    throw InputError(path, 0, fmt::format("the secret is longer than {} bytes", kMaxSecretBytes));
  }
  while (secret.ends_with('\n') || secret.ends_with('\r')) secret.pop_back();
  return secret;
}

struct TokenFlags {
  SecretFlags secret;
  std::string role = "observer";
  std::string world{net::kEveryWorld};
  // It is text, since an id needs all of 64 bits.
  std::string player;
  std::optional<double> radius;
  double seconds = 3600;
};

std::uint64_t parse_player(const std::string& text) {
  std::uint64_t id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (error != std::errc() || end != text.data() + text.size() || id == 0) {
    throw InputError("--player: " + quote(text) + " is not an id");
  }
  return id;
}

int print_token(const TokenFlags& flags) {
  const std::string secret = flags.secret.read();
  if (secret.empty()) throw InputError("give the server's secret with --secret-file or --secret");
  if (flags.role != "host" && flags.role != "observer") {
    throw InputError("--role: " + quote(flags.role) + " is neither host nor observer");
  }
  net::TokenClaims claims{
      .expires_at = std::time(nullptr) + static_cast<std::int64_t>(std::ceil(flags.seconds)),
      .role = flags.role == "host" ? net::TokenRole::host : net::TokenRole::observer,
      .world = flags.world,
      .audience = flags.secret.audience};
  if (!flags.player.empty()) claims.player = parse_player(flags.player);
  if (flags.radius) claims.radius = static_cast<float>(*flags.radius);
  if (claims.player && claims.role == net::TokenRole::host) {
    throw InputError("--player: only an observer's token can be scoped to a player");
  }
  if (claims.player && claims.world == net::kEveryWorld) {
    log_warning("this shows whoever has that id in every world: give --world");
  }
  fmt::print("{}\n", net::mint_token(claims, secret));
  return kSuccess;
}

}  // namespace

void SecretFlags::add_to(std::vector<Option>& options) {
  options.push_back({.name = "--secret",
                     .help = "The key that signs tokens: 32 bytes or more",
                     .value = &secret,
                     .variable = "MOBMIND_SECRET"});
  options.push_back({.name = "--secret-file",
                     .help = "A file that holds it, which keeps it out of the process list",
                     .value = &secret_file,
                     .variable = "MOBMIND_SECRET_FILE"});
  options.push_back({.name = "--audience",
                     .help = "The name that a token's \"aud\" must hold",
                     .value = &audience,
                     .variable = "MOBMIND_AUDIENCE"});
}

std::string SecretFlags::read() const {
  if (secret.empty() && secret_file.empty()) return {};
  if (!secret.empty() && !secret_file.empty()) {
    throw InputError("give --secret or --secret-file, not both");
  }
  std::string key = secret.empty() ? read_secret_file(secret_file) : secret;
  if (key.size() < net::kMinSecretBytes) {
    throw InputError(fmt::format("the secret needs at least {} bytes: try `openssl rand -hex 32`",
                                 net::kMinSecretBytes));
  }
  return key;
}

Subcommand token_subcommand() {
  const auto flags = std::make_shared<TokenFlags>();
  std::vector<Option> options{
      {"--role", "host or observer", &flags->role},
      {"--world", "The only world that it allows, or * for all", &flags->world},
      {"--player", "Allow only this player's surroundings", &flags->player},
      {"--radius", "How many metres around that player", &flags->radius, 0.01, 1000},
      {"--seconds", "How long it lasts", &flags->seconds, 1, 1e10}};
  flags->secret.add_to(options);
  return {"token", "Print an access token for a server with a secret", std::move(options),
          [flags] { return print_token(*flags); }};
}

}  // namespace mobmind::app
