// What the other scripts share.

const $ = (selector, parent = document) => parent.querySelector(selector);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

const result = await loadResult();
const corrections = new Corrections(result);
const saving = new Saving(result, corrections);
const sections = new Map(); // by id: a cluster's number, or a word
const filled = new Set();
const selected = new Set();
let shown = []; // sections in page order
let gathered = []; // the glyphs that "More like these" found
let nameCounts = new Map();
let current = null; // the glyph that the keys act on while none is selected
let anchor = null; // where a Shift selection starts
let lastSelected = []; // by one click or key

const isShown = (item) => item < result.shownCount;
const isOpen = (item) => !corrections.isSettled(item);
const glyphsOf = (cluster) => corrections.members.get(cluster)?.filter(isShown) ?? [];
const caption = (glyph) => corrections.name[glyph] ?? MARK_WORDS[corrections.mark[glyph]];

const highestTitle = result.titles.reduce(
  (most, title) => Math.max(most, isGenerated(title) ? title.match(/\d+/)[0] : 0),
  0,
);

/** What a cluster is called while it has no name. */
function titleOf(cluster) {
  const title = result.titles[cluster] ?? "";
  return isGenerated(title) ? title : `cluster-${highestTitle + 1 + cluster}`;
}
