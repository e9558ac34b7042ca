// The clusters as the user has corrected them. Glyphs and clusters are numbers.

const DROPPED = -1;
const isGenerated = (name) => /^cluster-\d+(-new)*$/.test(name);
const placeOf = ([[table, glyphs]]) => ({ glyph: glyphs[0], isRenaming: table === "label" });

class Corrections {
  #result;
  #done = []; // {edit, inverse}; both are lists of steps, and a step is [table, keys, value]
  #undone = [];

  constructor(result) {
    this.#result = result;
    this.name = [...result.names]; // by cluster
    this.cluster = Array(result.files.length); // by glyph
    this.label = Array(result.files.length); // by glyph: what the download says
    result.members.forEach((glyphs, cluster) => {
      for (const glyph of glyphs) {
        this.cluster[glyph] = cluster;
        this.label[glyph] = result.labels?.[glyph] ?? this.name[cluster];
      }
    });
    this.#regroup();
  }

  get edits() {
    return this.#done.map(({ edit }) => edit);
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Start again from the result as it was written, and make these edits. */
  replay(edits) {
    while (this.#done.length) this.#apply(this.#done.pop().inverse);
    this.#done = edits.map((edit) => ({ edit, inverse: this.#apply(edit) }));
    this.#undone = [];
    this.#regroup();
  }

  /** The first cluster of this name that has glyphs, or -1. */
  find(name) {
    return this.name.findIndex((other, cluster) => other === name && this.members[cluster].length);
  }

  /** Glyphs with a label of their own keep it. With `everywhere`, the old name goes out of use. */
  rename(cluster, name, everywhere) {
    const old = this.name[cluster];
    const scope = everywhere ? [...this.label.keys()] : this.members[cluster];
    const renamed = everywhere ? [...this.name.keys()].filter((c) => this.name[c] === old) : [cluster];
    const edit = [
      ["label", scope.filter((glyph) => this.label[glyph] === old), name],
      ["name", renamed, name],
    ];
    const twin = this.find(name);
    if (twin >= 0) {
      edit.push(["cluster", this.members[Math.max(cluster, twin)], Math.min(cluster, twin)]);
    }
    this.#commit(edit);
  }

  move(glyphs, cluster) {
    this.#commit([["cluster", glyphs, cluster], ["label", glyphs, this.name[cluster]]]);
  }

  moveToName(glyphs, name) {
    const twin = this.find(name);
    if (twin >= 0) return this.move(glyphs, twin);
    // Glyphs that make up a whole cluster stay where they are on the page.
    const home = this.cluster[glyphs[0]];
    const whole = this.members[home]?.length === glyphs.length
      && glyphs.every((glyph) => this.cluster[glyph] === home);
    const cluster = whole ? home : this.name.length;
    this.#commit([["cluster", glyphs, cluster], ["label", glyphs, name], ["name", [cluster], name]]);
  }

  drop(glyphs) {
    this.#commit([["cluster", glyphs, DROPPED]]);
  }

  /** Undo and redo return where the change was, if there was anything to do. */
  undo() {
    if (!this.#done.length) return;
    const { edit, inverse } = this.#done.pop();
    this.#apply(inverse);
    this.#undone.push(edit);
    this.#regroup();
    return placeOf(edit);
  }

  redo() {
    if (!this.canRedo) return;
    const edit = this.#undone.pop();
    this.#done.push({ edit, inverse: this.#apply(edit) });
    this.#regroup();
    return placeOf(edit);
  }

  csv() {
    const cell = (text) => {
      const inert = /^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text; // not a spreadsheet formula
      return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
    };
    const rows = this.#result.files.flatMap((file, glyph) =>
      this.cluster[glyph] === DROPPED ? [] : `${cell(file)},${cell(this.label[glyph])}\r\n`);
    return `\ufeffFilename,Cluster\r\n${rows.join("")}`;
  }

  #commit(edit) {
    this.#undone = [edit];
    this.redo();
  }

  /** Returns the edit that takes this one back. */
  #apply(edit) {
    const inverse = [];
    for (const [table, keys, value] of edit) {
      for (const key of keys) {
        inverse.push([table, [key], this[table][key]]);
        this[table][key] = value;
      }
    }
    return inverse.reverse();
  }

  /** Newcomers go after a cluster's own glyphs, which keep their order. */
  #regroup() {
    const original = this.#result.members;
    this.members = Array.from(this.name, (_, cluster) =>
      original[cluster]?.filter((glyph) => this.cluster[glyph] === cluster) ?? []);
    this.dropped = [];
    this.labelCounts = new Map();
    original.forEach((glyphs, origin) => {
      for (const glyph of glyphs) {
        const cluster = this.cluster[glyph];
        const label = this.label[glyph];
        if (cluster !== origin) (this.members[cluster] ?? this.dropped).push(glyph);
        if (cluster !== DROPPED) this.labelCounts.set(label, (this.labelCounts.get(label) ?? 0) + 1);
      }
    });
  }
}

