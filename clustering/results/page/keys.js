// The keyboard. A handler returns false for a key that it leaves to the next, or to the browser.

function pageKey({ key, shiftKey, altKey, target }, control) {
  const typing = target.matches(".name, #destination") && target.value !== (target.dataset.saved ?? "");
  const letter = control && key.toLowerCase();
  if (letter === "s") download();
  else if (letter === "z" && !typing) (shiftKey ? redo : undo)();
  else if (letter === "y" && !typing) redo();
  else if (key === "Escape" && typing && target.matches(".name")) target.value = target.dataset.saved;
  else if (key === "Escape") stepOut();
  else if (key === "Enter" && control && chosen().length && !target.matches(".name")) submitName(true);
  else if (key === "F2") split(corrections.cluster[current] ?? (focused?.isCluster ? focused.id : MARKED));
  else if (key === "F4" && !altKey) gather();
  else if (altKey && /^[1-9]$/.test(key)) insert(palette[key - 1]);
  else return false;
}

function nameKey({ key, shiftKey, target }, control) {
  const section = sectionAround(target);
  const isTyped = target.value !== target.dataset.saved;
  // A new name may merge this section away, and with it the place that Tab would lead to.
  if (key === "ArrowDown" || (key === "Tab" && !shiftKey)) {
    const [first] = section.glyphs;
    rename(target);
    return focusGlyph(first);
  }
  if (key !== "Enter" && key !== "ArrowUp" && !(key === "Tab" && isTyped)) return false;
  const place = shown.indexOf(section);
  const goesBack = shiftKey || key === "ArrowUp";
  const onward = goesBack ? shown.slice(0, place).reverse() : shown.slice(place + 1);
  if (isTyped) rename(target, control);
  else if (!goesBack) confirm(section);
  const remaining = new Set(shown);
  ([...onward, section].find((each) => remaining.has(each)) ?? shown.at(-1))?.focus();
}

function arrowKey({ key, shiftKey, altKey, target }, control) {
  const section = sectionAround(target);
  const tiles = [...section.element.querySelectorAll("[role=option]")];
  const place = tiles.indexOf(target);
  const columns = section.isLine
    ? tiles.length
    : getComputedStyle(target.parentNode).gridTemplateColumns.split(" ").length;
  const step = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -columns,
    ArrowDown: columns,
    Home: -Infinity,
    End: Infinity,
  }[key];
  if (!step || altKey || (control && Math.abs(step) === 1)) return false;
  const neighbour = (offset) => shown[shown.indexOf(section) + offset];
  if (key === "ArrowUp" && place < columns && !shiftKey)
    (section.isCluster ? section : neighbour(-1))?.focus();
  else if (key === "ArrowDown" && section.isLine && !shiftKey) neighbour(1)?.focus();
  else {
    const tile = tiles[Math.max(0, Math.min(place + step, tiles.length - 1))];
    if (!shiftKey) anchor = null;
    else if (tile.glyph !== undefined) selectRange(section, target.glyph, tile.glyph);
    tile.focus();
  }
  renderSelection();
}

function glyphKey({ key, shiftKey, repeat, target }, control) {
  const section = sectionAround(target);
  const erases = shiftKey ? Mark.NOISE : Mark.DROPPED;
  const mark = {
    Delete: erases,
    Backspace: erases,
    ArrowLeft: control && Mark.PIECE_OF_LEFT,
    ArrowRight: control && Mark.PIECE_OF_RIGHT,
  }[key];
  if (target.matches(".more")) {
    if (key !== "Enter" && key !== " ") return false;
    unfold(section);
  } else if (mark) {
    if (!repeat) setAside(mark, chosenInSight());
  } else if (key === " ") toggle(target.glyph);
  else if (key === "a" && control) select(section.glyphs);
  else if (key === "Enter" && chosen().every(isOpen)) submitName(false);
  else if (key === "Enter") $("#destination").focus();
  else {
    // The character follows the focus into the name field.
    const types = [...key].length === 1 || ["Dead", "Process", "Compose", "Unidentified"].includes(key);
    if (types && !control) $("#destination").focus();
    return false;
  }
  renderSelection();
}

addEventListener("keydown", (event) => {
  if (event.isComposing || (event.keyCode === 229 && event.target.matches("input"))) return; // the key is the input method's
  const control = (event.ctrlKey || event.metaKey) && !event.altKey; // Ctrl+Alt is AltGr
  const handlers = [pageKey];
  if (event.target.matches(".name")) handlers.push(nameKey);
  if (event.target.matches("[role=option]")) handlers.push(arrowKey, glyphKey);
  if (handlers.some((handle) => handle(event, control) !== false)) event.preventDefault();
});

addEventListener("paste", (event) => {
  if (document.activeElement.glyph === undefined) return;
  event.preventDefault();
  insert(event.clipboardData.getData("text").trim());
});
