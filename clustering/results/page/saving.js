// Keeps the edits in the browser, under the page's path. docs/formats.md describes the record.

// A key is stored as three characters, which are neither escaped in JSON nor surrogates.
const spell = (key) =>
  String.fromCharCode(...[1, 2 ** 15, 2 ** 30].map((unit) => 256 + (Math.floor(key / unit) % 2 ** 15)));
const spelledKeys = (text) => text.match(/[^]{3}/g) ?? [];

class Saving {
  static PREFIX = "glyphtune-edits-2-";
  key = Saving.PREFIX + location.pathname;
  downloadedAt = 0; // how many edits the last download holds
  #leftOver = []; // decisions about glyphs that this result does not have
  #result;
  #corrections;
  #keys;

  constructor(result, corrections) {
    this.#result = result;
    this.#corrections = corrections;
  }

  save() {
    const { edits, undone } = this.#corrections;
    const { identity, former } = this.#result;
    this.downloadedAt = Math.min(this.downloadedAt, edits.length);
    const record = { identity, former: former?.identity, edits, undone, downloadedAt: this.downloadedAt };
    localStorage.setItem(
      this.key,
      JSON.stringify({ ...record, decisions: this.#decisions(), leftOver: this.#leftOver }),
    );
  }

  /** Returns how many glyphs have a decision from an earlier result, and how many it left over. */
  restore() {
    const record = this.#read(this.key) ?? this.#moved();
    if (record?.identity === this.#result.identity) {
      this.#corrections.replay(record.edits, record.undone);
      this.downloadedAt = record.downloadedAt;
      this.#leftOver = record.leftOver;
      return {};
    }
    const earlier = [
      ...this.#formerDecisions(record),
      ...(record?.leftOver ?? []),
      ...(record?.decisions ?? []),
    ];
    const adopted = this.#place(earlier);
    this.#corrections.replay(adopted.length ? [["adopt", adopted]] : []);
    this.downloadedAt = 0;
    const known = new Set(adopted.length || earlier.length ? this.#spelled : []);
    return {
      carried: this.#corrections.weigh(adopted.flatMap(({ items }) => items)),
      missing: (record?.decisions ?? [])
        .flatMap(({ keys }) => spelledKeys(keys))
        .filter((key) => !known.has(key)).length,
    };
  }

  get #spelled() {
    return (this.#keys ??= Array.from(this.#result.key, spell));
  }

  #read(key) {
    return JSON.parse(localStorage.getItem(key));
  }

  /** The record of this result from before its folder was moved. */
  #moved() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(Saving.PREFIX));
    return keys.map((key) => this.#read(key)).find(({ identity }) => identity === this.#result.identity);
  }

  #decisions() {
    const { name, origin, mark, editedAt } = this.#corrections;
    const describe = (item) => ({
      name: name[item],
      origin: origin[item],
      mark: mark[item],
      isDownloaded: editedAt[item] <= this.downloadedAt,
    });
    const edited = [...editedAt.keys()].filter((item) => editedAt[item]);
    const kind = (item) =>
      `${origin[item]}${mark[item]}${editedAt[item] <= this.downloadedAt}${name[item] ?? ""}`;
    return [...Map.groupBy(edited, kind).values()].map((items) => ({
      ...describe(items[0]),
      keys: items.map((item) => this.#spelled[item]).join(""),
    }));
  }

  /** The last decision about each glyph, with `items` in place of `keys`. The rest is left over. */
  #place(decisions) {
    const latest = new Map(
      decisions.flatMap((decision) => spelledKeys(decision.keys).map((key) => [key, decision])),
    );
    // What was downloaded may have been edited since, and have come back through --labels.
    const applies = (item, decision) =>
      decision && !(decision.isDownloaded && this.#result.origin[item] >= Origin.CLUSTER);
    const items = latest.size
      ? [...this.#spelled.keys()].filter((item) => applies(item, latest.get(this.#spelled[item])))
      : [];
    const adopted = Map.groupBy(items, (item) => latest.get(this.#spelled[item]));
    for (const item of items) latest.delete(this.#spelled[item]);
    this.#leftOver = [...Map.groupBy(latest.keys(), (key) => latest.get(key))].map(([decision, keys]) => ({
      ...decision,
      keys: keys.join(""),
    }));
    return [...adopted].map(([{ keys, ...decision }, items]) => ({ ...decision, items }));
  }

  /** Format 1 stored lists of steps [table, glyphs, value], under the identity of one page. */
  #formerDecisions(record) {
    const { former } = this.#result;
    if (!former || record?.former === former.identity) return [];
    return (this.#read(`glyphtune-edits-1-${former.identity}`) ?? []).map((edit) => {
      const [, glyphs, label] = edit.find(([table]) => table === "label") ?? edit[0];
      const isDrop = label === MARKED;
      return {
        name: isDrop || isGenerated(label) ? null : label.normalize(),
        origin: edit[0][0] === "label" ? Origin.CLUSTER : Origin.GLYPH,
        mark: isDrop ? Mark.DROPPED : Mark.NONE,
        isDownloaded: true,
        keys: glyphs.map((glyph) => this.#spelled[former.items[glyph]] ?? "").join(""),
      };
    });
  }
}
