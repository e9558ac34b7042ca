// Connects the pointer and the toolbar, and draws the page.

$("#clusters").addEventListener("focusin", ({ target }) => {
  if (target.matches("button")) return;
  if (target.matches(".name")) target.select();
  focused = sectionAround(target);
  current = target.glyph ?? null;
  reveal(focused);
  renderSelection();
});
$("#clusters").addEventListener("focusout", ({ target }) => {
  if (target.matches(".name") && document.hasFocus()) rename(target); // not on a visit to another window
});
$("#clusters").addEventListener("click", ({ target }) => {
  const section = sectionAround(target);
  if (target.matches(".more")) unfold(section);
  else if (target.matches(".move-here")) moveTo(section);
  else if (target.matches(".divide")) split(section.id);
  else if (target.matches(".parts")) {
    const { name } = section.summary;
    changeView("split");
    shown.find((each) => each.summary?.name === name).focus("start");
  }
});
// Not on click: the bottom bar grows with the first choice, and may come under the pointer.
$("#clusters").addEventListener("mousedown", ({ target, button, shiftKey }) => {
  const glyph = target.closest("[role=option]")?.glyph;
  if (glyph === undefined || button !== 0) return;
  if (shiftKey) selectRange(sectionAround(target), undefined, glyph);
  else if (sectionAround(target).isLine)
    selected.clear(); // as in a text, a click moves the cursor
  else toggle(glyph);
  renderSelection();
});
// The second half of a double click would hit whatever the first one left under the pointer.
for (const type of ["mousedown", "click"]) {
  addEventListener(
    type,
    (event) => {
      if (event.detail < 2 || event.target.closest("input, #toolbar, #palette, #introduction, #help")) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}

$("#move").onsubmit = (event) => {
  event.preventDefault();
  submitName(false);
};
$("#whole").onclick = () => submitName(true);
$("#gather").onclick = gather;
for (const button of document.querySelectorAll("[data-mark]"))
  button.onclick = () => setAside(Mark[button.dataset.mark]);
$("#deselect").onclick = () => {
  const glyph = gathered[0];
  clearSelection();
  gathered = [];
  render();
  if (glyph !== undefined) focusGlyph(glyph);
};
$("#show").onchange = $("#order").onchange = () => changeView($("#show").value);
$("#zoom").oninput = ({ target }) => {
  document.body.style.setProperty("--zoom", target.value);
  renderSelection();
};
$("#undo").onclick = undo;
$("#redo").onclick = redo;
$("#download").onclick = download;
// The same page in another tab: follow it, or the next edit here would overwrite its edits.
addEventListener("storage", ({ key }) => key === saving.key && restore());
addEventListener("beforeunload", (event) => {
  if (!$("#unsaved").hidden && corrections.edits.length) event.preventDefault();
});

renderNotes();
restore();
$("#help").open = innerWidth > 640 && !corrections.edits.length;
if (corrections.edits.length) {
  const hasWork = ({ items, summary }) =>
    summary ? summary.name === null || summary.isSuggested : items.some(isOpen);
  (shown.find(hasWork) ?? shown[0])?.focus("start"); // where the work stopped
} else {
  shown[0]?.focus();
  $("main").scrollTo(0, 0);
}
$("#clusters").ariaBusy = null;
