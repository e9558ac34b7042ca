// Which glyphs are chosen, and where the focus goes.

const chosen = () => (selected.size ? [...selected] : current === null ? [] : [current]);
const sectionAround = (element) => element.closest("section")?.section;
const sectionOf = (glyph) => shown.find((section) => section.glyphs.includes(glyph));
const describe = (glyphs) => (glyphs.length === 1 ? result.files[glyphs[0]] : count(glyphs.length, "glyph"));

function renderSelection() {
  for (const section of filled) section.markSelection();
  document.body.classList.toggle("choosing", chosen().length > 0);
  $("#chosen").textContent = describe(chosen());
}

function focusGlyph(glyph) {
  const section = sectionOf(glyph);
  if (!section) return shown[0]?.focus();
  section.fill();
  if (!section.tiles.has(glyph)) {
    section.head = section.glyphs.indexOf(glyph) + HEAD;
    section.fill();
  }
  section.tiles.get(glyph).focus();
}

function toggle(glyph) {
  if (!selected.delete(glyph)) selected.add(glyph);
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
  for (const glyph of range(newEnd)) selected.add(glyph);
}

function clearSelection() {
  selected.clear();
  current = anchor = null;
  $("#destination").value = "";
}

/** One step out: from a selection to its glyph, to the cluster's name, to the toolbar. */
function stepOut() {
  const section = sectionOf(current);
  const wasSelecting = selected.size > 0 || document.activeElement === $("#destination");
  const glyph = current;
  clearSelection();
  if (wasSelecting) {
    document.activeElement.blur();
    if (section) focusGlyph(glyph);
  } else if (section?.isCluster) section.focus();
  else $("#show").focus();
  renderSelection();
}

function unfold(section) {
  const firstHidden = section.glyphs[section.head];
  section.head += UNFOLD;
  focusGlyph(firstHidden);
}
