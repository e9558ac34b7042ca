"""The fonts that come with matplotlib, and so are on every installation."""

from functools import cache
from pathlib import Path

from PIL import ImageFont


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"), size)
