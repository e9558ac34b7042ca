// The two actions that look at shapes: "Split" and "More like these".

const SIMILAR_SIZE = 1.3; // "More like these" compares glyphs whose sides differ by less than this factor
const MOST_COMPARED = 6000;
const MORE_GATHERED = 150;

function split(cluster) {
  const glyphs = glyphsOf(cluster);
  const part =
    cluster >= 0 && glyphs.length > 1 ? divide(glyphs.map(vectorOf)).map((index) => glyphs[index]) : [];
  if (!part.length) return say("There is nothing to split here.");
  const items = corrections.make("split", cluster, part);
  clearSelection();
  edited(`Split off ${describe(items)}. Ctrl+Z joins the parts again.`);
  (shown.find(({ id }) => id === cluster) ?? sectionOf(part[0]))?.focus("start");
}

/** Show the look-alikes of the chosen glyphs. Those that stand out with them in their cluster are selected. */
function gather() {
  const seeds = chosen();
  if (!seeds.length) return say("Choose a glyph first.");
  const home = glyphsOf(corrections.cluster[seeds[0]]);
  const inside = [...home.keys()].filter((index) => seeds.includes(home[index]));
  const kin = new Set([...seeds, ...minorityOf(home.map(vectorOf), inside).map((index) => home[index])]);
  const mean = meanOf([...kin].map(vectorOf));
  const misfit = (glyph) =>
    Math.max(
      ...[result.width, result.height].map((side) =>
        Math.abs(Math.log((side[glyph] + 2) / (side[seeds[0]] + 2))),
      ),
    );
  const sorted = (glyphs, measure) =>
    glyphs
      .map((glyph) => [measure(glyph), glyph])
      .sort(([a], [b]) => a - b)
      .map(([, glyph]) => glyph);
  const others = [...result.width.keys()].filter(
    (glyph) => !kin.has(glyph) && !corrections.mark[glyph] && misfit(glyph) < Math.log(SIMILAR_SIZE),
  );
  const nearest = sorted(sorted(others, misfit).slice(0, MOST_COMPARED), (glyph) =>
    distance(vectorOf(glyph), mean),
  );
  gathered = [...kin, ...nearest.slice(0, MORE_GATHERED)];
  render();
  select([...kin]);
  anchor = seeds[0];
  focusGlyph(seeds[0]);
  say(`Selected ${describe([...kin])}. Esc goes back.`);
}
