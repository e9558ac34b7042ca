// Compares shapes, to split a cluster or to gather look-alikes. A picture is {width, height, ink}.

const GRID = 16; // cells across
const CELLS_A_SPREAD = 3.6;
const BLUR = 0.8; // in cells
const SIZE_WEIGHT = 1;
const AXES = 8;
const AXIS_SAMPLE = 600; // glyphs
const DISTINCT = 0.72; // share of the variance between two sides; halving one bell curve gives 0.64
const MINORITY = 0.55;

function dot(one, other) {
  let sum = 0;
  for (let i = 0; i < one.length; i++) sum += one[i] * other[i];
  return sum;
}

function addTo(sum, vector, factor) {
  for (let i = 0; i < sum.length; i++) sum[i] += factor * vector[i];
  return sum;
}

const meanOf = (vectors) =>
  vectors.reduce((sum, each) => addTo(sum, each, 1 / vectors.length), new Float32Array(vectors[0].length));
const minus = (one, other) => addTo(one.slice(), other, -1);
const unit = (vector) =>
  addTo(new Float32Array(vector.length), vector, 1 / (Math.sqrt(dot(vector, vector)) || 1));
const distance = (one, other) => dot(one, one) + dot(other, other) - 2 * dot(one, other);

/** The ink, centred and blurred on a grid that it fills, followed by its size. */
function shapeVector({ width, height, ink }, reduction = 1) {
  const rows = Array.from({ length: height }, (_, y) => ink.subarray(y * width, (y + 1) * width));
  const [down, across] = [
    rows.map((row) => row.reduce((sum, value) => sum + value, 0)),
    rows.reduce((sum, row) => addTo(sum, row, 1), new Float32Array(width)),
  ].map((profile) => {
    const mass = profile.reduce((sum, value) => sum + value, 1e-9);
    const centre = profile.reduce((sum, value, i) => sum + value * i, 0) / mass;
    return {
      centre,
      spread: Math.sqrt(profile.reduce((sum, value, i) => sum + value * (i - centre) ** 2, 0) / mass + 0.25),
    };
  });
  const cell = Math.max(down.spread, across.spread) / CELLS_A_SPREAD;
  const weights = (length, { centre }) =>
    Array.from({ length: GRID }, (_, step) => {
      const middle = centre + cell * (step - (GRID - 1) / 2);
      return new Float32Array(length).map((_, i) =>
        Math.exp(-0.5 * ((i - middle) / Math.max(BLUR * cell, 0.5)) ** 2),
      );
    });
  const columns = weights(width, across);
  const grid = new Float32Array(GRID * GRID + 2);
  weights(height, down).forEach((shares, y) => {
    const row = rows.reduce(
      (sum, each, i) => (shares[i] > 1e-3 ? addTo(sum, each, shares[i]) : sum),
      new Float32Array(width),
    );
    columns.forEach((column, x) => (grid[y * GRID + x] = dot(row, column)));
  });
  const vector = unit(grid);
  vector.set(
    [down, across].map(({ spread }) => SIZE_WEIGHT * Math.log(spread * reduction)),
    GRID * GRID,
  );
  return vector;
}

/** Coordinates along the main axes, each with a variance of 1, so that a crossbar counts as much as boldness. */
function whitened(vectors) {
  const mean = meanOf(vectors);
  const centred = vectors.map((vector) => minus(vector, mean));
  const sample = centred.filter((_, i) => i % Math.ceil(centred.length / AXIS_SAMPLE) === 0);
  const axes = [];
  while (axes.length < Math.min(AXES, 1 + vectors.length / 8)) {
    let axis = mean.map((_, i) => Math.sin((i + 1) ** 2 * (axes.length + 1)));
    for (let round = 0; round < 12; round++) {
      const next = sample.reduce(
        (sum, row) => addTo(sum, row, dot(row, axis)),
        new Float32Array(mean.length),
      );
      axis = unit(axes.reduce((rest, earlier) => addTo(rest, earlier, -dot(rest, earlier)), next));
    }
    axes.push(axis);
  }
  const spreads = axes.map((axis) =>
    Math.sqrt(centred.reduce((sum, row) => sum + dot(row, axis) ** 2, 0) / centred.length),
  );
  return centred.map((row) =>
    Float32Array.from(axes, (axis, i) => (spreads[i] > 1e-5 ? dot(row, axis) / spreads[i] : 0)),
  );
}

/** The indices above the best cut along a direction, which is refined, and the variance between the two sides. */
function cutAlong(points, direction) {
  let best = { part: [], between: 0 };
  for (let round = 0; round < 8; round++) {
    const axis = unit(direction);
    const heights = points.map((point) => dot(point, axis));
    const order = [...points.keys()].sort((a, b) => heights[b] - heights[a]);
    let [sum, size, between] = [0, 0, 0];
    order.slice(0, -1).forEach((index, i) => {
      sum += heights[index];
      const here = sum ** 2 / ((i + 1) * (points.length - i - 1)); // the points' mean is zero
      if (here > between) [size, between] = [i + 1, here];
    });
    if (between <= best.between) break;
    best = { part: order.slice(0, size), between };
    direction = meanOf(best.part.map((index) => points[index]));
  }
  return best;
}

/** Cuts along these directions and along each axis, the clearest first, as their two `sides`. */
function bestCuts(points, directions = []) {
  const axes = Array.from(points[0], (_, axis) => points[0].map((_, i) => i === axis));
  return [...directions, ...axes]
    .map((direction) => {
      const { part, between } = cutAlong(points, direction);
      const inside = new Set(part);
      const rest = [...points.keys()].filter((index) => !inside.has(index));
      return { between, sides: [part, rest].sort((a, b) => a.length - b.length) };
    })
    .sort((a, b) => b.between - a.between);
}

/** The indices of the smaller part of the best division. Empty if all are the same. */
const divide = (vectors) => bestCuts(whitened(vectors))[0].sides[0];

/** The indices of a distinct minority that most of the `seeds` belong to. Empty if there is none. */
function minorityOf(vectors, seeds) {
  const points = whitened(vectors);
  const holdsSeeds = (side) =>
    side.length <= MINORITY * points.length &&
    2 * seeds.filter((seed) => side.includes(seed)).length > seeds.length;
  const cuts = bestCuts(points, [meanOf(seeds.map((index) => points[index]))]);
  return (
    cuts
      .filter(({ between }) => between > DISTINCT)
      .flatMap(({ sides }) => sides)
      .find(holdsSeeds) ?? []
  );
}
