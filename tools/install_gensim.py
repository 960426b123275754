"""Install gensim, which the tests and the benchmarks compare with, into the running Python.

gensim 4.4.0 has no wheel for Python 3.14 or later, and the C files in its source archive are too old to compile there.
Its wheels carry newer C files, so this builds the source archive with those.
"""

import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

VERSION = "4.4.0"
PIP = [sys.executable, "-m", "pip", "--quiet"]
WHEEL = ["--only-binary=:all:", "--python-version=3.13", "--platform=manylinux_2_28_x86_64"]  # Any wheel will do.

with tempfile.TemporaryDirectory() as name:
    folder, source = Path(name), Path(name, f"gensim-{VERSION}")
    for kind in (["--no-binary=gensim"], WHEEL):
        subprocess.run([*PIP, "download", "--no-deps", *kind, "--dest", folder, f"gensim=={VERSION}"], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive, zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        archive.extractall(folder)
        wheel.extractall(source, [file for file in wheel.namelist() if file.endswith((".c", ".cpp"))])
    subprocess.run([*PIP, "install", source], check=True)
