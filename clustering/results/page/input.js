// Keys and the pointer. A key handler returns false for a key that it leaves to the browser.

function pageKey({ key, shiftKey, target }, control) {
  const typing = target.matches("input") && target.value !== (target.dataset.saved ?? "");
  const letter = control && key.toLowerCase();
  if (letter === "s") download();
  else if (letter === "z" && !typing) (shiftKey ? redo : undo)();
  else if (letter === "y" && !typing) redo();
  else if (key === "Escape" && typing && target.matches(".name")) target.value = target.dataset.saved;
  else if (key === "Escape") stepOut();
  else return false;
}

function nameKey({ key, shiftKey, target }, control) {
  const section = sectionAround(target);
  if (key === "ArrowDown") {
    const first = section.glyphs[0];
    rename(target);
    return focusGlyph(first);
  }
  if (key !== "Enter" && key !== "ArrowUp") return false;
  const place = shown.indexOf(section);
  const onward = shiftKey || key === "ArrowUp" ? shown.slice(0, place).reverse() : shown.slice(place + 1);
  rename(target, control);
  ([...onward, section].find(({ element }) => element.isConnected) ?? shown.at(-1))?.focus();
}

function glyphKey({ key, shiftKey, altKey, target }, control) {
  const section = sectionAround(target);
  const tiles = [...target.parentNode.children];
  const place = tiles.indexOf(target);
  const columns = getComputedStyle(target.parentNode).gridTemplateColumns.split(" ").length;
  const step = {
    ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -Infinity, End: Infinity,
  }[key];
  if (key === "ArrowUp" && place < columns && !shiftKey) {
    (section.isCluster ? section : shown[shown.indexOf(section) - 1])?.focus();
  } else if (step && !altKey) {
    const tile = tiles[Math.max(0, Math.min(place + step, tiles.length - 1))];
    if (!shiftKey) anchor = null;
    else if (tile.matches(".glyph")) selectRange(section, target.glyph, tile.glyph);
    tile.focus();
  } else if (target.matches(".more")) {
    if (key !== "Enter" && key !== " ") return false;
    unfold(section);
  } else if (key === " ") toggle(target.glyph);
  else if (key === "Delete" || key === "Backspace") drop();
  else if (key === "a" && control) for (const glyph of section.glyphs) selected.add(glyph);
  else if (key === "Enter") $("#destination").focus();
  else {
    // The character follows the focus into the name field.
    if (!control && ([...key].length === 1 || key === "Dead")) $("#destination").focus();
    return false;
  }
  renderSelection();
}

function listen() {
  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey; // Ctrl+Alt is AltGr
    const handlers = [pageKey];
    if (event.target.matches(".name")) handlers.push(nameKey);
    if (event.target.matches("[role=option]")) handlers.push(glyphKey);
    if (handlers.some((handle) => handle(event, control) !== false)) event.preventDefault();
  });
  $("#clusters").addEventListener("focusin", ({ target }) => {
    if (target.matches(".move-here")) return;
    if (target.matches(".name")) target.select();
    current = target.glyph ?? null;
    renderSelection();
    // Tab needs somewhere to go, also from a section taller than the screen.
    const place = shown.indexOf(sectionAround(target));
    for (const neighbour of [shown[place - 1], shown[place + 1]]) {
      if (neighbour && !filled.has(neighbour)) neighbour.fill();
    }
  });
  $("#clusters").addEventListener("change", ({ target }) => rename(target));
  $("#clusters").addEventListener("click", ({ target }) => {
    const section = sectionAround(target);
    if (target.matches(".more")) unfold(section);
    else if (target.matches(".move-here")) {
      editChosen((glyphs) => corrections.move(glyphs, section.id), `moved to “${section.name}”`);
    }
  });
  // Not on click: the bottom bar grows with the first choice, and may come under the pointer.
  $("#clusters").addEventListener("mousedown", ({ target, button, shiftKey }) => {
    const glyph = target.closest(".glyph")?.glyph;
    if (glyph === undefined || button !== 0) return;
    if (shiftKey) selectRange(sectionAround(target), undefined, glyph);
    else toggle(glyph);
    renderSelection();
  });
  $("#move").onsubmit = (event) => {
    event.preventDefault();
    const name = $("#destination").value.trim();
    if (!name) return $("#destination").focus();
    const outcome = corrections.find(name) < 0 ? `named “${name}”` : `moved to “${name}”`;
    editChosen((glyphs) => corrections.moveToName(glyphs, name), outcome);
  };
  $("#show").onchange = () => {
    clearSelection();
    render();
    $("main").scrollTo(0, 0);
  };
  $("#drop").onclick = drop;
  $("#deselect").onclick = () => {
    clearSelection();
    renderSelection();
  };
  $("#undo").onclick = undo;
  $("#redo").onclick = redo;
  $("#download").onclick = download;
  // The same result in another tab: follow it, or the next edit here would overwrite its edits.
  addEventListener("storage", ({ key }) => key === storageKey && restore());
  addEventListener("beforeunload", (event) => {
    if (!$("#unsaved").hidden && corrections.edits.length) event.preventDefault();
  });
}
