// What the user does to the corrections, and keeping that in the browser.

function edited(message) {
  try {
    localStorage.setItem(storageKey, JSON.stringify(corrections.edits));
    $("#unsaved").hidden = true;
  } catch {
    $("#unsaved").hidden = false;
  }
  $("#status").textContent = message;
  render();
}

function restore() {
  try {
    corrections.replay(JSON.parse(localStorage.getItem(storageKey)) ?? []);
  } catch {
    $("#unsaved").hidden = false;
  }
  const edits = corrections.edits.length;
  $("#status").textContent = edits ? `Restored ${count(edits, "edit")} from this browser.` : "";
  render();
}

function rename(input, everywhere = false) {
  if (input.value === input.dataset.saved) return;
  const { id, name: old, glyphs } = sectionAround(input);
  const name = input.value.trim();
  input.value = input.dataset.saved; // or losing the focus would rename again
  if (!name || name === old) return;
  const verb = corrections.find(name) < 0 ? "Named" : "Merged";
  corrections.rename(id, name, everywhere);
  const left = corrections.labelCounts.get(old);
  edited(`${verb} ${describe(glyphs)} as “${name}”.` + (left
    ? ` “${old}” stays on ${count(left, "glyph")} elsewhere. To rename all, undo and use Ctrl+Enter.`
    : ""));
}

/** Change the chosen glyphs, then go on to the next glyph that was not among them. */
function editChosen(change, outcome) {
  const glyphs = chosen();
  const from = current ?? glyphs.at(-1);
  const section = sectionOf(from);
  const neighbours = section ? [...section.tiles.keys()] : [];
  const stays = (glyph) => glyph !== from && !selected.has(glyph);
  // Single glyphs are named one after another, so the walk goes on into their fold.
  const ahead = section?.id === "singles" ? section.glyphs : neighbours;
  const after = ahead.slice(ahead.indexOf(from)).find(stays);
  const before = neighbours.findLast(stays);
  const following = shown[shown.indexOf(section) + 1];
  change(glyphs);
  clearSelection();
  edited(`${describe(glyphs)} ${outcome}.`);
  const next = after ?? (section?.glyphs.includes(from) ? from : before);
  if (next !== undefined && section.element.isConnected) focusGlyph(next);
  else if (following?.element.isConnected) following.focus();
  else focusGlyph(next ?? from);
}

const drop = () => editChosen((glyphs) => corrections.drop(glyphs), "dropped");

function travel(direction, message) {
  const place = corrections[direction]();
  if (!place) return;
  clearSelection();
  edited(message);
  const section = sectionOf(place.glyph);
  if (section && place.isRenaming) section.focus();
  else focusGlyph(place.glyph);
}

const undo = () => travel("undo", "Undone.");
const redo = () => travel("redo", "Redone.");

function download() {
  if (document.activeElement.matches(".name")) rename(document.activeElement);
  const href = URL.createObjectURL(new Blob([corrections.csv()], { type: "text/csv" }));
  create("a", { href, download: "corrected-labels.csv" }).click();
  $("#status").textContent = "Downloaded corrected-labels.csv.";
}
