"""The C++ library compiles for Windows, and its headers live beside windows.h."""

import sysconfig
from pathlib import Path

from harness import BUILD, ROOT, ServerCase

GAME = """
#include <bits/stdc++.h>
#include <windows.h>
// libstdc++ turns these off, but Microsoft's library leaves them to windows.h.
#define min(a, b) (a < b ? a : b)
#define max(a, b) (a > b ? a : b)
#include <mobmind/client.h>
#include <shlobj.h>

using namespace mobmind;

bool is_dull(const client::Entity& mob) {
  return mob.rate == wire::Rate::far || mob.rate == wire::Rate::near;
}
float width(const wire::Door& door) { return max((door.max)()->x() - (door.min)()->x(), 0); }
"""


class Windows(ServerCase):
    async def test_the_library_and_a_game_compile_with_mingw(self) -> None:
        # These headers are the same on every system, but the rest of /usr/include is Linux's.
        for name in ("flatbuffers", "asio", "openssl"):
            (self.folder / name).symlink_to(Path("/usr/include", name))
        (self.folder / "arch").mkdir()
        architecture = Path("/usr/include", sysconfig.get_config_var("MULTIARCH"))
        (self.folder / "arch/openssl").symlink_to(architecture / "openssl")
        (self.folder / "game.cpp").write_text(GAME)
        folders = ".", "arch", ROOT / "protocol/cpp/include", BUILD / "protocol/generated"
        sources = (
            "game.cpp",
            BUILD / "protocol/client.group.cpp",
            ROOT / "protocol/cpp/src/link.cpp",
        )
        compiler = "x86_64-w64-mingw32-g++-posix", "-std=c++20", "-fsyntax-only"
        await self.output_of(*compiler, *(f"-I{folder}" for folder in folders), *sources)
