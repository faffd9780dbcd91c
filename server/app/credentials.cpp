#include "app/credentials.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "app/log.h"
#include "core/input_error.h"

namespace mobmind::app {

namespace {

// A pipe can be read only once, so it counts as never changing.
bool is_rereadable(const std::string& path) {
  std::error_code missing;
  return !std::filesystem::is_other(path, missing) && !path.empty();
}

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  if (is_rereadable(path)) contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

void try_to_replace(std::string_view what, const std::function<void()>& replace) {
  try {
    replace();
    log_info(fmt::format("reloaded the {}", what));
  } catch (const InputError& error) {
    log_warning(fmt::format("keeping the old {}: {}", what, error.what()));
  }
}

}  // namespace

Credentials::Credentials(const ServeFlags& flags)
    : flags_(flags), seen_secrets_(secret_files()), seen_tls_(tls_files()) {}

Credentials::Contents Credentials::secret_files() const {
  return {contents_of(flags_.secret.secret_file), contents_of(flags_.second_secret_file)};
}

Credentials::Contents Credentials::tls_files() const {
  return {contents_of(flags_.given.tls_certificate_file), contents_of(flags_.given.tls_key_file)};
}

void Credentials::refresh(runtime::Server& server, const runtime::Settings& at_start) {
  if (const Contents now = secret_files(); now != std::exchange(seen_secrets_, now)) {
    try_to_replace("secrets", [&] {
      server.set_secrets(
          is_rereadable(flags_.secret.secret_file) ? flags_.secret.read() : at_start.secret,
          is_rereadable(flags_.second_secret_file) ? flags_.read_second_secret()
                                                   : at_start.second_secret);
    });
  }
  if (const Contents now = tls_files(); now != std::exchange(seen_tls_, now)) {
    try_to_replace("certificate", [&] { server.reload_tls(); });
  }
}

}  // namespace mobmind::app
