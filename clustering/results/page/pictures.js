// Draws a glyph, and measures its shape, on request.

const TILE_PICTURE = 40; // pixels, before zooming

const storedSize = (glyph) =>
  [result.width, result.height].map((side) => Math.ceil(side[glyph] / result.reduction[glyph]));
const pictureStarts = new Float64Array(result.shownCount + 1);
for (let glyph = 0; glyph < result.shownCount; glyph++) {
  const [width, height] = storedSize(glyph);
  pictureStarts[glyph + 1] = pictureStarts[glyph] + width * height;
}

const quantile = (values, share) => values.toSorted()[Math.floor(share * (values.length - 1))];
// One scale for all, so that o and O differ. Only the largest few are shrunk to fit.
const longSides = result.width.map((width, glyph) => Math.max(width, result.height[glyph]));
const commonScale = TILE_PICTURE / Math.min(quantile(longSides, 0.95), 4 * quantile(longSides, 0.5));

/** The ink runs from 0 to 15. */
function inkOf(glyph) {
  const [width, height] = storedSize(glyph);
  const start = pictureStarts[glyph];
  const ink = new Float32Array(width * height);
  for (let i = 0, at = start; i < ink.length; i++, at++)
    ink[i] = (result.pixels[at >> 1] >> (4 * (at & 1))) & 15;
  return { width, height, ink };
}

const zoomed = (length) => `calc(var(--zoom) * ${length.toFixed(2)}px)`;

/** Black ink on a transparent ground, so that neighbours in a line may overlap. */
function drawGlyph(glyph, shownWidth, shownHeight) {
  const { width, height, ink } = inkOf(glyph);
  const image = new ImageData(width, height);
  ink.forEach((value, i) => (image.data[4 * i + 3] = 17 * value));
  const canvas = create("canvas", { width, height });
  // The flag keeps thousands of small canvases off the graphics card.
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  canvas.style.width = zoomed(Math.max(1, shownWidth));
  canvas.style.height = zoomed(Math.max(1, shownHeight));
  return canvas;
}

function picture(glyph) {
  const scale = Math.min(commonScale, TILE_PICTURE / longSides[glyph]);
  return drawGlyph(glyph, scale * result.width[glyph], scale * result.height[glyph]);
}

const vectors = [];
const vectorOf = (glyph) => (vectors[glyph] ??= shapeVector(inkOf(glyph), result.reduction[glyph]));
