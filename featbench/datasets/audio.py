"""Decoding an audio file, block by block, to mono float32 at 44.1 kHz."""

import io
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from featbench.acoustic.columns import SAMPLE_RATE
from featbench.errors import InputError

LONGEST_HOURS = 6
LOWEST_RATE, HIGHEST_RATE = 1000, 768_000
BLOCK_FRAMES = 1 << 16
# An MP3's frames also hold its header, and the encoder's delay and padding.
MP3_SLACK = 4 * 1152
# Naming the containers keeps FFmpeg from following a playlist to other files or to the network.
CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,eac3,flac,flv,matroska,mov,mp3,mpc,mpc8,mpeg,"
    "mpegts,ogg,rm,tak,tta,w64,wav,wv"
)

EMPTY = "The file holds no sound. Replace or remove it."
CUT_SHORT = "The file is truncated or damaged. Copy or download it again, or remove it."
NOT_AUDIO = "The file is not audio, or is too damaged to open. Replace or remove it."
NOT_FINITE = "The file holds NaN or infinite samples. Export it again, or remove it."
TOO_LONG = f"The recording is longer than the limit of {LONGEST_HOURS} hours. Cut it into parts."
NEEDS_PYAV = (
    "The file is not audio, or is of a kind that needs PyAV (M4A, AAC, WebM, WMA, some MP3s). "
    'Run `pip install ".[containers]"` in the featbench checkout, or `pip install av`.'
)


@dataclass(frozen=True)
class _Source:
    """An open file.

    Attributes
    ----------
    frames : int or None
        The length that the file states, if it can be trusted, give or take `slack`.
    blocks : callable
        Yields float32 (n_frames, n_channels) from a given frame to the end. Call it once.
    """

    rate: int
    frames: int | None
    blocks: Callable[[int], Generator[np.ndarray, None, None]]
    slack: int = 0


def duration_s(path: Path) -> float:
    """The length of a recording. Only its end is decoded, unless the file states no length."""
    with _opened(path) as source:
        start = max((source.frames or 0) - source.slack - source.rate // 10, 0)
        decoded = sum(map(len, _mono(source, start, None)))
        if not decoded:
            raise InputError(EMPTY)
        return (start + decoded) / source.rate


def read_blocks(
    path: Path, start_s: float = 0.0, duration_s: float | None = None
) -> Iterator[np.ndarray]:
    """Yield the mean of the channels at 44.1 kHz, with full scale at ±1.

    An InputError gives the cause and the fix, and leaves naming the file to the caller. It can come
    after some blocks, when the damage is reached.
    """
    with _opened(path) as source:
        start = round(start_s * source.rate)
        count = None if duration_s is None else max(round(duration_s * source.rate), 1)
        heard = False
        for block in _resampled(_mono(source, start, count), source.rate):
            if not np.isfinite(block).all():
                raise InputError(NOT_FINITE)
            if len(block):
                heard = True
                yield block
        if not heard:
            ended = f"The recording ends before {start_s:g} s. Start earlier."
            raise InputError(ended if start else EMPTY)


def _mono(source: _Source, start: int, count: int | None) -> Iterator[np.ndarray]:
    position = start
    with closing(source.blocks(start)) as blocks:
        for block in blocks:
            wanted = block if count is None else block[: start + count - position]
            position += len(wanted)
            if position > LONGEST_HOURS * 3600 * source.rate:
                raise InputError(TOO_LONG)
            with np.errstate(invalid="ignore", over="ignore"):
                mean = sum(wanted.T[1:], wanted[:, 0]) / np.float32(wanted.shape[1])
            yield mean
            if position - start == count:
                return
    if source.frames and position < source.frames - source.slack:
        raise InputError(CUT_SHORT)


def _resampled(blocks: Iterator[np.ndarray], rate: int) -> Iterator[np.ndarray]:
    if rate == SAMPLE_RATE:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


@contextmanager
def _opened(path: Path) -> Iterator[_Source]:
    path = Path(path)
    try:
        if not path.stat().st_size:
            raise InputError(EMPTY)
        with ExitStack() as stack:
            source = _by_soundfile(path, stack) or _by_pyav(path, stack)
            if not LOWEST_RATE <= source.rate <= HIGHEST_RATE:
                raise InputError(
                    f"The sample rate is {source.rate} Hz. "
                    f"Convert the file to a rate from {LOWEST_RATE} to {HIGHEST_RATE} Hz."
                )
            if (source.frames or 0) > LONGEST_HOURS * 3600 * source.rate:
                raise InputError(TOO_LONG)
            yield source
    except soundfile.LibsndfileError as error:
        raise InputError(CUT_SHORT) from error
    except OSError as error:
        raise InputError(
            f"The file cannot be read ({error.strerror}). Check its path and permissions."
        ) from error


class _ForwardFile(soundfile.SoundFile):
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every read, which breaks MP3 and Ogg FLAC streams.
        return False


class _UnfinishedWav(io.FileIO):
    """A WAV whose writer never came back to fill in the data's size: it reads as "unknown"."""

    size_at = 0

    def readinto(self, buffer: Any) -> int | None:
        start, count = self.tell(), super().readinto(buffer)
        for position in range(self.size_at, self.size_at + 4):
            if 0 <= position - start < (count or 0):
                memoryview(buffer)[position - start] = 0xFF
        return count


def _descriptor(path: Path) -> int:
    """Given no name, libsndfile cannot take an extension for a format. It closes this itself."""
    return os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))


