"""The scripts that someone would write without glyphtune: alternatives.py NAME LIST [NUMBER]

Each reads the listed images and writes a cluster for each. `read` only reads them.
"""

import resource
import sys
from pathlib import Path

import numpy as np
from PIL import Image

P = 3.5779679634436112
MEMORY = 12 << 30


def read(listing: Path) -> list[Image.Image]:
    return [Image.open(listing.parent / line).convert("L") for line in listing.read_text().split()]


def thumbnails(images: list[Image.Image]) -> np.ndarray:
    """Centred in a square of twice the median height, at 16 x 16, on 40 principal axes."""
    half = np.median([image.height for image in images])
    rows = []
    for image in images:
        x, y = image.width / 2, image.height / 2
        ink = Image.fromarray(~np.asarray(image)).crop((x - half, y - half, x + half, y + half))
        rows.append(np.asarray(ink.resize((16, 16), Image.Resampling.BILINEAR)).ravel())
    points = np.array(rows, np.float32) / 255
    points -= points.mean(axis=0)
    return points @ np.linalg.eigh(points.T @ points)[1][:, -40:]


def padded(images: list[Image.Image]) -> np.ndarray:
    """Boruń's preprocessing."""
    from scipy.ndimage import center_of_mass

    inks = [1 - np.asarray(image) / 255 for image in images]
    centres = np.array([[round(x) for x in center_of_mass(ink)] for ink in inks])
    half = np.maximum(centres, [ink.shape for ink in inks] - centres - 1).max(axis=0)
    canvas = np.zeros((len(inks), *(2 * half + 1)))
    for sheet, ink, (y, x) in zip(canvas, inks, half - centres, strict=True):
        sheet[y : y + ink.shape[0], x : x + ink.shape[1]] = ink
    return canvas.reshape(len(inks), -1)


def cluster(name: str, images: list[Image.Image], number: float) -> np.ndarray:
    if name == "dbscan":
        from sklearn.cluster import dbscan

        return dbscan(padded(images), number, min_samples=1, p=P)[1]
    if name in ("average", "centroid"):
        from scipy.cluster.hierarchy import fcluster, linkage

        return fcluster(linkage(thumbnails(images), name), number, "maxclust")
    if name == "kmeans":
        import faiss

        points = thumbnails(images)
        fit = faiss.Kmeans(points.shape[1], int(number))
        fit.train(points)
        return fit.assign(points)[1]
    return np.zeros(len(images))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    name, listing, *number = sys.argv[1:]
    labels = cluster(name, read(Path(listing)), float(*number))
    Path("clusters.txt").write_text("\n".join(map(str, labels.tolist())))
