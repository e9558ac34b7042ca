// Typing a name, with characters that no keyboard has.

const RARE = ["ſ", "ꝛ", "ß", "æ", "œ", "⸗", "ﬁ", "ﬂ", "\u0364", "\u0303", "\u0304"];
const PALETTE_SIZE = 18;
let palette = [];

/** The name in a field: null if it is empty, and undefined if it cannot be one. U+A75B is ꝛ. */
function typedName(input) {
  const character = (code, digits) =>
    /^(10|0)?[0-9a-f]{4}$|^1[0-9a-f]{4}$/i.test(digits) ? String.fromCodePoint(parseInt(digits, 16)) : code;
  const name = input.value
    .replace(/U\+([0-9a-f]{4,6})/gi, character)
    .replace(/\p{Cc}/gu, "")
    .toWellFormed()
    .trim()
    .normalize();
  if (!isGenerated(name)) return name || null;
  say(`“${name}” is no name. To join that cluster, select the glyphs and click its Move here.`);
}

/** The characters of the names in use that are not ASCII, the latest last, and then some rare ones. */
function renderPalette() {
  const typed = corrections.edits.map((edit) => edit.at(-1)).filter((name) => typeof name === "string");
  const unusual = (names) => [
    ...new Set(names.flatMap((name) => name.match(/\P{M}?\p{M}+|[^\0-~]/gu) ?? [])),
  ];
  const own = unusual(typed).slice(-9);
  const next = [
    ...new Set([
      ...own,
      ...RARE.slice(0, 2),
      ...unusual([...nameCounts.keys()].filter(Boolean)).slice(0, 6),
      ...RARE,
    ]),
  ].slice(0, PALETTE_SIZE);
  if (next.join(" ") === palette.join(" ")) return;
  palette = next;
  $("#palette").replaceChildren(
    ...palette.map((text, place) =>
      create("button", {
        type: "button",
        tabIndex: -1,
        textContent: /^\p{M}/u.test(text) ? `◌${text}` : text,
        title: place < 9 ? `Alt+${place + 1}` : "",
        onmousedown: (event) => event.preventDefault(), // the field keeps the focus
        onclick: () => insert(text),
      }),
    ),
  );
}

/** Type into the name field that has the focus, or else into that of the chosen glyphs. */
function insert(text) {
  const input = document.activeElement.matches(".name") ? document.activeElement : $("#destination");
  input.focus();
  input.setRangeText(text, input.selectionStart, input.selectionEnd, "end");
}

function submitName(toCluster) {
  const name = typedName($("#destination"));
  const suggestions = new Set(chosen().map((glyph) => corrections.name[glyph]));
  const meant = name === null && suggestions.size === 1 ? [...suggestions][0] : name;
  if (meant) (toCluster ? nameTheirCluster : nameGlyphs)(meant);
  else $("#destination").focus();
}
