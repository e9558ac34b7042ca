// The clusters and names as the user has corrected them. Items and clusters are numbers.

const Origin = { NONE: 0, SUGGESTION: 1, LABEL: 2, CLUSTER: 3, GLYPH: 4 }; // as in names.py
const Mark = { NONE: 0, DROPPED: 1, NOISE: 2, PIECE_OF_LEFT: 3, PIECE_OF_RIGHT: 4 };
const MARK_WORDS = ["", "dropped", "noise", "piece of left", "piece of right"];
const MARKED = -1; // in place of a cluster
const HIDDEN = -2;
const isGenerated = (name) => /^cluster-\d+(-new)*$/.test(name);

class Corrections {
  #result;
  #summaries = new Map();
  #done = []; // {edit, steps}: an edit is a method's name and its arguments; steps take it back
  #steps;
  undone = [];

  constructor(result) {
    this.#result = result;
    this.name = Array.from(result.text, (code) => result.texts[code] ?? null);
    this.origin = result.origin.slice();
    this.mark = result.mark.slice();
    this.cluster = result.cluster.map((cluster, item) => (result.mark[item] ? MARKED : cluster));
    this.editedAt = new Int32Array(result.key.length); // the number of the last edit of each item
    this.members = Map.groupBy(result.order, (item) => this.cluster[item]);
    this.parents = []; // of the clusters that edits made, numbered after the result's own
  }

  get edits() {
    return this.#done.map(({ edit }) => edit);
  }

