// What the user does to the corrections, and what the page says about it.

function say(message) {
  $("#status").textContent = message;
}

function save() {
  try {
    saving.save();
    $("#unsaved").hidden = true;
  } catch {
    $("#unsaved").hidden = false;
  }
}

function edited(message) {
  gathered = [];
  save();
  say(message);
  render();
}

function restore() {
  try {
    const { carried, missing } = saving.restore();
    const edits = corrections.edits.length;
    say(
      [
        carried ? `Carried over your decisions on ${count(carried, "glyph")} from the earlier result.` : "",
        missing ? `Those on ${count(missing, "glyph")} that this result does not show stay stored.` : "",
        edits && !carried ? `Restored ${count(edits, "edit")} from this browser.` : "",
      ]
        .join(" ")
        .trim(),
    );
  } catch {
    $("#unsaved").hidden = false;
  }
  render();
}

function nameCluster(cluster, name) {
  const members = corrections.members.get(cluster);
  const old = corrections.summary(cluster).name;
  const overruled = corrections.weigh(
    members.filter(
      (item) => corrections.origin[item] === Origin.LABEL && ![old, name].includes(corrections.name[item]),
    ),
  );
  const verb = name === null || [undefined, cluster].includes(corrections.find(name)) ? "Named" : "Merged";
  const items = corrections.make("nameCluster", cluster, name);
  const spared = corrections.weigh(members) - corrections.weigh(items);
  return (
    (name === null ? `Cleared the name of ${describe(items)}.` : `${verb} ${describe(items)} as “${name}”.`) +
    (spared ? ` ${count(spared, "glyph")} kept the name that you gave before.` : "") +
    (overruled
      ? ` ${number(overruled)} of them had another label; to spare those, undo and use Ctrl+Enter.`
      : "")
  );
}

/** Take over what was typed into a cluster's field. */
function rename(input, everywhere = false) {
  if (input.value === input.dataset.saved) return;
  const {
    id,
    summary: { name: old },
  } = sectionAround(input);
  const name = typedName(input);
  input.value = input.dataset.saved; // or losing the focus would rename again
  if (name === undefined || name === old) return;
  if (everywhere && old !== null && name !== null) {
    edited(
      `Renamed ${describe(corrections.make("renameEverywhere", old, name))} from “${old}” to “${name}”.`,
    );
  } else edited(nameCluster(id, name));
}

function confirm({ id, summary: { name, open } }) {
  if (open) edited(`Confirmed “${name}” for ${describe(corrections.make("confirm", id))}.`);
}

/** Make an edit of these glyphs, which returns a message. Then go on to the next glyph. */
function editGlyphs(glyphs, edit) {
  const from = glyphs.includes(current) ? current : glyphs.at(-1);
  const section = sectionOf(from);
  const changed = new Set(glyphs);
  // Single glyphs are named one after another, so the walk goes on into their fold.
  const neighbours = section?.id === "singles" ? section.glyphs : [...(section?.tiles.keys() ?? [])];
  const after = neighbours.slice(neighbours.indexOf(from)).find((glyph) => !changed.has(glyph));
  const before = neighbours.findLast((glyph) => !changed.has(glyph));
  const following = shown[shown.indexOf(section) + 1];
  const message = edit();
  clearSelection();
  edited(message);
  const next = after ?? (section?.items.includes(from) ? from : before);
  if (next !== undefined && shown.includes(section)) focusGlyph(next);
  else if (shown.includes(following)) following.focus();
  else focusGlyph(next ?? from);
}

function nameGlyphs(name) {
  const glyphs = chosen();
  editGlyphs(glyphs, () => `Named ${describe(corrections.make("nameGlyphs", glyphs, name))} as “${name}”.`);
}

function nameTheirCluster(name) {
  const clusters = new Set(chosen().map((glyph) => corrections.cluster[glyph]));
  if (clusters.size > 1 || clusters.has(MARKED)) say("Choose glyphs of one cluster to name that cluster.");
  else editGlyphs(chosen(), () => nameCluster(...clusters, name));
}

function moveTo({ id, summary: { name } }) {
  const glyphs = chosen();
  editGlyphs(
    glyphs,
    () => `Moved ${describe(corrections.make("move", glyphs, id))} to “${name ?? titleOf(id)}”.`,
  );
}

function setAside(mark, glyphs = chosen()) {
  if (glyphs.length) {
    editGlyphs(
      glyphs,
      () => `Set ${describe(corrections.make("setAside", glyphs, mark))} aside as ${MARK_WORDS[mark]}.`,
    );
  } else if (chosen().length) {
    focusGlyph(chosen().at(-1));
    say("Your selection was out of sight, so nothing has changed. Here it is.");
  }
}

function travel(direction, message) {
  if (!(direction === "undo" ? corrections.edits : corrections.undone).length) return;
  const { edit, items } = corrections[direction]();
  clearSelection();
  edited(message);
  const glyph = items.find(isShown);
  const isOfGlyphs = ["nameGlyphs", "move", "setAside"].includes(edit[0]);
  if (!isOfGlyphs && sectionOf(glyph)?.isCluster) sectionOf(glyph).focus();
  else focusGlyph(glyph);
}

const undo = () => travel("undo", "Undone.");
const redo = () => travel("redo", "Redone.");

function changeView(view) {
  $("#show").value = view;
  clearSelection();
  [gathered, attached, focused] = [[], ATTACHED, null];
  if (view === "lines") orderLines();
  say("");
  render();
  $("main").scrollTo(0, 0);
}

function download() {
  if (document.activeElement.matches(".name")) rename(document.activeElement);
  const href = URL.createObjectURL(new Blob([labelsCsv(result, corrections, titleOf)], { type: "text/csv" }));
  create("a", { href, download: "corrected-labels.csv" }).click();
  saving.downloadedAt = corrections.edits.length;
  if (saving.downloadedAt) save();
  say("Downloaded corrected-labels.csv.");
}
