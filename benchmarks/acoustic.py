"""The 447 acoustic features of a 30 s clip on one core, beside openSMILE and librosa.

openSMILE is timed only where it is installed and FEATBENCH_SMILE_CONFIG names a config whose `func`
level gives the variance, deviation and mean of the 41 series that it shares with featbench.
"""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import DATA, Comparison, compare
from featbench.acoustic import SAMPLE_RATE, Acoustic447
from featbench.acoustic.columns import COLUMNS
from featbench.datasets.audio import read_blocks
from featbench.datasets.synthetic_music import compose

CLIP_S = 30
SMILE_CONFIG = os.environ.get("FEATBENCH_SMILE_CONFIG")
SMILE_NAMES = {
    "rms": "pcm_RMSenergy",
    "intensity": "pcm_SQUAREDintensity",
    "loudness": "pcm_SQUAREDloudness",
    "f0": "F0",
    "f0env": "F0env",
    "alpha_ratio": "pcm_fftMag_alphaRatio",
    "rolloff": "pcm_fftMag_spectralRollOff90.0",
    "flux": "pcm_fftMag_spectralFlux",
    "centroid": "pcm_fftMag_spectralCentroid",
    "entropy": "pcm_fftMag_spectralEntropy",
    "spread": "pcm_fftMag_spectralStdDev",
    "slope": "pcm_fftMag_spectralSlope",
    "sharpness": "pcm_fftMag_psySharpness",
    "harmonicity": "pcm_fftMag_spectralHarmonicity",
}


def comparisons() -> Iterator[Comparison]:
    Acoustic447().warm_up()
    clips = {"generated": compose(0, 0, CLIP_S, seed=1)}
    for path in sorted(DATA.glob("audio/soundtracks/wesnoth/*.ogg"))[:1]:
        clips["recorded"] = np.resize(_decoded(path), CLIP_S * SAMPLE_RATE)
    for kind, clip in clips.items():
        yield from _extraction(f"acoustic447, {CLIP_S} s {kind} clip", _as_16_bit(clip))


def _as_16_bit(signal: np.ndarray) -> np.ndarray:
    """openSMILE's Python wrapper rounds to 16 bits, so give every tool those samples."""
    return np.round(signal * 32768).clip(-32767, 32767) / 32768


def _decoded(path: Path) -> np.ndarray:
    return np.concatenate(list(read_blocks(path)))


def _extraction(name: str, clip: np.ndarray) -> list[Comparison]:
    def ours() -> dict[str, float]:
        return dict(zip(COLUMNS, Acoustic447().describe([clip]), strict=True))

    peers = [("librosa script", lambda: _librosa_script(clip), 3.0)]
    if SMILE_CONFIG and find_spec("opensmile"):
        import opensmile

        smile = opensmile.Smile(SMILE_CONFIG, "func")

        def functionals() -> dict[str, float]:
            row = smile.process_signal(clip, SAMPLE_RATE).iloc[0]
            return {f"{ours}_mean": row[f"{theirs}_amean"] for ours, theirs in SMILE_NAMES.items()}

        peers.append(("openSMILE, 123 columns", functionals, 2.0))
    with threadpool_limits(1):
        return [
            compare(name, ours, peer_name, peer, _agreement, target=target, budget_s=5)
            for peer_name, peer, target in peers
        ]


def _agreement(ours: dict, theirs: dict) -> tuple[bool, str]:
    shared = ours.keys() & theirs.keys()
    worst = max(abs(ours[name] / theirs[name] - 1) for name in shared)
    return bool(worst < 0.01), f"{len(shared)} like-defined columns differ by at most {worst:.2%}"


def _librosa_script(y: np.ndarray) -> dict[str, np.ndarray]:
    """librosa's nearest features at the same frame sizes, with each spectrogram computed once.

    It leaves out linear prediction, line spectral pairs, fluctuation and the beat spectrum, so it
    does less than featbench.
    """
    import librosa
    from librosa import feature

    sr, short = SAMPLE_RATE, {"frame_length": 1024, "hop_length": 441, "center": False}

    def magnitudes(size: int, hop: int) -> np.ndarray:
        return abs(librosa.stft(y, n_fft=size, hop_length=hop, window="hamming", center=False))

    texture, magnitude = magnitudes(512, 512) ** 2, magnitudes(1024, 441)
    power = magnitude**2
    mel = feature.melspectrogram(S=texture, sr=sr, n_mels=40, fmin=133.33, fmax=6853.84)
    onsets = librosa.onset.onset_strength(
        S=librosa.power_to_db(feature.melspectrogram(S=power, sr=sr, n_mels=40)), sr=sr
    )
    beat = {"onset_envelope": onsets, "sr": sr, "hop_length": 441}
    series = {
        "rms": feature.rms(y=y, **short),
        "crossings": feature.zero_crossing_rate(y, **short),
        "yin": librosa.yin(y, fmin=52, fmax=1000, sr=sr, **short | {"frame_length": 1764}),
        "mfcc": feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=13),
        "chroma": feature.chroma_stft(S=texture, sr=sr, tuning=0),
        "flatness": feature.spectral_flatness(S=texture, power=1),
        "contrast": feature.spectral_contrast(S=texture, sr=sr),
        "mean_hz": feature.spectral_centroid(S=power, sr=sr),
        "bandwidth": feature.spectral_bandwidth(S=power, sr=sr),
        "roll": feature.spectral_rolloff(S=power, sr=sr, roll_percent=0.9),
        "line": feature.poly_features(S=power, sr=sr),
        "flux": np.sqrt((np.diff(magnitude[1:]) ** 2).mean(axis=0)),
        "onsets": onsets,
        "onset_gaps": np.diff(librosa.onset.onset_detect(**beat)),
        "bpm": feature.tempo(**beat, ac_size=5, aggregate=None),
        "key": feature.chroma_stft(S=magnitudes(8192, 4096), sr=sr, tuning=0),
    }
    return {
        f"{name}_{statistic.__name__}": np.squeeze(statistic(values, axis=-1))
        for name, values in series.items()
        for statistic in (np.mean, np.std, np.var)
    }
