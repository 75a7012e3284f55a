"""Running an extractor that looks at each image alone, once for all splits."""

from functools import partial
from time import process_time
from typing import Any

import numpy as np

from featbench.core.samples import Samples, slices
from featbench.datasets.dataset import Description
from featbench.datasets.spreading import spread
from featbench.datasets.storage import allocate
from featbench.runtime.digests import code_digest, digest
from featbench.runtime.progress import track
from featbench.runtime.resources import Resources

CHUNK_PIXELS = 500_000


def extractor_key(extractor: Any) -> str:
    """Fingerprint an extractor's settings and the part of featbench that implements it."""
    kind = type(extractor)
    part = kind.__module__.removeprefix("featbench.").partition(".")[0]
    code = code_digest(f"{part}.py", f"{part}/**/*.py", "core/*.py")
    return digest(kind.__module__, kind.__name__, sorted(extractor.get_params().items()), code)


def warm_up(extractor: Any) -> None:
    """Import and compile now, so that forked workers inherit the result and nobody is charged."""
    if hasattr(extractor, "warm_up"):
        extractor.warm_up()


def describe_images(images: Samples, extractor: Any, resources: Resources) -> Description:
    extractor.fit(np.asarray(images[:1]))
    columns = list(map(str, extractor.get_feature_names_out()))
    features = allocate((len(images), len(columns)), np.float64)
    chunks = slices(len(images), CHUNK_PIXELS // images.sample_size)
    method, cache = extractor_key(extractor), resources.cache
    seconds, missing = 0.0, []
    for chunk in chunks:
        key = digest(method, images[chunk].stored(), images.full_scale)
        if known := cache.get(key):
            features[chunk] = known[0]
            seconds += known[1]
        else:
            missing.append((key, chunk))
    if missing:
        warm_up(extractor)
        transform = partial(_transform, extractor, images)
        results = spread(transform, [chunk for _, chunk in missing], resources.jobs)
        for position, result in track(results, "Describing images", len(missing)):
            key, chunk = missing[position]
            features[chunk] = result[0]
            seconds += result[1]
            if features.nbytes < cache.limit_bytes / 2:  # more would only push itself out
                cache.put(key, result)
    return Description(Samples.of(features), columns, seconds)


def _transform(extractor: Any, images: Samples, chunk: slice) -> tuple[np.ndarray, float]:
    values = np.asarray(images[chunk])
    start = process_time()
    return np.asarray(extractor.transform(values)), process_time() - start
