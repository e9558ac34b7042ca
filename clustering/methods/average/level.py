"""The height at which a collection's clusters are complete."""

import numpy as np

from clustering.methods.average.chain import Chain

LEVEL = 0.09  # in most print
STEP, STEPS = 2**-0.5, 7
LEAST_LOG_SIZE = 0.5  # below this, most glyphs are still alone
STEADY = 0.02  # a growth this low is as good as none


def level_of(chain: Chain, growth: float) -> float:
    """LEVEL, unless clusters grow by more than `growth` there: then where they are steadiest.

    An alphabet has long settled at LEVEL. Thousands of Chinese characters lie closer together, so
    there clusters still swallow each other. The growth at a height is the share of the mean log
    size of a glyph's cluster that was gained in the last step.
    """
    heights = LEVEL * STEP ** np.arange(STEPS + 1)
    sizes = (np.diff(chain.bounds(height)) for height in heights)
    logs = np.array([np.average(np.log(each), weights=each) for each in sizes])
    growths = (1 - logs[1:] / logs[:-1].clip(1e-9))[logs[:-1] >= LEAST_LOG_SIZE]
    if not len(growths) or growths[0] <= growth:
        return LEVEL
    return float(heights[growths.clip(STEADY).argmin()])