def _by_soundfile(path: Path, stack: ExitStack) -> _Source | None:
    """Open the file with libsndfile, unless that cannot read all of it."""
    if _is_chained_ogg(path):
        return None
    try:
        with _quiet():
            file = stack.enter_context(_ForwardFile(_descriptor(path)))
    except soundfile.LibsndfileError:
        return None
    if not file.frames and file.format in ("WAV", "WAVEX"):
        raw = stack.enter_context(_UnfinishedWav(_descriptor(path)))
        head = raw.read(1 << 16)
        raw.size_at = head.find(b"data\0\0\0\0") + 4
        if raw.size_at > 4 and int.from_bytes(head[4:8], "little") + 8 != path.stat().st_size:
            raw.seek(0)
            file = stack.enter_context(_ForwardFile(raw))
    _check_stated_size(file.extra_info)
    frames, slack = file.frames if file.frames < 1 << 62 else None, 0
    if file.format == "MP3":
        held, stated = _count_mp3_samples(path)
        # Where no length is stated, libsndfile guesses one from the first frame and stops there.
        if held > file.frames + MP3_SLACK:
            return None
        if stated and held < file.frames:
            raise InputError(CUT_SHORT)
        if not stated:
            frames, slack = min(held, file.frames) or None, MP3_SLACK
    return _Source(file.samplerate, frames, partial(_soundfile_blocks, file), slack)


def _soundfile_blocks(file: soundfile.SoundFile, start: int) -> Generator[np.ndarray, None, None]:
    quiet = _quiet if file.format == "MP3" else nullcontext
    # A compressed frame leans on those before it, and some encodings cannot seek at all.
    position = max(min(start, file.frames) - file.samplerate, 0)
    if not soundfile.SoundFile.seekable(file):
        position = 0
    if position:
        with quiet():
            file.seek(position)
    while True:
        # Reading past the stated end would take a trailing tag for damage.
        count = min(BLOCK_FRAMES, 4 * file.samplerate, file.frames - position)
        with quiet():
            block = file.read(count, "float32", always_2d=True)
        if not len(block):
            return
        yield block[max(start - position, 0) :]
        position += len(block)


