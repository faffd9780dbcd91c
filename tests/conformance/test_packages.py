"""Each package, installed into an empty folder outside the checkout, runs its example."""

import shutil
import sys
import unittest

from harness import BUILD, DRIVERS, ROOT, ServerCase

PACKAGES = BUILD / "sdk" / "packages"
DUMMY = 2**53 + 3

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <InvariantGlobalization>true</InvariantGlobalization>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="Mobmind" Version="*" />
  </ItemGroup>
</Project>
"""


class Packages(ServerCase):
    async def test_the_wheel_runs_its_example(self) -> None:
        server = f"127.0.0.1:{await self.serve()}"
        (wheel,) = PACKAGES.glob("*.whl")
        shutil.copy(ROOT / "protocol/python/examples/follow_mobs.py", self.folder)
        # The system's packages have the one dependency.
        await self.output_of(
            sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env"
        )
        python = self.folder / "env/bin/python"
        await self.output_of(python, "-m", "pip", "install", "--no-index", "--no-cache-dir", wheel)
        output = await self.output_of(python, "follow_mobs.py", server, "1")
        self.assertIn(f"post {DUMMY} is at 6.5, 1.5", output)

    @unittest.skipUnless("csharp" in DRIVERS, "there is no .NET SDK")
    async def test_the_nuget_package_runs_its_example(self) -> None:
        server = f"127.0.0.1:{await self.serve()}"
        shutil.copy(ROOT / "protocol/csharp/Example/FollowMobs.cs", self.folder)
        (self.folder / "Game.csproj").write_text(PROJECT)
        # A shared folder of packages would keep an earlier build of the same version.
        installed = str(self.folder / ".packages")
        await self.output_of(
            "dotnet", "build", "--source", PACKAGES, "--output", "out", NUGET_PACKAGES=installed
        )
        output = await self.output_of("dotnet", "out/Game.dll", server, "1")
        self.assertRegex(output, rf"post {DUMMY} is at <6.5, -?0.\d, 1.5>")
