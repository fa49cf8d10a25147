"""GEO's files at NCBI: their addresses, and downloads that are retried and cached.

The addresses, the passing 403s and the web pages are known from other clients' source and
reports, not from NCBI itself.
"""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from orthocast import limits
from orthocast.errors import InputError, NotFoundError, UnavailableError
from orthocast.files import replacing
from orthocast.formats.sources import Upload, load
from orthocast.science.dataset import Species
from orthocast.wording import listing

_FILES = "https://ftp.ncbi.nlm.nih.gov/geo"
_QUERIES = "https://www.ncbi.nlm.nih.gov/geo"
_ASSEMBLIES: dict[Species, str] = {"human": "GRCh38.p13", "mouse": "GRCm39"}
_PAUSES = (0.0, 0.5, 2.0, 6.0)  # seconds before each attempt
_PASSING = (200, 403, 408, 429)  # NCBI's file host forbids now and then what it serves next time
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


def checked_accession(text: str, prefix: str) -> str:
    """Only what passes here may enter an address."""
    accession = text.strip().upper()
    if not re.fullmatch(prefix + "[1-9][0-9]{0,8}", accession) or not text.isascii():
        raise InputError(
            "BAD_ACCESSION", f"{text[:40]!r} is not a GEO accession such as {prefix}1234."
        )
    return accession


def series_matrix(series: str, platform: str | None, project: str) -> Upload:
    """A series on several platforms has a matrix for each."""
    folder = f"{_folder('series', checked_accession(series, 'GSE'))}/matrix/"
    names = [f"{series}-{checked_accession(platform, 'GPL')}"] if platform else []
    if found := _download(
        project, *(f"{folder}{name}_series_matrix.txt.gz" for name in [*names, series])
    ):
        return found
    index = (_get(folder, _listing_flaw) or b"").decode(errors="replace")
    if platforms := sorted(set(re.findall(rf"{series}-(GPL\d+)_series_matrix", index))):
        raise InputError(
            "SEVERAL_PLATFORMS",
            f"{series} is on the platforms {listing(platforms)}; choose one with `platform`.",
        )
    raise NotFoundError("NO_SUCH_SERIES", f"GEO has no public series {series}.")


def platform_annotation(platform: str, project: str) -> Upload | None:
    """NCBI's curated annotation, or else the table that the array's maker submitted."""
    platform = checked_accession(platform, "GPL")
    return _download(
        project,
        f"{_folder('platforms', platform)}/annot/{platform}.annot.gz",
        f"{_base(_QUERIES)}/query/acc.cgi?targ=self&form=text&view=data&acc={platform}",
    )


def rnaseq_counts(series: str, species: Species, project: str) -> Upload | None:
    """The counts that NCBI computes itself, for some human series; mouse ones are asked for too."""
    if species not in _ASSEMBLIES:
        return None
    stem = _folder("rnaseq_counts", checked_accession(series, "GSE"))
    return _download(project, f"{stem}_raw_counts_{_ASSEMBLIES[species]}_NCBI.tsv.gz")


def supplementary_file(accession: str, name: str, project: str) -> Upload | None:
    """A file that was submitted with a series or a sample, from that one's own folder."""
    kind, prefix = ("samples", "GSM") if accession.startswith("GSM") else ("series", "GSE")
    folder = _folder(kind, checked_accession(accession, prefix))
    return _download(project, f"{folder}/suppl/{quote(name, safe='')}")


def _base(default: str) -> str:
    return (os.environ.get("ORTHOCAST_GEO_URL") or default).rstrip("/")


def _folder(kind: str, accession: str) -> str:
    """GSE55457 is in GSE55nnn, and GPL96 in GPLnnn."""
    return f"{_base(_FILES)}/{kind}/{re.sub('[0-9]{1,3}$', 'nnn', accession)}/{accession}"


def _download(project: str, *urls: str) -> Upload | None:
    """The first that is in the cache, or else the first that exists."""
    for url in urls:
        if (path := _cache_path(url, project)).is_file() and not _flaw(
            content := path.read_bytes()
        ):
            return Upload(_file_name(url), content)
    for url in urls:
        if fetched := _get(url, _flaw):
            # The cache may be read-only.
            with suppress(OSError), replacing(_cache_path(url, project)) as stream:
                stream.write(fetched)
            return Upload(_file_name(url), fetched)
    return None


def _file_name(url: str) -> str:
    return re.split("[/=]", url)[-1]


def _cache_path(url: str, project: str) -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folder = Path(os.environ.get("ORTHOCAST_CACHE") or Path(caches, "orthocast"))
    digest = hashlib.sha256(f"{project} {url}".encode()).hexdigest()
    return folder / "geo" / f"{digest[:24]}_{_file_name(url)[-100:]}"


def _flaw(content: bytes) -> str:
    """Why this cannot be the file that was asked for, or ""."""
    # NCBI answers with status 200 and a page when it is busy, or takes a program for a robot.
    if _WEB_PAGE.match(content):
        return "a web page in place of the file"
    try:
        load(Upload("", content)).check_whole()
    except InputError:
        return "an incomplete file"
    is_cut = content[:1] == b"^" and content.count(b"_table_begin") > content.count(b"_table_end")
    return "an incomplete file" if is_cut or not content else ""


def _listing_flaw(content: bytes) -> str:
    return "" if b"_series_matrix" in content else "a web page that lists no matrix"


def _get(url: str, flaw: Callable[[bytes], str]) -> bytes | None:
    """The body, or None if there is no such file. Redirects are not followed."""
    address = urlsplit(url)
    proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
    cause = ""
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            with _pool(proxy) as pool:
                status, content = _request(pool, url)
        except urllib3.exceptions.HTTPError as error:
            cause = type(error).__name__
            continue
        if status in (404, 410):
            return None
        if not (cause := flaw(content) if status == 200 else f"status {status}"):
            return content
        if status < 500 and status not in _PASSING:
            break
    raise UnavailableError(
        "GEO_UNAVAILABLE",
        f"Could not download {_file_name(url) or 'a listing'} from {address.hostname} ({cause}); "
        "try again later, or set ORTHOCAST_GEO_URL to a mirror.",
    )


def _pool(proxy: str | None) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager()
    login = urllib3.util.parse_url(proxy).auth
    return urllib3.ProxyManager(proxy, proxy_headers=urllib3.make_headers(proxy_basic_auth=login))


def _request(pool: urllib3.PoolManager, url: str) -> tuple[int, bytes]:
    timeout = urllib3.Timeout(connect=10, read=60)
    with pool.request(
        "GET", url, retries=False, timeout=timeout, preload_content=False
    ) as response:
        if response.status != 200:
            return response.status, b""
        limits.UPLOAD_BYTES.check(getattr(response, "length_remaining", 0) or 0)
        content = bytearray()
        for chunk in response.stream(2**20, decode_content=False):
            content += chunk
            limits.UPLOAD_BYTES.check(len(content))
        return response.status, bytes(content)
