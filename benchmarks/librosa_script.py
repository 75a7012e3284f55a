"""The acoustic features as a plain librosa script."""

import librosa
import numpy as np
from librosa import feature


def librosa_features(y: np.ndarray) -> dict[str, np.ndarray]:
    """librosa's nearest features at the same frame sizes, with each spectrogram computed once.

    It leaves out linear prediction, line spectral pairs, fluctuation and the beat spectrum, so it
    does less than featbench.
    """
    sr, short = 44100, {"frame_length": 1024, "hop_length": 441, "center": False}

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
