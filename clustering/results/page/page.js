// Shows the corrections and takes the user's input. Only sections near the screen have content.

const TILE = 46; // pixels, as in page.css
const PICTURE = TILE - 4;
const [HEAD, TAIL] = innerWidth > 640 ? [50, 100] : [13, 35]; // glyphs before and after a fold
const UNFOLD = 600; // glyphs added by opening a fold

const $ = (selector, parent = document) => parent.querySelector(selector);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const result = JSON.parse($("#result").textContent);
const corrections = new Corrections(result);
const storageKey = `glyphtune-edits-1-${document.body.dataset.identity}`;
const sections = new Map(); // by cluster number, "singles" or "dropped"
const filled = new Set();
const selected = new Set();
let shown = []; // sections in page order
let current = null; // the glyph that the keys act on while none is selected
let anchor = null; // where a Shift selection starts

const isUnnamed = (glyph) => isGenerated(corrections.label[glyph]);

// Pictures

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

// Sections

/** Like replaceChildren, but children that stay keep their focus and scroll position. */
function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

const nearScreen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) target.section.empty();
    else if (!filled.has(target.section)) target.section.fill();
  }
}, { root: $("main"), rootMargin: "400px" });

class Section {
  glyphs = [];
  tiles = new Map();

  constructor(id) {
    this.id = id;
    this.isCluster = typeof id === "number";
    this.head = this.isCluster ? HEAD : UNFOLD;
    this.rule = create("hr");
    this.element = create("section", { section: this, className: this.isCluster ? "cluster" : id });
    nearScreen.observe(this.element);
  }

  get name() {
    return corrections.name[this.id];
  }

  /** Glyphs whose label is not the cluster's name. */
  get strays() {
    return this.isCluster ? this.glyphs.filter((g) => corrections.label[g] !== this.name) : [];
  }

  /** How many glyphs outside the cluster have its name as their label. */
  get elsewhere() {
    if (!this.isCluster) return 0;
    return (corrections.labelCounts.get(this.name) ?? 0) - this.glyphs.length + this.strays.length;
  }

  fill() {
    if (!filled.has(this)) this.element.append($("#cluster-parts").content.cloneNode(true));
    filled.add(this);
    this.#fillHeader();
    this.#fillGlyphs();
  }

  empty() {
    if (!filled.has(this) || this.element.contains(document.activeElement)) return;
    if (this.tiles.has(current)) return;
    const height = this.element.offsetHeight;
    if (height) this.element.style.setProperty("--height", `${height}px`);
    this.element.replaceChildren();
    this.tiles.clear();
    filled.delete(this);
  }

  focus() {
    if (!this.isCluster) return focusGlyph(this.glyphs.find(isUnnamed) ?? this.glyphs[0]);
    this.fill();
    this.element.scrollIntoView({ block: "nearest" });
    $(".name", this.element).focus();
    $(".name", this.element).select();
  }

  #fillHeader() {
    const part = (selector) => $(selector, this.element);
    const title = { singles: "Single glyphs", dropped: "Dropped" }[this.id];
    const note = { singles: ": choose one and type its name", dropped: ", left out of the download" };
    part(".glyphs").ariaLabel = this.element.ariaLabel = title ?? `Cluster ${this.name}`;
    part(".size").textContent = count(this.glyphs.length, "glyph") + (note[this.id] ?? "");
    if (!this.isCluster) {
      part("h2").textContent = title;
      for (const selector of [".prototype", ".name", ".move-here"]) part(selector)?.remove();
      return;
    }
    const { strays, elsewhere } = this;
    part(".prototype").replaceChildren(picture(this.glyphs[0]));
    part("b.mixed").textContent = strays.length ? `mixed: ${strays.length} with another label` : "";
    part("b.split").textContent = elsewhere ? `split: ${elsewhere} more elsewhere` : "";
    const input = part(".name");
    input.ariaLabel = `Name of cluster ${this.name}`;
    input.placeholder = this.name;
    input.value = isGenerated(this.name) ? "" : this.name;
    input.dataset.saved = input.value;
  }

  /** A long cluster folds its middle away: mistakes gather at the end. */
  #fillGlyphs() {
    const tailStart = this.glyphs.length - TAIL;
    const folds = tailStart > this.head + TAIL;
    const strays = new Set(this.strays.slice(0, UNFOLD));
    const visible = this.glyphs.filter((glyph, place) =>
      !folds || place < this.head || place >= tailStart || strays.has(glyph));
    this.tiles = new Map(visible.map((glyph) => [glyph, this.#tile(glyph, strays.has(glyph))]));
    const children = [...this.tiles.values()];
    const hidden = this.glyphs.length - visible.length;
    if (hidden) {
      const more = create("div", { className: "more", role: "option", tabIndex: -1 });
      more.textContent = `${hidden} more`;
      more.title = "Show more glyphs (Enter)";
      children.splice(this.head, 0, more);
    }
    setChildren($(".glyphs", this.element), children);
    this.markSelection();
  }

  #tile(glyph, isStray) {
    const file = result.files[glyph];
    const label = corrections.label[glyph];
    const tile = this.tiles.get(glyph) ?? create("div", { glyph, className: "glyph", role: "option" });
    if (!tile.firstChild) tile.append(picture(glyph));
    const captioned = isStray || (!this.isCluster && !isUnnamed(glyph));
    if (captioned) tile.dataset.caption = label;
    else delete tile.dataset.caption;
    tile.title = tile.ariaLabel = captioned ? `${file}: ${label}` : file;
    tile.classList.toggle("mixed", isStray);
    tile.classList.toggle("split", this.id === "singles" && corrections.labelCounts.get(label) > 1);
    return tile;
  }

  markSelection() {
    const tabStop = this.tiles.has(current) ? current : this.glyphs[0];
    for (const [glyph, tile] of this.tiles) {
      tile.ariaSelected = selected.has(glyph);
      tile.tabIndex = glyph === tabStop ? 0 : -1;
      tile.classList.toggle("current", glyph === current);
    }
  }
}

