"""Usage: bundle_wheel.py WHEEL FOLDER. Adds this environment's libraries to a wheel, and tags it.

auditwheel would leave libstdc++ to the system, whose own is too old for these libraries.
"""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIBC = 28
LIBRARIES = "composite_dae.libs"
# An installer puts scripts far from the package, so the command lies with the libraries and this starts it.
LAUNCHER = f"""#!python
import importlib.util, os, sys
package = os.path.dirname(importlib.util.find_spec("cda").origin)
os.execv(os.path.join(package, os.pardir, "{LIBRARIES}", "cda"), sys.argv)
"""


def output_of(*line: str | Path) -> str:
    return subprocess.check_output(line, text=True)


def needed_by(file: Path) -> list[str]:
    """Return the names of this environment's libraries that `file` loads."""
    names = output_of("patchelf", "--print-needed", file).split()
    return [name for name in names if Path(sys.prefix, "lib", name).exists()]


def bundle(file: Path, libraries: Path) -> None:
    """Copy what `file` needs, under names that no other package's copy has."""
    newest = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", file.read_bytes())), default=0)
    if newest > GLIBC:
        sys.exit(f"{file.name} needs glibc 2.{newest}")
    for name in needed_by(file):
        copy = libraries / name.replace(".so", "-cda.so", 1)
        output_of("patchelf", "--replace-needed", name, copy.name, file)
        if not copy.exists():
            copy.write_bytes(with_systems_certificates(Path(sys.prefix, "lib", name).read_bytes()))
            output_of("patchelf", "--set-soname", copy.name, copy)
            bundle(copy, libraries)
    # The second folder is that of NVIDIA's wheel of cuBLAS.
    output_of("patchelf", "--set-rpath", f"$ORIGIN/../{LIBRARIES}:$ORIGIN/../nvidia/cu13/lib", file)


def isolate_cpp_runtime(files: list[Path], renames: Path) -> None:
    """A process has one of each "unique" symbol, whatever its library's name, so two libstdc++ would mix."""
    runtime = Path(sys.prefix, "lib/libstdc++.so.6")
    listed = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", runtime).split()
    names = {name.partition("@")[0] for name in listed if name.startswith("_")}
    renames.write_text("".join(f"{name} {name}.cda\n" for name in sorted(names)))
    for file in files:
        output_of("patchelf", "--rename-dynamic-symbols", renames, file)


def with_systems_certificates(library: bytes) -> bytes:
    """libcurl has the path of this environment's certificates built in."""
    built_in = f"{sys.prefix}/ssl/cacert.pem".encode()
    return library.replace(built_in, b"/etc/ssl/certs/ca-certificates.crt".ljust(len(built_in), b"\0"))


def main(wheel: Path, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        output_of("wheel", "unpack", "--dest", scratch, wheel)
        (root,) = Path(scratch).iterdir()
        (data,) = root.glob("*.data")
        (libraries := root / LIBRARIES).mkdir()
        for file in [data / "scripts/cda", *data.glob("data/lib/cda/*.so")]:
            shutil.move(file, libraries)
        (data / "scripts/cda").write_text(LAUNCHER)
        (data / "scripts/cda").chmod(0o755)
        for file in [*libraries.iterdir(), *root.glob("cda/*.so")]:
            bundle(file, libraries)
        isolate_cpp_runtime([*libraries.iterdir(), *root.glob("cda/*.so")], Path(scratch, "renames"))
        destination.mkdir(exist_ok=True)
        output_of("wheel", "pack", "--dest-dir", destination, root)
    tag = f"manylinux_2_{GLIBC}_{platform.machine()}"
    print(output_of("wheel", "tags", "--remove", "--platform-tag", tag, destination / wheel.name), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