  weigh(items) {
    return items.reduce((sum, item) => sum + this.#result.weight[item], 0);
  }

  isSettled(item) {
    return this.mark[item] > 0 || (this.origin[item] >= Origin.LABEL && this.name[item] !== null);
  }

  /** A cluster's size, its name or null, how many glyphs are `open` to that name, and if most are. */
  summary(cluster) {
    if (!this.#summaries.has(cluster)) this.#summaries.set(cluster, this.#summarise(cluster));
    return this.#summaries.get(cluster);
  }

  /** The first cluster that has this name for certain. */
  find(name) {
    for (let cluster = 0; cluster < this.#nextCluster; cluster++) {
      const summary = this.summary(cluster);
      if (summary.name === name && !summary.isSuggested) return cluster;
    }
  }

  /** Make an edit, such as `make("setAside", [3, 4], Mark.NOISE)`. Returns the items it changed. */
  make(...edit) {
    this.undone = [edit];
    return this.redo().items;
  }

  /** Undo and redo return the edit and its items. */
  redo() {
    const edit = this.undone.pop();
    const steps = (this.#steps = []);
    this[edit[0]](...edit.slice(1));
    this.#done.push({ edit, steps });
    return { edit, items: steps[0]?.items ?? [] };
  }

  undo() {
    const { edit, steps } = this.#done.pop();
    for (const { items, values, members, made } of steps.toReversed()) {
      for (const [column, old] of values) items.forEach((item, i) => (this[column][item] = old[i]));
      for (const [cluster, old] of members) this.#setMembers(cluster, old);
      this.parents.length = made;
    }
    this.undone.push(edit);
    return { edit, items: steps[0]?.items ?? [] };
  }

  replay(edits, undone = []) {
    while (this.#done.length) this.undo();
    for (const edit of edits) this.make(...edit);
    this.undone = undone;
  }

  // The edits. Call them through `make`.

  /** Only a glyph that a person has named otherwise keeps its name. A name in use merges. */
  nameCluster(cluster, name) {
    const old = this.summary(cluster).name;
    const twin = name === null ? undefined : this.find(name);
    const follows = (item) => this.origin[item] < Origin.CLUSTER || [old, null].includes(this.name[item]);
    this.#set(this.members.get(cluster).filter(follows), { name, origin: Origin.CLUSTER });
    if (twin === undefined || twin === cluster) return;
    this.#set(this.members.get(Math.max(cluster, twin)), { cluster: Math.min(cluster, twin) });
  }

  /** Glyphs that are shown with another name keep that. */
  confirm(cluster) {
    const { name } = this.summary(cluster);
    const follows = (item) => !this.isSettled(item) && [name, null].includes(this.name[item]);
    this.#set(this.members.get(cluster).filter(follows), { name, origin: Origin.CLUSTER });
  }

  renameEverywhere(old, name) {
    const items = [...this.name.keys()].filter((item) => this.name[item] === old);
    this.#set(items, { name });
    this.#set(
      items.filter((item) => this.origin[item] < Origin.CLUSTER),
      { origin: Origin.CLUSTER },
    );
  }

  nameGlyphs(glyphs, name) {
    const items = this.#withSets(glyphs);
    const home = this.cluster[items[0]];
    const stays =
      home >= 0 &&
      items.every((item) => this.cluster[item] === home) &&
      (this.members.get(home).length === items.length || this.summary(home).name === name);
    const twin = this.find(name);
    const cluster = stays && (twin === undefined || this.summary(home).name === name) ? home : twin;
    this.#set(items, { name, origin: Origin.GLYPH, mark: Mark.NONE, cluster: cluster ?? this.#nextCluster });
    if (cluster === undefined) this.parents.push(null);
  }

  move(glyphs, cluster) {
    const { name } = this.summary(cluster);
    this.#set(this.#withSets(glyphs), { name, origin: Origin.GLYPH, mark: Mark.NONE, cluster });
  }

  setAside(glyphs, mark) {
    this.#set(this.#withSets(glyphs), { name: null, origin: Origin.GLYPH, mark, cluster: MARKED });
  }

  /** These glyphs of a cluster become a new one, with the sets that resemble them. */
  split(cluster, glyphs) {
    const part = new Set(glyphs);
    const items = this.members.get(cluster).filter((item) => part.has(this.#result.standIn[item]));
    this.#set(items, { cluster: this.#nextCluster });
    this.parents.push(cluster);
  }

  /** Decisions from another result, each with its `items` here. */
  adopt(decisions) {
    for (const { items, name, origin, mark, isDownloaded } of decisions) {
      this.#set(items, { name, origin, mark, editedAt: isDownloaded ? -1 : 1 });
      if (mark) this.#set(items, { cluster: MARKED });
      for (const item of items.filter((each) => !mark && this.cluster[each] === MARKED)) {
        this.#set([item], { cluster: this.#result.cluster[item] });
      }
    }
  }

  get #nextCluster() {
    return this.#result.titles.length + this.parents.length;
  }

  /** Choosing all that a cluster shows chooses the rest too. A set returns with its stand-in. */
  #withSets(glyphs) {
    const isSet = (item) => item >= this.#result.shownCount;
    return [...Map.groupBy(glyphs, (glyph) => this.cluster[glyph])].flatMap(([cluster, chosen]) => {
      const sets = this.members.get(cluster).filter(isSet);
      if (cluster === MARKED)
        return [...chosen, ...sets.filter((set) => chosen.includes(this.#result.standIn[set]))];
      return chosen.length + sets.length === this.members.get(cluster).length ? [...chosen, ...sets] : chosen;
    });
  }

  /** Give these columns these values. Newcomers go after a cluster's own glyphs. */
  #set(items, changes) {
    if ("name" in changes) changes = { editedAt: this.#done.length + 1, ...changes };
    const { cluster: target } = changes;
    const leaving = new Set(
      target === undefined ? [] : items.filter((item) => this.cluster[item] !== target),
    );
    const clusters = new Set(items.map((item) => this.cluster[item]));
    if (leaving.size) clusters.add(target);
    const members = [...clusters].map((cluster) => [cluster, this.members.get(cluster) ?? []]);
    const values = Object.keys(changes).map((column) => [column, items.map((item) => this[column][item])]);
    this.#steps.push({ items, values, members, made: this.parents.length });

    for (const [column, value] of Object.entries(changes))
      for (const item of items) this[column][item] = value;
    for (const [cluster, old] of members) {
      if (!leaving.size) this.#setMembers(cluster, old);
      else
        this.#setMembers(
          cluster,
          cluster === target ? [...old, ...leaving] : old.filter((item) => !leaving.has(item)),
        );
    }
  }

  #setMembers(cluster, items) {
    this.members.set(cluster, items);
    this.#summaries.delete(cluster);
  }

  /** As `majorities` in names.py: names of single glyphs and suggestions need half the cluster. */
  #summarise(cluster) {
    const items = this.members.get(cluster) ?? [];
    const size = this.weigh(items);
    const spreads = (item) => this.origin[item] === Origin.LABEL || this.origin[item] === Origin.CLUSTER;
    let best = { size, name: null, votes: 0, open: 0, isSuggested: false };
    for (const [name, voters] of Map.groupBy(items, (item) => this.name[item])) {
      const votes = this.weigh(voters);
      if (name === null || votes <= best.votes || (2 * votes < size && !voters.some(spreads))) continue;
      const open = items.filter((item) => !this.isSettled(item) && [name, null].includes(this.name[item]));
      best = { size, name, votes, open: this.weigh(open), isSuggested: 2 * this.weigh(open) > size };
    }
    return best;
  }
}