const FILTERS = {
  all: () => true,
  unnamed: (section) => section.id !== "dropped" && section.glyphs.some(isUnnamed),
  mixed: (section) => section.strays.length > 0,
  split: (section) => section.elsewhere > 0,
  singles: (section) => section.id === "singles",
};

function render() {
  const groups = [...corrections.members.entries()].filter(([, glyphs]) => glyphs.length > 1);
  groups.push(["singles", corrections.members.filter((glyphs) => glyphs.length === 1).flat()]);
  groups.push(["dropped", corrections.dropped]);
  shown = groups.filter(([, glyphs]) => glyphs.length).map(([id, glyphs]) => {
    if (!sections.has(id)) sections.set(id, new Section(id));
    return Object.assign(sections.get(id), { glyphs });
  }).filter(FILTERS[$("#show").value]);
  setChildren($("#clusters"), shown.flatMap(({ rule, element }) => [rule, element]).slice(1));
  for (const section of filled) {
    if (section.element.isConnected) section.fill();
    else section.empty();
  }

  let named = 0;
  for (const [label, size] of corrections.labelCounts) if (!isGenerated(label)) named += size;
  const kept = result.files.length - corrections.dropped.length;
  $("#progress").textContent = `${named.toLocaleString("en")} of ${kept.toLocaleString("en")} named`;
  $("#undo").disabled = !corrections.edits.length;
  $("#redo").disabled = !corrections.canRedo;
  renderSelection();
}

function renderNotes() {
  const { summary, skipped } = JSON.parse($("#notes").textContent);
  for (const line of summary) $("#summary").append(create("li", { textContent: line }));
  for (const line of skipped) $("#skipped ul").append(create("li", { textContent: line }));
  $("#skipped summary").textContent = `${count(skipped.length, "unreadable file")} skipped`;
  $("#skipped").hidden = !skipped.length;
  document.body.classList.toggle("labelled", result.labels !== null);
}

// Selection and focus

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

// Edits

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

// Input. A key handler returns false for a key that it leaves to the browser.

function pageKey({ key, shiftKey, target }, control) {
  const typing = target.matches("input") && target.value !== (target.dataset.saved ?? "");
  const letter = control && key.toLowerCase();
  if (letter === "s") download();
  else if (letter === "z" && !typing) (shiftKey ? redo : undo)();
  else if (letter === "y" && !typing) redo();
  else if (key === "Escape" && typing && target.matches(".name")) target.value = target.dataset.saved;
  else if (key === "Escape") stepOut();
  else return false;
}

function nameKey({ key, shiftKey, target }, control) {
  const section = sectionAround(target);
  if (key === "ArrowDown") {
    const first = section.glyphs[0];
    rename(target);
    return focusGlyph(first);
  }
  if (key !== "Enter" && key !== "ArrowUp") return false;
  const place = shown.indexOf(section);
  const onward = shiftKey || key === "ArrowUp" ? shown.slice(0, place).reverse() : shown.slice(place + 1);
  rename(target, control);
  ([...onward, section].find(({ element }) => element.isConnected) ?? shown.at(-1))?.focus();
}

