#pragma once

// These are the flags that `mobmind serve` and a served replay share.

#include "app/loading.h"
#include "app/token.h"
#include "runtime/settings.h"

namespace mobmind::app {

struct ServeFlags {
  std::vector<std::string> worlds;
  std::vector<std::string> templates;
  std::string data;
  bool insecure = false;
  bool no_watch = false;
  SecretFlags secret;
  std::string second_secret_file;
  LoadFlags load;
  runtime::Settings given;

  // Each points into this object, and has an environment variable.
  std::vector<Option> options();
  // They are checked against one another. It throws InputError.
  runtime::Settings settings() const;
  // It is empty while its file is missing or empty. It throws InputError.
  std::string read_second_secret() const;
};

}  // namespace mobmind::app
