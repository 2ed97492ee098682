#!/usr/bin/env python3
"""Builds the wheel, the npm packages and the release archive for this machine's platform."""

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["package"]
NAME = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["name"]
LICENSES = [ROOT / "LICENSE-APACHE", ROOT / "LICENSE-MIT"]
OLDEST_GLIBC = "2.17"


class Platform(NamedTuple):
    target: str
    npm_os: str
    npm_cpu: str

    @property
    def program(self) -> str:
        return "mcp-conform.exe" if self.npm_os == "win32" else "mcp-conform"

    @property
    def npm_package(self) -> str:
        return f"{NAME}-{self.npm_os}-{self.npm_cpu}"


# By Python's names for the system and the processor.
PLATFORMS = {
    "Linux x86_64": Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    "Linux aarch64": Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
    "Darwin x86_64": Platform("x86_64-apple-darwin", "darwin", "x64"),
    "Darwin arm64": Platform("aarch64-apple-darwin", "darwin", "arm64"),
    "Windows AMD64": Platform("x86_64-pc-windows-msvc", "win32", "x64"),
}


def run(program: str | Path, *arguments: str | Path, env: Mapping[str, str] = {}) -> None:
    # On Windows, only a search finds npm.cmd.
    found = shutil.which(program) or sys.exit(f"error: {program} is not on the PATH")
    status = subprocess.run([found, *arguments], cwd=ROOT, env={**os.environ, **env}).returncode
    if status != 0:
        sys.exit(f"error: {program} ended with status {status}")


def compile_binary(host: Platform) -> Path:
    """Compiles one that also runs on systems older than this one."""
    target_dir = ROOT / "target"
    options = ["--profile=dist", "--locked", f"--target-dir={target_dir}", "--target"]
    if host.npm_os == "linux":
        tools = target_dir / "zig"
        run(sys.executable, "-m", "venv", tools)
        run(tools / "bin/pip", "install", "--quiet", "--requirement", "packages/zig.txt")
        path = {"PATH": f"{tools / 'bin'}:{os.environ['PATH']}"}
        run("cargo", "zigbuild", *options, f"{host.target}.{OLDEST_GLIBC}", env=path)
    elif host.npm_os == "darwin":
        run("cargo", "build", *options, host.target, env={"MACOSX_DEPLOYMENT_TARGET": "11.0"})
    else:
        static_c_runtime = {"RUSTFLAGS": "-C target-feature=+crt-static"}
        run("cargo", "build", *options, host.target, env=static_c_runtime)
    return target_dir / host.target / "dist" / host.program


def build_wheel(binary: Path, out: Path) -> None:
    pip_wheel = ["-m", "pip", "wheel", "--quiet", "--no-deps", f"--wheel-dir={out}", "."]
    run(sys.executable, *pip_wheel, env={"MCP_CONFORM_BINARY": str(binary)})


def build_npm_packages(binary: Path, host: Platform, offered: list[Platform], out: Path) -> None:
    """One holds the binary. The other starts it, and depends on one for each platform."""
    with_binary = {"name": host.npm_package, "os": [host.npm_os], "cpu": [host.npm_cpu]}
    libc = {"libc": ["glibc"]} if host.npm_os == "linux" else {}
    npm_pack({**with_binary, **libc, "preferUnplugged": True}, [binary], out)
    launcher = {
        "name": NAME,
        "keywords": CRATE["keywords"],
        "bin": {"mcp-conform": "mcp-conform.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {each.npm_package: CRATE["version"] for each in offered},
    }
    npm_pack(launcher, [ROOT / "packages/npm/mcp-conform.mjs", ROOT / "README.md"], out)


def npm_pack(manifest: Mapping[str, object], files: list[Path], out: Path) -> None:
    shared = ["version", "description", "license", "repository"]
    manifest = {**manifest, **{key: CRATE[key] for key in shared if key in CRATE}}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        for file in files + LICENSES:
            shutil.copy(file, folder)
        run("npm", "pack", "--loglevel=error", f"--pack-destination={out}", folder)


def build_archive(binary: Path, host: Platform, out: Path) -> None:
    """What the GitHub Action and `cargo binstall` download."""
    path = out / f"mcp-conform-{host.target}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for file in [binary, *LICENSES]:
            archive.add(file, file.name)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    Path(f"{path}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this binary instead of compiling one")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    parser.add_argument(
        "--release",
        action="store_true",
        help="let the npm package depend on those of all platforms, which a release publishes",
    )
    options = parser.parse_args()

    machine = f"{platform.system()} {platform.machine()}"
    host = PLATFORMS.get(machine) or sys.exit(f"error: there are no packages for {machine}")
    if options.binary and not (options.binary.name == host.program and options.binary.is_file()):
        parser.error(f"--binary must be a file named {host.program}")
    binary = options.binary.resolve() if options.binary else compile_binary(host)
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)

    build_wheel(binary, out)
    build_npm_packages(binary, host, list(PLATFORMS.values()) if options.release else [host], out)
    build_archive(binary, host, out)
    print(f"The packages are in {out}.")


if __name__ == "__main__":
    main()
