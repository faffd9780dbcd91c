#pragma once

// This is how `serve` and `token` are given the key that signs tokens.

#include <string>
#include <vector>

#include "app/subcommand.h"

namespace mobmind::app {

struct SecretFlags {
  std::string secret;
  std::string secret_file;
  std::string audience;

  // It appends --secret, --secret-file and --audience.
  void add_to(std::vector<Option>& options);
  // The secret is empty if neither was given. It throws InputError.
  std::string read() const;
};

}  // namespace mobmind::app
