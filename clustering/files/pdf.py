"""The pages of a PDF. A page that shows one scan gives that scan's own pixels."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from clustering.errors import InputError
from clustering.files.images import as_viewed, check_pixels, naming, to_grey

POINTS_PER_INCH = 72
DRAWN_DPI = 300  # for a page that is mostly not a picture
FILLS_PAGE = 0.9  # the share of a page that a scan must cover to hide what lies under it
# Pillow decodes these as it does in a file of their own, without the PDF's colour profile.
WHOLE_FILES = {"DCTDecode": "JPEG", "JPXDecode": "JPEG2000"}
LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)

_one_thread = threading.Lock()  # PDFium allows no more


class Size(NamedTuple):
    width: int
    height: int
    dpi: tuple[float, float]  # across and down


class _Placed(NamedTuple):
    """A picture on a page."""

    image: pdfium.PdfImage
    matrix: pdfium.PdfMatrix  # from its unit square to points on the turned page; y runs up

    @property
    def lies_on_its_side(self) -> bool:
        return abs(self.matrix.b) > abs(self.matrix.a)

    @property
    def area(self) -> float:
        return abs(self.matrix.a * self.matrix.d - self.matrix.b * self.matrix.c)

    @property
    def dpi(self) -> tuple[float, float]:
        (width, height), (a, b, c, d, _, _) = self.image.get_px_size(), self.matrix.get()
        own = (
            POINTS_PER_INCH * width / math.hypot(a, b),
            POINTS_PER_INCH * height / math.hypot(c, d),
        )
        return own[::-1] if self.lies_on_its_side else own

    def window(self, page: pdfium.PdfPage) -> tuple[range, range]:
        """The rows and columns of the upright picture that are on the page."""
        left, bottom, right, top = self.matrix.on_rect(0, 0, 1, 1)
        across, down = (dpi / POINTS_PER_INCH for dpi in self.dpi)
        width, height = page.get_size()
        rows = max(top - height, 0) * down, (top - max(bottom, 0)) * down
        columns = max(-left, 0) * across, (min(right, width) - left) * across
        return range(*map(round, rows)), range(*map(round, columns))


def page_sizes(path: Path, most: int) -> list[Size]:
    with _opened(path) as document:
        if len(document) > most:
            raise InputError(f"over the limit of {most:,} pages; split it")
        sizes = []
        for index in range(len(document)):
            with _page(document, index) as page:
                sizes.append(_plan(page)[0])
        return sizes


def read_page(path: Path, index: int) -> np.ndarray:
    with _opened(path) as document, _page(document, index) as page:
        size, scan = _plan(page)
        check_pixels(size.width, size.height)
        if scan is None:
            drawn = page.render(scale=size.dpi[0] / POINTS_PER_INCH, grayscale=True)
            return np.array(drawn.to_pil().convert("L"))[: size.height, : size.width]
        check_pixels(*scan.image.get_px_size())
        rows, columns = scan.window(page)
        upright = _upright(_pixels(scan.image), scan)
        return np.ascontiguousarray(upright[rows.start : rows.stop, columns.start : columns.stop])


@contextmanager
def _opened(path: Path) -> Iterator[pdfium.PdfDocument]:
    with _one_thread, naming(path):
        path.open("rb").close()  # PDFium does not say why it cannot
        try:
            document = pdfium.PdfDocument(path)
        except pdfium.PdfiumError as error:
            if error.err_code in LOCKED:
                raise InputError("the PDF is encrypted; save a copy without a password") from None
            raise InputError("not a PDF, or a damaged one") from None
        with document:
            yield document


@contextmanager
def _page(document: pdfium.PdfDocument, index: int) -> Iterator[pdfium.PdfPage]:
    try:
        page = document[index]
        yield page
        page.close()
    except (pdfium.PdfiumError, OSError):
        raise InputError(f"page {index + 1} is damaged") from None


def _plan(page: pdfium.PdfPage) -> tuple[Size, _Placed | None]:
    """The size of a page's pixels, and the scan that gives them, unless it must be drawn."""
    width, height = page.get_size()
    shown = [each for each in page.get_objects() if _is_visible(each)]
    pictures = [_place(each, page) for each in shown if isinstance(each, pdfium.PdfImage)]
    pictures = [each for each in pictures if each.area and all(each.image.get_px_size())]
    if len(pictures) == 1 and (scan := pictures[0]).image is shown[-1]:
        a, b, c, d = map(abs, scan.matrix.get()[:4])
        is_straight = min(a + d, b + c) < 1e-4 * max(a + d, b + c)
        rows, columns = scan.window(page)
        hides_the_rest = len(shown) == 1 or scan.area >= FILLS_PAGE * width * height
        if is_straight and hides_the_rest and rows and columns:
            return Size(len(columns), len(rows), scan.dpi), scan
    dpi: float = DRAWN_DPI
    if 2 * sum(each.area for each in pictures) >= width * height:
        largest = max(each.area for each in pictures)
        dpi = max(max(each.dpi) for each in pictures if 10 * each.area >= largest)
    columns_drawn, rows_drawn = (
        max(int(side * dpi / POINTS_PER_INCH), 1) for side in (width, height)
    )
    return Size(columns_drawn, rows_drawn, (dpi, dpi)), None


def _is_visible(part: pdfium.PdfObject) -> bool:
    if part.type == raw.FPDF_PAGEOBJ_TEXT:  # that of an earlier OCR is hidden
        return raw.FPDFTextObj_GetTextRenderMode(part) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return part.type != raw.FPDF_PAGEOBJ_FORM


def _place(image: pdfium.PdfImage, page: pdfium.PdfPage) -> _Placed:
    matrix, holder = image.get_matrix(), image.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    turn = pdfium.PdfMatrix().rotate(page.get_rotation())
    left, bottom, _, _ = turn.on_rect(*page.get_bbox())
    return _Placed(image, matrix.multiply(turn).translate(-left, -bottom))


def _pixels(image: pdfium.PdfImage) -> np.ndarray:
    filters = image.get_filters(skip_simple=True)
    if len(filters) == 1 and filters[0] in WHOLE_FILES:
        data = io.BytesIO(image.get_data(decode_simple=True))
        whole = Image.open(data, formats=[WHOLE_FILES[filters[0]]])
        if whole.mode != "CMYK" and whole.size == image.get_px_size():  # CMYK may be inverted
            return to_grey(as_viewed(whole, turn=False))
    if image.get_metadata().colorspace == raw.FPDF_COLORSPACE_DEVICEGRAY:
        grey = image.get_bitmap().to_numpy()
        if grey.ndim == 2 and grey.min() < grey.max():  # else its mask holds the picture
            return grey.copy()
    # Drawing it at its own size is slower, but applies masks and tables of colours.
    width, height = image.get_px_size()
    image.set_matrix(pdfium.PdfMatrix().scale(width, height))
    return to_grey(as_viewed(image.get_bitmap(render=True, scale_to_original=False).to_pil()))


def _upright(pixels: np.ndarray, scan: _Placed) -> np.ndarray:
    a, b, c, d, _, _ = scan.matrix.get()
    if scan.lies_on_its_side:
        return pixels.T[:: -1 if b > 0 else 1, :: -1 if c > 0 else 1]
    return pixels[:: 1 if d > 0 else -1, :: 1 if a > 0 else -1]
