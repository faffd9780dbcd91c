#pragma once

#include <string>

#include "support/files.h"

namespace mobmind::testing {

// A fresh self-signed certificate for localhost and 127.0.0.1, and its key, as PEM files.
struct Certificate {
  Certificate();

  TempDir folder;
  std::string file = folder.path() / "certificate.pem";
  std::string key_file = folder.path() / "key.pem";
};

}  // namespace mobmind::testing
