"""Telling images from audio from everything else, without decoding."""

import re
from collections.abc import Sequence

from featbench.config.dataset import Preprocessing
from featbench.datasets.dataset import Kind

EXTENSIONS: dict[Kind, str] = {
    "image": "apng avif bmp dib gif heic heif hif j2k jfif jp2 jpe jpeg jpg pbm pcx pfm pgm png "
    "pnm ppm qoi ras sgi tga tif tiff webp",
    "audio": "aac aif aifc aiff ape au caf flac m4a m4b mka mp2 mp3 mp4 oga ogg opus rf64 snd w64 "
    "wav wave webm wma wv",
}
KIND_OF_EXTENSION = {name: kind for kind, names in EXTENSIONS.items() for name in names.split()}

HEIF = rb"....ftyp(?:hei[cxms]|hev[cxms]|m[is]f1)"
SIGNATURES: dict[Kind, bytes] = {
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|RIFF....WEBP"
    rb"|P[1-6]\s+(?:#|\d+\s+\d+\s)|\0\0\0\x0cjP  |....ftypavi[fs]|" + HEIF,
    "audio": rb"(?:RIF[FX]|RF64)....WAVE|FORM....AIF[FC]|fLaC|OggS|\.snd\0|caff\0|ID3[\2-\4]"
    rb"|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|....ftyp(?:M4[AB]|mp4|isom)|\x1aE\xdf\xa3",
}
SIGNATURE_BYTES = 32


def kind_of_name(path: str) -> Kind | None:
    _, dot, extension = path.rpartition(".")
    return KIND_OF_EXTENSION.get(extension.lower()) if dot else None


def kind_of(path: str) -> Kind | None:
    """Go by the extension or, if that says nothing, by the first bytes."""
    if kind := kind_of_name(path):
        return kind
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (a Path per file is slow in large folders)
            start = file.read(SIGNATURE_BYTES)
    except (OSError, ValueError):
        return None
    return next((kind for kind, mark in SIGNATURES.items() if re.match(mark, start, re.S)), None)


def main_kind(kinds: Sequence[Kind | None], settings: Preprocessing) -> Kind | None:
    """Choose between images and audio where both occur, as in albums with their covers."""
    images, sounds = kinds.count("image"), kinds.count("audio")
    if images and sounds and (settings.clips or settings.crop or settings.resize):
        return "audio" if settings.clips else "image"
    return "image" if images > sounds else "audio" if sounds else None