function glyphKey({ key, shiftKey, altKey, target }, control) {
  const section = sectionAround(target);
  const tiles = [...target.parentNode.children];
  const place = tiles.indexOf(target);
  const columns = getComputedStyle(target.parentNode).gridTemplateColumns.split(" ").length;
  const step = {
    ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -Infinity, End: Infinity,
  }[key];
  if (key === "ArrowUp" && place < columns && !shiftKey) {
    (section.isCluster ? section : shown[shown.indexOf(section) - 1])?.focus();
  } else if (step && !altKey) {
    const tile = tiles[Math.max(0, Math.min(place + step, tiles.length - 1))];
    if (!shiftKey) anchor = null;
    else if (tile.matches(".glyph")) selectRange(section, target.glyph, tile.glyph);
    tile.focus();
  } else if (target.matches(".more")) {
    if (key !== "Enter" && key !== " ") return false;
    unfold(section);
  } else if (key === " ") toggle(target.glyph);
  else if (key === "Delete" || key === "Backspace") drop();
  else if (key === "a" && control) for (const glyph of section.glyphs) selected.add(glyph);
  else if (key === "Enter") $("#destination").focus();
  else {
    // The character follows the focus into the name field.
    if (!control && ([...key].length === 1 || key === "Dead")) $("#destination").focus();
    return false;
  }
  renderSelection();
}

function listen() {
  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey; // Ctrl+Alt is AltGr
    const handlers = [pageKey];
    if (event.target.matches(".name")) handlers.push(nameKey);
    if (event.target.matches("[role=option]")) handlers.push(glyphKey);
    if (handlers.some((handle) => handle(event, control) !== false)) event.preventDefault();
  });
  $("#clusters").addEventListener("focusin", ({ target }) => {
    if (target.matches(".move-here")) return;
    if (target.matches(".name")) target.select();
    current = target.glyph ?? null;
    renderSelection();
    // Tab needs somewhere to go, also from a section taller than the screen.
    const place = shown.indexOf(sectionAround(target));
    for (const neighbour of [shown[place - 1], shown[place + 1]]) {
      if (neighbour && !filled.has(neighbour)) neighbour.fill();
    }
  });
  $("#clusters").addEventListener("change", ({ target }) => rename(target));
  $("#clusters").addEventListener("click", ({ target }) => {
    const section = sectionAround(target);
    if (target.matches(".more")) unfold(section);
    else if (target.matches(".move-here")) {
      editChosen((glyphs) => corrections.move(glyphs, section.id), `moved to “${section.name}”`);
    }
  });
  // Not on click: the bottom bar grows with the first choice, and may come under the pointer.
  $("#clusters").addEventListener("mousedown", ({ target, button, shiftKey }) => {
    const glyph = target.closest(".glyph")?.glyph;
    if (glyph === undefined || button !== 0) return;
    if (shiftKey) selectRange(sectionAround(target), undefined, glyph);
    else toggle(glyph);
    renderSelection();
  });
  $("#move").onsubmit = (event) => {
    event.preventDefault();
    const name = $("#destination").value.trim();
    if (!name) return $("#destination").focus();
    const outcome = corrections.find(name) < 0 ? `named “${name}”` : `moved to “${name}”`;
    editChosen((glyphs) => corrections.moveToName(glyphs, name), outcome);
  };
  $("#show").onchange = () => {
    clearSelection();
    render();
    $("main").scrollTo(0, 0);
  };
  $("#drop").onclick = drop;
  $("#deselect").onclick = () => {
    clearSelection();
    renderSelection();
  };
  $("#undo").onclick = undo;
  $("#redo").onclick = redo;
  $("#download").onclick = download;
  // The same result in another tab: follow it, or the next edit here would overwrite its edits.
  addEventListener("storage", ({ key }) => key === storageKey && restore());
  addEventListener("beforeunload", (event) => {
    if (!$("#unsaved").hidden && corrections.edits.length) event.preventDefault();
  });
}

renderNotes();
const picture = await loadPictures();
restore();
listen();
if (corrections.edits.length) {
  (shown.find(FILTERS.unnamed) ?? shown[0]).focus(); // where the work stopped
} else {
  shown[0]?.focus();
  $("main").scrollTo(0, 0);
}
$("#clusters").ariaBusy = null;
