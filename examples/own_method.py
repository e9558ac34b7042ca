"""A method of your own: Ward's linkage on blurred thumbnails.

In this folder: glyphtune run --data DIR --method own_method:ward
"""

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import linkage
from scipy.ndimage import gaussian_filter

from clustering import Glyphs, MergeTree, Method, Range


def tree(glyphs: Glyphs, limit: float, blur: float) -> MergeTree:
    thumbnails = [np.asarray(Image.fromarray(image).resize((12, 12))) / 255 for image in glyphs]
    points = gaussian_filter(thumbnails, (0, blur, blur)).reshape(len(glyphs), -1)
    return MergeTree.from_linkage(linkage(points, "ward"))


ward = Method(tree, space={"blur": Range(low=0, high=3, default=1)})
