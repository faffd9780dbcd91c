#pragma once

#include <string>
#include <vector>

#include "app/subcommand.h"

namespace mobmind::app {

// How `serve` and `token` are given the key that signs tokens.
struct SecretFlags {
  std::string secret;
  std::string secret_file;

  // Appends --secret and --secret-file.
  void add_to(std::vector<Option>& options);
  // Empty if neither was given. Throws InputError.
  std::string read() const;
};

}  // namespace mobmind::app
