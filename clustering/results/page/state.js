// What the other scripts share. They are joined into one module, in the order of SCRIPTS.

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
