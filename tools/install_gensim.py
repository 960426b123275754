"""Install gensim, which the tests and the benchmarks compare with, into the running Python.

gensim 4.4.0 has no wheel for Python 3.14 or later, and the C files in its source archive are too old to compile there.
Without those files, its own build makes new ones with Cython.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "--quiet"]

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([*PIP, "download", "--no-deps", "--no-binary=gensim", "--dest", folder, "gensim==4.4.0"], check=True)
    with tarfile.open(next(Path(folder).glob("*.tar.gz"))) as archive:
        archive.extractall(folder, [member for member in archive if not member.name.endswith((".c", ".cpp"))])
    subprocess.run([*PIP, "install", str(Path(folder, "gensim-4.4.0"))], check=True)
