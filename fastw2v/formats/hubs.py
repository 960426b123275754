"""Published vectors by name: downloading them once, and keeping them in a form that can be mapped."""

import difflib
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..support import limits, tuning
from ..support.extras import require
from ..support.progress import Progress
from ..support.remote import open_url
from . import choice


class Release(NamedTuple):
    """One download of gensim-data, as that project lists it."""

    size: int
    md5: str


GENSIM_DATA_URL = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
GENSIM_DATA = {
    "conceptnet-numberbatch-17-06-300": Release(1_225_497_562, "fd642d457adcd0ea94da0cd21b150847"),
    "fasttext-wiki-news-subwords-300": Release(1_005_007_116, "de2bb3a20c46ce65c9c131e1ad9a77af"),
    "glove-twitter-100": Release(405_932_991, "b04f7bed38756d64cf55b58ce7e97b15"),
    "glove-twitter-200": Release(795_373_100, "e52e8392d1860b95d5308a525817d8f9"),
    "glove-twitter-25": Release(109_885_004, "50db0211d7e7a2dcd362c6b774762793"),
    "glove-twitter-50": Release(209_216_938, "c168f18641f8c8a00fe30984c4799b2b"),
    "glove-wiki-gigaword-100": Release(134_300_434, "40ec481866001177b8cd4cb0df92924f"),
    "glove-wiki-gigaword-200": Release(264_336_934, "59652db361b7a87ee73834a6c391dfc1"),
    "glove-wiki-gigaword-300": Release(394_362_229, "29e9329ac2241937d55b852e8284e89b"),
    "glove-wiki-gigaword-50": Release(69_182_535, "c289bc5d7f2f02c6dc9f2f9b67641813"),
    "word2vec-google-news-300": Release(1_743_563_840, "a5e5354d40acb95f9ec66d5977d140ef"),
    "word2vec-ruscorpora-300": Release(208_427_381, "9bdebdc8ae6d17d20839dd9b5af10bc4"),
}
HF = re.compile(
    r"hf://(?:(?P<type>model|dataset|space)s/)?(?P<repo>[^/@]+/[^/@]+)"
    r"(?:@(?P<revision>refs/(?:pr|convert)/[^/]+|[^/]+))?(?:/(?P<path>.*))?"
)

# A download is opened for a block, which gets the path of the file to convert.
Download = Callable[[], AbstractContextManager[str]]


def is_published(name: str) -> bool:
    """Whether a string names published vectors. A local file or folder of that name comes first."""
    return name.startswith("hf://") or (name in GENSIM_DATA and not os.path.exists(name))


def hint(name: str) -> str:
    """Say which published name a missing file may have been meant as, if any."""
    near = [] if re.search(r"[./\\]", name) else difflib.get_close_matches(name, GENSIM_DATA, 4, 0.7)
    return f"Published vectors with a like name are {', '.join(near)}" if near else ""


def cache_folder() -> Path:
    """Give the folder in which published vectors are kept."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "fastw2v")
    return Path(os.environ.get("FASTW2V_CACHE") or usual).expanduser()


@contextmanager
def _gensim_data_file(name: str, folder: Path) -> Iterator[str]:
    pooch, (size, md5) = require("pooch", "hub"), GENSIM_DATA[name]
    theirs = Path(os.environ.get("GENSIM_DATA_DIR") or "~/gensim-data", name, f"{name}.gz").expanduser()
    if theirs.is_file() and pooch.file_hash(theirs, "md5") == md5:
        yield str(theirs)
        return

    def download(url: str, target: str, _: Any) -> None:
        """Our own transport resumes after a dropped connection, which pooch's does not."""
        with open_url(url, "rb") as source, open(target, "wb") as file, Progress(name, "B", size) as bar:
            while file.tell() <= size and (data := source.read(tuning.FILE_BLOCK)):
                bar.advance(file.write(data))

    url = f"{(os.environ.get('FASTW2V_GENSIM_DATA_URL') or GENSIM_DATA_URL).rstrip('/')}/{name}/{name}.gz"
    try:
        path = pooch.retrieve(url, f"md5:{md5}", f"{name}.gz", folder, downloader=download)
    except ValueError as error:
        raise OSError(f"the download of {name} fails its checksum, and was deleted. Try again.") from error
    yield path
    os.remove(path)  # After a failed conversion it stays, and is not downloaded again.


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    """Turn the errors of huggingface_hub and of its HTTP library into OSErrors of one line."""
    try:
        yield
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            why = "it does not exist, or needs a login ('hf auth login' or HF_TOKEN)"
            raise FileNotFoundError(f"cannot open {name}: {why}") from error
        kind = ValueError if isinstance(error, ValueError) else ConnectionError
        raise kind(f"cannot open {name}: {status or ' '.join(str(error).split()) or type(error).__name__}") from error


def _hub_files(name: str, member: str | None) -> tuple[str, Download]:
    """Ask the Hugging Face Hub for a repository's present commit, and choose among its files."""
    if not (place := HF.fullmatch(name)):
        raise ValueError(f"{name} should read hf://OWNER/REPO, which @REVISION and /FILE may follow")
    api, inside = require("huggingface_hub", "hub").HfApi(), (place["path"] or "").strip("/")
    repo = {"repo_id": place["repo"], "repo_type": place["type"]}
    with _hub_errors(name):
        info = api.repo_info(**repo, revision=place["revision"], timeout=limits.HTTP_TIMEOUT)
    names = [file.rfilename for file in info.siblings or ()]
    below = [file for file in names if not inside or file.startswith(f"{inside}/")]
    chosen = choice.choose(below, member, name) if below else choice.choose(names, inside or None, name)

    def download() -> AbstractContextManager[str]:
        with _hub_errors(name):
            paths = [api.hf_hub_download(**repo, filename=file, revision=info.sha) for file in chosen]
        return nullcontext(paths[0])

    return re.sub(r"\W", "", info.sha), download


def _latest(folder: Path, version: str, whole: bool) -> Path | None:
    """Find a converted file. One with a whole model also serves those who want only its vectors."""
    found = [*folder.glob(f"{version}.whole"), *(() if whole else folder.glob(f"{version}.vectors"))]
    return max(found, key=os.path.getmtime, default=None)


def cached(name: str, member: str | None, how: str, whole: bool, convert: Callable[[str], tuple[Any, bool]]) -> Path:
    """Give the path of published vectors in our own format, and download them first if need be.

    `how` describes the options of reading. `convert` loads a download, and tells whether it got all that this holds.
    """
    label = re.sub(r"[^\w.-]+", "-", name)[:80]
    folder = cache_folder() / f"{label}-{hashlib.sha256(f'{name} {how}'.encode()).hexdigest()[:12]}"
    download: Download
    if name in GENSIM_DATA:
        version, download = GENSIM_DATA[name].md5, partial(_gensim_data_file, name, folder)
    elif re.search(r"@[0-9a-f]{40}(/|$)", name) and (path := _latest(folder, "*", whole)):
        return path  # A commit never changes.
    else:
        try:
            version, download = _hub_files(name, member)
        except ConnectionError:
            if path := _latest(folder, "*", whole):
                return path
            raise
    if path := _latest(folder, version, whole):
        return path
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):  # Of several processes that start at once, only one downloads.
        if path := _latest(folder, version, whole):
            return path
        with download() as file:
            loaded, is_whole = convert(file)
            loaded.save(path := folder / f"{version}.{'whole' if is_whole else 'vectors'}")
        for old in {*folder.glob("*.whole"), *folder.glob("*.vectors")} - {path}:
            with suppress(OSError):  # Windows keeps a file that another process has mapped.
                old.unlink()
    return path
