// Shows the corrections. Only sections near the screen have content.

const [HEAD, TAIL] = innerWidth > 640 ? [50, 100] : [13, 35]; // glyphs before and after a fold
const UNFOLD = 600; // glyphs added by opening a fold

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
