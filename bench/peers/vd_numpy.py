"""HFC and NWHFC through NumPy. Prints the counts and the least processor seconds, as JSON."""

import json
import sys
import time
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray


def count(image: NDArray[Any], false_alarms: list[float]) -> list[list[int]]:
    x = image.reshape(-1, image.shape[-1]).astype(np.float64)
    mean = x.mean(0)
    correlation = x.T @ x / len(x)
    covariance = correlation - np.outer(mean, mean)
    whitening = np.sqrt(np.diag(np.linalg.inv(covariance)))
    counts = []
    for scale in (1, np.outer(whitening, whitening)):
        r, k = np.linalg.eigvalsh(correlation * scale), np.linalg.eigvalsh(covariance * scale)
        scores = (r - k) / np.sqrt(2 * (r * r + k * k) / len(x))
        counts.append([int((scores > -NormalDist().inv_cdf(p)).sum()) for p in false_alarms])
    return counts


def main() -> None:
    image, seconds = np.load(sys.argv[1]), []
    for _ in range(3):
        start = time.process_time()
        counts = count(image, json.loads(sys.argv[2]))
        seconds.append(time.process_time() - start)
    print(json.dumps({"counts": counts, "seconds": min(seconds)}))


main()
