// A heading with glyphs under it. Only sections near the screen have content.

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

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      target.section.isNearScreen = isIntersecting;
      if (!isIntersecting) target.section.empty();
      else if (!filled.has(target.section)) target.section.fill();
    }
  },
  { root: $("main"), rootMargin: "400px" },
);

/** Give a tile its glyph's name, and say where that name is from. */
function labelTile(tile, isCaptioned) {
  const { glyph } = tile;
  const text = caption(glyph);
  const isSuggested = corrections.origin[glyph] === Origin.SUGGESTION;
  if (isCaptioned && text) tile.dataset.caption = text;
  else delete tile.dataset.caption;
  tile.title = tile.ariaLabel =
    result.files[glyph] + (isCaptioned && text ? `: ${text}${isSuggested ? " (suggested)" : ""}` : "");
  tile.classList.toggle("suggested", isSuggested);
}

/** Glyphs of any clusters, each with its name under it. */
class Section {
  items = [];
  tiles = new Map();
  head = UNFOLD;
  title = "";
  note = "";
  #element;
  #rule;

  constructor(id, className = id) {
    Object.assign(this, { id, className });
  }

  get glyphs() {
    return this.items.filter(isShown);
  }

  get element() {
    if (!this.#element)
      nearScreen.observe((this.#element = create("section", { section: this, className: this.className })));
    return this.#element;
  }

  get rule() {
    return (this.#rule ??= create("hr"));
  }

  part(selector) {
    return $(selector, this.element);
  }

  fill() {
    if (!filled.has(this))
      this.element.append($(this.isCluster ? "#cluster-parts" : "#section-parts").content.cloneNode(true));
    filled.add(this);
    this.fillHeader();
    this.fillGlyphs();
    this.part(".glyphs").ariaLabel = this.element.ariaLabel = this.title;
    this.markSelection();
  }

  empty() {
    if (!filled.has(this) || this.element.contains(document.activeElement)) return;
    if (this.element.isConnected && this.tiles.has(current)) return;
    const height = this.element.offsetHeight;
    if (height) this.element.style.setProperty("--height", `${height}px`);
    this.element.replaceChildren();
    this.tiles.clear();
    filled.delete(this);
  }

  focus() {
    focusGlyph(this.glyphs.find(isOpen) ?? this.glyphs[0], this);
  }

  isStray() {
    return false;
  }

  fillHeader() {
    const size = corrections.weigh(this.items);
    const hidden = size - this.glyphs.length;
    if (!this.isCluster) this.part("h2").textContent = this.title;
    this.part(".size").textContent =
      count(size, "glyph") + (hidden ? ` (${number(hidden)} not shown)` : "") + this.note;
  }

  /** A long section folds its middle away: mistakes gather at the end. */
  fillGlyphs() {
    const { glyphs } = this;
    const tailStart = glyphs.length - TAIL;
    const folds = tailStart > this.head + TAIL;
    const strays = new Set(glyphs.filter((glyph) => this.isStray(glyph)).slice(0, UNFOLD));
    const visible = glyphs.filter(
      (glyph, place) => !folds || place < this.head || place >= tailStart || strays.has(glyph),
    );
    this.tiles = new Map(visible.map((glyph) => [glyph, this.#tile(glyph, strays.has(glyph))]));
    const children = [...this.tiles.values()];
    if (visible.length < glyphs.length) {
      const more = create("div", { className: "more", role: "option", tabIndex: -1 });
      more.textContent = `${glyphs.length - visible.length} more`;
      more.title = "Show more glyphs (Enter)";
      children.splice(this.head, 0, more);
    }
    setChildren(this.part(".glyphs"), children);
  }

  markSelection() {
    const tabStop = this.tiles.has(current) ? current : this.tiles.keys().next().value;
    for (const [glyph, tile] of this.tiles) {
      tile.ariaSelected = selected.has(glyph);
      tile.tabIndex = glyph === tabStop ? 0 : -1;
      tile.classList.toggle("current", glyph === current);
    }
  }

  #tile(glyph, isStray) {
    const tile = this.tiles.get(glyph) ?? create("div", { glyph, className: "glyph", role: "option" });
    if (!tile.firstChild) tile.append(picture(glyph));
    labelTile(tile, isStray || !this.isCluster);
    tile.classList.toggle("mixed", isStray);
    return tile;
  }
}

/** A cluster of two or more glyphs, with a field for its name. */
class ClusterSection extends Section {
  isCluster = true;
  head = HEAD;

  constructor(cluster) {
    super(cluster, "cluster");
  }

  get summary() {
    return corrections.summary(this.id);
  }

  focus(block = "nearest") {
    reveal(this);
    this.element.scrollIntoView({ block });
    this.part(".name").focus();
    this.part(".name").select();
  }

  isStray(item) {
    return ![null, this.summary.name].includes(corrections.name[item]);
  }

  fillHeader() {
    super.fillHeader();
    const { name, votes, open, isSuggested } = this.summary;
    const strays = corrections.weigh(this.items.filter((item) => this.isStray(item)));
    const elsewhere = name === null ? 0 : nameCounts.get(name) - votes;
    this.title = `Cluster ${name ?? titleOf(this.id)}`;
    this.part(".prototype").replaceChildren(picture(this.glyphs[0]));
    this.part("b.suggested").textContent = isSuggested
      ? "suggested"
      : open
        ? `suggested for ${number(open)}`
        : "";
    this.part("b.mixed").textContent = strays ? `mixed: ${number(strays)} with another name` : "";
    this.part(".parts").textContent = elsewhere ? `split: ${number(elsewhere)} more elsewhere` : "";
    const input = this.part(".name");
    input.ariaLabel = `Name of cluster ${name ?? titleOf(this.id)}`;
    input.placeholder = titleOf(this.id);
    input.classList.toggle("suggested", isSuggested);
    input.value = input.dataset.saved = name ?? "";
  }
}
