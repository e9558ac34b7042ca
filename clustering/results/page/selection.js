// Which glyphs are chosen, and where the focus goes.

const THUMBNAILS = 6;

const chosen = () => (selected.size ? [...selected] : current === null ? [] : [current]);
const sectionAround = (element) => element.closest("section")?.section;
const describe = (items) => count(corrections.weigh(items), "glyph");
let focused = null; // the section that last had the focus

/** A glyph may be in two sections of one view. */
function sectionOf(glyph) {
  return [focused, ...shown].find((each) => each?.items.includes(glyph) && shown.includes(each));
}

function renderSelection() {
  for (const each of filled) each.markSelection();
  const glyphs = chosen();
  document.body.classList.toggle("choosing", glyphs.length > 0);
  $("#thumbnails").replaceChildren(...glyphs.slice(-THUMBNAILS).map(picture));
  $("#chosen").textContent = glyphs.length === 1 ? result.files[glyphs[0]] : describe(glyphs);
  if (lines.size) renderContext(current ?? (focused ?? shown[0])?.glyphs[0]);
}

function focusGlyph(glyph, section = sectionOf(glyph)) {
  if (!section) return shown[0]?.focus();
  reveal(section);
  if (!section.tiles.has(glyph)) {
    section.head = section.glyphs.indexOf(glyph) + HEAD;
    section.fill();
  }
  const tile = section.tiles.get(glyph);
  tile.focus();
  current = glyph; // also if it had the focus already
  renderSelection();
  tile.scrollIntoView({ block: "nearest" }); // the bottom bar may have grown over it
}

function select(glyphs) {
  for (const glyph of glyphs) selected.add(glyph);
  lastSelected = glyphs;
}

function toggle(glyph) {
  if (!selected.delete(glyph)) select([glyph]);
  anchor = glyph;
}

/** Move the end of the range that starts at the anchor. Folded glyphs stay out of it. */
function selectRange(section, oldEnd, newEnd) {
  const visible = [...section.tiles.keys()];
  if (!section.tiles.has(anchor)) anchor = oldEnd ?? newEnd;
  const range = (end) => {
    const places = [visible.indexOf(anchor), visible.indexOf(end ?? anchor)];
    return visible.slice(Math.min(...places), Math.max(...places) + 1);
  };
  for (const glyph of range(oldEnd)) selected.delete(glyph);
  select(range(newEnd));
}

function clearSelection() {
  selected.clear();
  current = anchor = null;
  lastSelected = [];
  $("#destination").value = "";
}

/** The chosen glyphs that are in sight, or that were selected together with one that is. */
function chosenInSight() {
  const { top, bottom } = $("main").getBoundingClientRect();
  const isInSight = (glyph) =>
    [...filled].some(({ tiles }) => {
      const box = tiles.get(glyph)?.getBoundingClientRect();
      return box && box.bottom > top && box.top < bottom;
    });
  const together = new Set(lastSelected.some(isInSight) ? lastSelected : []);
  return chosen().filter((glyph) => together.has(glyph) || isInSight(glyph));
}

/** One step out: from a selection to its glyph, to the cluster's name, to the toolbar. */
function stepOut() {
  const glyph = current;
  const wasSelecting = selected.size > 0 || document.activeElement === $("#destination");
  clearSelection();
  if (gathered.length) {
    gathered = [];
    render();
  }
  const section = sectionOf(glyph);
  if (wasSelecting && section) focusGlyph(glyph);
  else if (section?.isCluster) section.focus();
  else $("#show").focus();
  renderSelection();
}

function unfold(section) {
  const firstHidden = section.glyphs[section.head];
  section.head += UNFOLD;
  section.fill();
  focusGlyph(firstHidden, section);
}
