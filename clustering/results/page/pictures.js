// Unpacks the glyphs' pixels, and draws one on request.

const TILE = 46; // pixels, as in page.css
const PICTURE = TILE - 4;

async function loadPictures() {
  const text = atob($("#pixels").textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const pixels = new Uint8Array(await new Response(stream).arrayBuffer());

  const { widths, heights, reductions } = result;
  const stored = (glyph) => [widths, heights].map((side) => Math.ceil(side[glyph] / reductions[glyph]));
  const starts = [0];
  for (const glyph of widths.keys()) {
    const [width, height] = stored(glyph);
    starts.push(starts[glyph] + width * height);
  }
  // One scale for all, so that o and O differ. Only the largest few are shrunk to fit.
  const sides = Uint32Array.from(widths, (width, glyph) => Math.max(width, heights[glyph]));
  const ascending = sides.toSorted();
  const quantile = (share) => ascending[Math.floor(share * (sides.length - 1))];
  const commonScale = PICTURE / Math.min(quantile(0.95), 4 * quantile(0.5));

  return (glyph) => {
    const [width, height] = stored(glyph);
    const image = new ImageData(width, height);
    const colours = new Uint32Array(image.data.buffer);
    colours.forEach((_, i) => (colours[i] = 0xff000000 | (0x010101 * pixels[starts[glyph] + i])));
    const canvas = create("canvas", { width, height });
    // The flag keeps thousands of small canvases off the graphics card.
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    const scale = Math.min(commonScale, PICTURE / sides[glyph]);
    canvas.style.width = `${Math.max(1, scale * widths[glyph])}px`;
    canvas.style.height = `${Math.max(1, scale * heights[glyph])}px`;
    return canvas;
  };
}
