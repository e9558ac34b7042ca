// Lines of the scan, set again from the pictures of their glyphs, with the names underneath.

const LETTER_HEIGHT = 22; // of a usual glyph, in pixels before zooming
const LINE_HEIGHT = 50;
const BASELINE = 35;

const boxOf = (glyph) => result.box.subarray(4 * glyph, 4 * glyph + 4); // left, top, right, bottom
const lineKey = (glyph) => result.page[glyph] * 2 ** 20 + result.line[glyph];
const inLines = [...result.line.keys()].filter((glyph) => result.line[glyph] >= 0);
const lines = Map.groupBy(inLines, lineKey);
const pages = Map.groupBy(inLines, (glyph) => result.page[glyph]);
const median = (glyphs, measure) => quantile(Int32Array.from(glyphs, measure), 0.5);
const isWhole = (glyphs) => glyphs.length === result.lineLength[glyphs[0]];
const placeOf = (glyph) => `${result.pages[result.page[glyph]]}, line ${result.line[glyph] + 1}`;

/** A tile for each glyph, from left to right, and the words that hold those tiles. */
function setLine(members) {
  const glyphs = members.toSorted((one, other) => boxOf(one)[0] - boxOf(other)[0]);
  const usualHeight = median(pages.get(result.page[glyphs[0]]), (glyph) => boxOf(glyph)[3] - boxOf(glyph)[1]);
  const usualBottom = median(glyphs, (glyph) => boxOf(glyph)[3]);
  const scale = LETTER_HEIGHT / usualHeight;
  const [tiles, words] = [new Map(), []];
  glyphs.forEach((glyph, place) => {
    const [left, top, right, bottom] = boxOf(glyph);
    const next = glyphs[place + 1];
    const isLast = next === undefined || result.startsWord[next] || boxOf(next)[0] - right > usualHeight;
    const rise = Number.isNaN(result.baseline[glyph])
      ? usualBottom - top
      : result.baseline[glyph] * (bottom - top);
    const canvas = drawGlyph(glyph, scale * (right - left), scale * (bottom - top));
    canvas.style.top = zoomed(BASELINE - scale * rise);
    const tile = create("span", { glyph, className: "letter" });
    tile.style.width = zoomed(Math.max(scale * ((isLast ? right : boxOf(next)[0]) - left), 7));
    tile.style.paddingTop = zoomed(LINE_HEIGHT);
    tile.append(canvas);
    if (!words.length || words.at(-1).isComplete) words.push(create("span", { className: "word" }));
    words.at(-1).append(tile);
    words.at(-1).isComplete = isLast;
    tiles.set(glyph, tile);
  });
  return { tiles, words };
}

function labelLetter(tile) {
  const mark = corrections.mark[tile.glyph];
  labelTile(tile, true);
  tile.dataset.caption = corrections.name[tile.glyph] ?? ["?", "×", "×", "‹", "›"][mark];
  tile.classList.toggle(
    "doubtful",
    isOpen(tile.glyph) && (corrections.name[tile.glyph] === null || result.doubt[tile.glyph] >= 0.5),
  );
  tile.classList.toggle("marked", mark > 0);
}

class LineSection extends Section {
  isLine = true;

  constructor(id) {
    super(id, "line");
  }

  fillHeader() {
    this.part("h2").textContent = this.title = placeOf(this.items[0]);
  }

  fillGlyphs() {
    if (!this.tiles.size) {
      const { tiles, words } = setLine(this.items);
      for (const tile of tiles.values()) tile.role = "option";
      this.tiles = tiles;
      this.part(".glyphs").replaceChildren(...words);
    }
    this.tiles.forEach(labelLetter);
  }
}

/** Show a glyph in its line, above the keys. */
function renderContext(glyph) {
  const strip = $("#context .glyphs");
  const members = result.line[glyph] >= 0 ? lines.get(lineKey(glyph)) : undefined;
  if (strip.members !== members) {
    const { tiles, words } = members ? setLine(members) : { tiles: new Map(), words: [] };
    Object.assign(strip, { members, tiles }).replaceChildren(...words);
  }
  $("#place").textContent = members
    ? placeOf(glyph) + (isWhole(members) ? "" : " (only a part of this line is in the page)")
    : "";
  if (!members) return;
  for (const tile of strip.tiles.values()) {
    labelLetter(tile);
    tile.removeAttribute("title");
    tile.classList.toggle("current", tile.glyph === glyph);
  }
  strip.scrollLeft = strip.tiles.get(glyph).offsetLeft - strip.clientWidth / 2;
}