def _by_pyav(path: Path, stack: ExitStack) -> _Source:
    try:
        import av
    except ImportError:
        raise InputError(NEEDS_PYAV) from None
    try:
        container = av.open(
            f"file:{path}", options={"format_whitelist": CONTAINERS}, metadata_errors="ignore"
        )
    except av.FFmpegError as error:
        raise InputError(NOT_AUDIO) from error
    stack.enter_context(container)
    if not container.streams.audio:
        raise InputError(EMPTY)
    stream: Any = container.streams.audio[0]
    if not (stream.codec_context and stream.rate):
        raise InputError(NOT_AUDIO)
    stream.thread_count = 1
    seconds = 0.0
    if stream.duration and container.format.name.startswith(("mov", "ape", "wv", "flac")):
        seconds = float(stream.duration * stream.time_base)
    elif container.format.name.startswith("matroska") and len(container.streams) == 1:
        seconds = (container.duration or 0) / av.time_base - _start_s(stream)
    frames = round(seconds * stream.rate) if seconds > 0 else None
    # Encoders count their own delay and padding into the length.
    return _Source(stream.rate, frames, partial(_pyav_blocks, stream), slack=stream.rate // 4)


def _start_s(stream: Any) -> float:
    return float((stream.start_time or 0) * stream.time_base)


def _pyav_frames(stream: Any) -> Iterator[Any]:
    for packet in stream.container.demux(stream):
        # A WAV with placeholder sizes ends on a short packet too.
        if packet.is_corrupt and stream.container.format.name != "wav":
            raise InputError(CUT_SHORT)
        yield from packet.decode()


def _pyav_blocks(stream: Any, start: int) -> Generator[np.ndarray, None, None]:
    import av

    rate = stream.rate
    to_float = av.AudioResampler("flt", rate=rate, frame_size=rate)
    position = None if start > rate else 0
    try:
        if position is None:
            earlier_s = _start_s(stream) + start / rate - 1
            stream.container.seek(int(earlier_s / stream.time_base), stream=stream)
        for frame in chain(_pyav_frames(stream), [None]):
            if position is None and frame is not None:
                position = round((frame.time - _start_s(stream)) * rate)
            for piece in to_float.resample(frame):
                assert position is not None
                yield piece.to_ndarray().reshape(piece.samples, -1)[max(start - position, 0) :]
                position += piece.samples
    except (av.FFmpegError, ValueError) as error:
        raise InputError(CUT_SHORT) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Drop the remarks that the MP3 decoder writes straight to standard error."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _check_stated_size(log: str) -> None:
    """libsndfile reads what is left of a WAV, AIFF or AU, and tells only its log what is gone."""
    sizes = r" *: (-?\d+) \(should be (\d+)\)"
    found = re.search(rf"(?m)^ *(?:data|SSND|Data Size|riff|Riff size){sizes}", log)
    # Many tags fill the log before it comes to the data. The whole file's size is on top.
    if not found and not re.search(r"(?m)^ *(data|SSND)", log):
        found = re.search(rf"(?m)^(?:RIFF|FORM){sizes}", log)
    if found:
        stated, held = map(int, found.groups())
        # A writer that cannot seek leaves a size near 2 or 4 GiB.
        placeholder = 0x7EFF0000 <= stated <= 0x8000FFFF or 0xFFFF0000 <= stated <= 0xFFFFFFFF
        if stated > held + 1 and not placeholder:
            raise InputError(CUT_SHORT)


def _is_chained_ogg(path: Path) -> bool:
    """Whether an Ogg file ends in another stream than it starts with, where libsndfile stops.

    It has to end with a whole page that is marked as a stream's last.
    """
    with path.open("rb") as file:
        head = file.read(18)
        if not head.startswith(b"OggS"):
            return False
        file.seek(max(path.stat().st_size - (1 << 17), 0))
        tail = file.read()
    for page in re.finditer(rb"(?s)OggS\0[\4-\7].{20}(.)", tail):
        body = page.end() + page[1][0]
        if body + sum(tail[page.end() : body]) <= len(tail) and b"OggS\0" not in tail[body:]:
            return page[0][14:18] != head[14:]
    raise InputError(CUT_SHORT)


def _count_mp3_samples(path: Path) -> tuple[int, bool]:
    """The samples in the unbroken run of frames, and whether the first frame states a length."""
    with path.open("rb") as file:
        while (tag := file.read(10)).startswith(b"ID3"):
            file.seek(sum(byte << 7 * n for n, byte in enumerate(tag[:5:-1])), os.SEEK_CUR)
        position = file.seek(-len(tag), os.SEEK_CUR)
        stated = re.search(rb"Xing|Info", file.read(44)) is not None
        file.seek(position)
        held = 0
        while frame := _mp3_frame(file.read(3)):
            held += frame[0]
            position = file.seek(position + frame[1])
    if position > path.stat().st_size:
        raise InputError(CUT_SHORT)
    return held, stated and held > 0


@cache
def _mp3_frame(header: bytes) -> tuple[int, int] | None:
    """The samples and bytes of the layer III frame that starts with these three bytes."""
    if len(header) < 3 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return None
    version, bitrate, rate = header[1] >> 3 & 3, header[2] >> 4, header[2] >> 2 & 3
    if version == 1 or bitrate in (0, 15) or rate == 3:
        return None
    if version == 3:
        samples, kbps = 1152, (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
    else:
        samples, kbps = 576, (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
    hz = (44100, 48000, 32000)[rate] // {3: 1, 2: 2, 0: 4}[version]
    return samples, samples * 125 * kbps[bitrate - 1] // hz + (header[2] >> 1 & 1)
