"""Generated faces: a stand-in with the shape and about the difficulty of a real face set."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

# Soft spots on a head that spans −1 to 1: x, y, half-width, half-height and brightness.
FEATURES = np.array(
    [
        [0.30, -0.12, 0.13, 0.045, -0.40],  # eye
        [0.31, -0.27, 0.19, 0.030, -0.28],  # eyebrow
        [0.36, 0.20, 0.20, 0.160, 0.08],  # cheek
        [0.09, 0.25, 0.05, 0.030, -0.22],  # nostril
        [0.00, 0.08, 0.07, 0.170, 0.06],  # ridge of the nose
        [0.11, 0.48, 0.15, 0.035, -0.24],  # half of the mouth
        [0.00, 0.72, 0.30, 0.130, -0.02],  # chin or beard
    ]
)
BETWEEN_PEOPLE = np.array([0.025, 0.03, 0.12, 0.12, 0.05])
BETWEEN_PHOTOS = np.array([0.01, 0.012, 0.12, 0.15, 0.03])
MARKS = 12
SHIFT, ZOOM, TURN, LIGHT, NOISE = 0.032, 0.025, 0.07, 0.065, 0.06


class Person(NamedTuple):
    spots: np.ndarray
    head: np.ndarray
    skin: float
    hair: float
    hairline: float


class Face(NamedTuple):
    """One photo of one person. It does not depend on how many others there are."""

    person: int
    photo: int
    height: int
    width: int
    seed: int

    def draw(self) -> np.ndarray:
        """Return uint8 of shape (height, width)."""
        person = _person(self.person, self.seed)
        random = np.random.default_rng([self.seed, self.person, self.photo + 1])
        right, down, zoom, turn, *light = random.standard_normal(7)
        x = (np.linspace(-1, 1, self.width) - SHIFT * right) * (1 + ZOOM * zoom)
        y = (np.linspace(-1, 1, self.height) - SHIFT * down) * (1 + ZOOM * zoom)
        spots = _varied(person.spots, BETWEEN_PHOTOS, random)
        across = np.exp(-(((x - TURN * turn - spots[:, :1]) / spots[:, 2:3]) ** 2))
        along = np.exp(-(((y - spots[:, 1:2]) / spots[:, 3:4]) ** 2))
        face = (along.T * spots[:, 4]) @ across + person.skin
        hair = np.add.outer(10 * (person.hairline - y), 6 * (x - TURN * turn) ** 4).clip(0, 1)
        head = np.add.outer(8 - 8 * (y / person.head[0]) ** 2, -8 * (x / person.head[1]) ** 2)
        face += hair * (person.hair - face)
        image = 0.3 + head.clip(0, 1) * (face - 0.3)
        image *= np.add.outer(1 + LIGHT * (light[0] / 2 + light[1] * y), 2 * LIGHT * light[2] * x)
        image += NOISE * (random.random(image.shape) - 0.5)
        return (255 * image).clip(0, 255).astype(np.uint8)


@lru_cache(maxsize=16)
def _person(number: int, seed: int) -> Person:
    random = np.random.default_rng([seed, number, 0])
    half = _varied(FEATURES, BETWEEN_PEOPLE, random)
    marks = random.uniform([-0.6, -0.6, 0.1, 0.1, -0.2], [0.6, 0.8, 0.3, 0.3, 0.2], (MARKS, 5))
    return Person(
        spots=np.vstack([half, half * [-1, 1, 1, 1, 1], marks]),
        head=random.uniform([0.92, 0.7], [1.04, 0.9]),
        skin=random.uniform(0.52, 0.70),
        hair=random.uniform(0.05, 0.35),
        hairline=random.uniform(-0.72, -0.45),
    )


def _varied(spots: np.ndarray, spread: np.ndarray, random: np.random.Generator) -> np.ndarray:
    change = spread * random.standard_normal(spots.shape)
    varied = spots + change
    varied[:, 2:4] = spots[:, 2:4] * np.exp(change[:, 2:4])
    return varied
