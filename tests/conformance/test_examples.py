"""Every program in the manual runs against the demo world, and ends without an error."""

import re
import sys
import unittest
from collections.abc import AsyncIterator

from harness import BUILD, DRIVERS, ROOT, ServerCase

PAGES = [ROOT / "README.md", ROOT / "protocol/typescript/README.md", *ROOT.glob("docs/*.md")]
ADDRESS = "127.0.0.1:7777"
DEMO = ROOT / "worlds/demo.toml"
PROJECT = f"""<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <InvariantGlobalization>true</InvariantGlobalization>
    <RestoreSources>.</RestoreSources>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="{BUILD}/sdk/csharp/bin/Mobmind/release/Mobmind.dll" />
  </ItemGroup>
</Project>
"""


def blocks(language: str) -> list[str]:
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in fence.findall(page.read_text())]


class Examples(ServerCase):
    async def each(self, language: str, name: str) -> AsyncIterator[None]:
        """This writes each program in turn to a file of that name, with the address of a new
        server.
        """
        # Only Unity itself could run its example.
        programs = [b for b in blocks(language) if "MonoBehaviour" not in b]
        self.assertTrue(programs)
        for program in programs:
            self.assertIn(ADDRESS, program)
            address = f"127.0.0.1:{await self.serve(world=DEMO)}"
            (self.folder / name).write_text(program.replace(ADDRESS, address))
            yield

    async def test_python(self) -> None:
        async for _ in self.each("python", "example.py"):
            path = str(ROOT / "protocol/python")
            self.assertTrue(await self.output_of(sys.executable, "example.py", PYTHONPATH=path))

    async def test_javascript(self) -> None:
        (self.folder / "node_modules").symlink_to(ROOT / "node_modules")
        async for _ in self.each("js", "example.mjs"):
            self.assertTrue(await self.output_of("node", "example.mjs"))

    async def test_cpp(self) -> None:
        flags = "-std=c++20", f"-I{ROOT}/protocol/cpp/include", f"-I{BUILD}/protocol/generated"
        libraries = BUILD / "protocol/libmobmind_client.a", "-lssl", "-lcrypto"
        async for _ in self.each("cpp", "example.cpp"):
            await self.output_of("c++", *flags, "example.cpp", *libraries, "-o", "example")
            self.assertRegex(await self.output_of("./example"), r"is at|spawned")

    @unittest.skipUnless("csharp" in DRIVERS, "there is no .NET SDK")
    async def test_csharp(self) -> None:
        (self.folder / "Example.csproj").write_text(PROJECT)
        async for _ in self.each("csharp", "Example.cs"):
            await self.output_of("dotnet", "build", "--output", "out")
            self.assertTrue(await self.output_of("dotnet", "out/Example.dll"))
