// Which sections the page has, in which order, and the lines around them.

const ATTACHED = 400; // sections are put in the page this many at a time
let attached = ATTACHED;
let lineOrder = [];

// The order is that of the result as it was written, so that nothing moves during the work.
const workRank = (() => {
  const work = new Float64Array(result.titles.length);
  result.cluster.forEach((cluster, item) => (work[cluster] += result.doubt[item]));
  const ranks = new Int32Array(work.length);
  [...work.keys()].sort((a, b) => work[b] - work[a]).forEach((cluster, rank) => (ranks[cluster] = rank));
  return ranks;
})();

/** The clusters that have glyphs. A part of a split cluster follows the rest of it. */
function orderedClusters() {
  const ranks = [...($("#order").value === "alike" ? result.alikeRank : workRank)];
  for (const parent of corrections.parents) ranks.push(parent === null ? ranks.length : ranks[parent]);
  return [...ranks.keys()]
    .filter((cluster) => corrections.members.get(cluster)?.length)
    .sort((a, b) => ranks[a] - ranks[b]);
}

function section(Kind, id, items, details = {}) {
  if (!sections.has(id)) sections.set(id, new Kind(id));
  return Object.assign(sections.get(id), { items }, details);
}

function clusterSections() {
  const isSingle = (cluster) => corrections.summary(cluster).size === 1;
  const { true: singles = [], false: clusters = [] } = Object.groupBy(orderedClusters(), isSingle);
  return [
    ...clusters.map((cluster) => section(ClusterSection, cluster, corrections.members.get(cluster))),
    section(Section, "singles", singles.flatMap(glyphsOf), {
      title: "Single glyphs",
      note: ": choose one and type its name",
    }),
    section(Section, "marked", corrections.members.get(MARKED) ?? [], {
      title: "Set aside",
      note: ": name one to bring it back",
    }),
  ];
}

/** For each name in more than one cluster: its clusters, and then its glyphs from everywhere else. */
function splitSections() {
  const homes = Map.groupBy(
    clusterSections().filter((each) => each.isCluster),
    (each) => each.summary.name,
  );
  const named = Map.groupBy(result.order, (item) => corrections.name[item]);
  named.delete(null);
  return [...named].flatMap(([name, items]) => {
    if (items.every((item) => corrections.cluster[item] === corrections.cluster[items[0]])) return [];
    const own = homes.get(name) ?? [];
    const ids = new Set(own.map(({ id }) => id));
    const rest = items.filter((item) => !ids.has(corrections.cluster[item]));
    const details = {
      title: `“${name}” elsewhere`,
      note: ", single or in other clusters",
      className: "elsewhere",
    };
    return [...own, section(Section, `elsewhere ${name}`, rest, details)];
  });
}

function orderLines() {
  const doubt = (glyph) => (!isOpen(glyph) ? 0 : corrections.name[glyph] === null ? 1 : result.doubt[glyph]);
  const whole = [...lines].filter(([, glyphs]) => isWhole(glyphs));
  lineOrder = whole.map(([key, glyphs]) => ({
    key,
    glyphs,
    doubt: glyphs.reduce((sum, glyph) => sum + doubt(glyph), 0),
  }));
  lineOrder.sort((a, b) => b.doubt - a.doubt);
}

const VIEWS = {
  all: clusterSections,
  unnamed: () => clusterSections().filter(({ items }) => items.some(isOpen)),
  mixed: () => clusterSections().filter((each) => each.items.some((item) => each.isStray(item))),
  split: splitSections,
  singles: () => clusterSections().filter(({ id }) => id === "singles"),
  lines: () => lineOrder.map(({ key, glyphs }) => section(LineSection, `line ${key}`, glyphs)),
};

function render() {
  nameCounts = new Map();
  corrections.name.forEach((name, item) =>
    nameCounts.set(name, (nameCounts.get(name) ?? 0) + result.weight[item]),
  );
  const details = {
    title: "More like these",
    note: ", the most alike first: select the right ones, and name them",
  };
  shown = gathered.length ? [section(Section, "gathered", gathered, details)] : VIEWS[$("#show").value]();
  shown = shown.filter(({ items }) => items.some(isShown));
  document.body.dataset.view = gathered.length ? "gathered" : $("#show").value;
  attach();
  for (const each of filled) {
    if (each.element.isConnected) each.fill();
    else each.empty();
  }
  renderProgress();
  renderPalette();
  renderSelection();
}

function attach() {
  setChildren(
    $("#clusters"),
    shown
      .slice(0, attached)
      .flatMap(({ rule, element }) => [rule, element])
      .slice(1),
  );
}

/** Fill a section, wherever it is, and its neighbours, so that it stays put and Tab has somewhere to go. */
function reveal(wanted) {
  const place = shown.indexOf(wanted);
  if (place + ATTACHED / 4 > attached && attached < shown.length) {
    attached = place + ATTACHED;
    attach();
  }
  const neighbours = shown.slice(Math.max(place - 1, 0), place + 2);
  for (const each of filled) if (!each.isNearScreen && !neighbours.includes(each)) each.empty();
  for (const each of neighbours) if (!filled.has(each)) each.fill();
}

new IntersectionObserver(
  ([{ isIntersecting }]) => {
    if (!isIntersecting || attached >= shown.length) return;
    attached += ATTACHED;
    attach();
  },
  { root: $("main"), rootMargin: "800px" },
).observe($("#end"));

function renderProgress() {
  let [kept, named, suggested] = [0, 0, 0];
  result.weight.forEach((weight, item) => {
    if (corrections.mark[item]) return;
    kept += weight;
    if (!isOpen(item)) named += weight;
    else if (corrections.name[item] !== null) suggested += weight;
  });
  const share = Math.floor((1000 * named) / (kept || 1)) / 10;
  $("#progress").textContent =
    `${number(named)} of ${number(kept)} named (${share}%)${suggested ? `, ${number(suggested)} suggested` : ""}`;
  $("#undo").disabled = !corrections.edits.length;
  $("#redo").disabled = !corrections.undone.length;
}

function renderNotes() {
  const { summary, skipped, shownCount } = result;
  for (const line of summary) $("#summary").append(create("li", { textContent: line }));
  for (const line of skipped) $("#skipped ul").append(create("li", { textContent: line }));
  $("#skipped summary").textContent = `${count(skipped.length, "unreadable file")} skipped`;
  $("#skipped").hidden = !skipped.length;
  const total = corrections.weigh(result.order);
  const hidden = corrections.weigh(corrections.members.get(HIDDEN) ?? []);
  $("#sample").hidden = total === shownCount;
  $("#sample").textContent =
    `This page shows ${number(shownCount)} of ${count(total, "glyph")}: examples of the clusters, and ` +
    "the most doubtful lines. A cluster's name goes to all its glyphs, shown or not." +
    (hidden ? ` The smallest clusters, with ${count(hidden, "glyph")}, are not shown.` : "");
  document.body.classList.toggle("named", result.texts.length > 0);
  if (!lines.size) for (const element of document.querySelectorAll(".with-lines")) element.remove();
}
