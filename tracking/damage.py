"""Telling a damaged archive from a disk or a network that fails."""

import errno
import gzip
import lzma
import tarfile
import zipfile
import zlib

_KINDS = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)


def is_damage(error: Exception) -> bool:
    if type(error) is OSError:  # bzip2's errors have no number, and a wild seek gives EINVAL.
        return not error.filename and error.errno in (None, errno.EINVAL)
    # Not every Python has `compression.zstd`.
    return isinstance(error, (*_KINDS, ValueError)) or type(error).__name__ == "ZstdError"
