renderNotes();
const picture = await loadPictures();
restore();
listen();
if (corrections.edits.length) {
  (shown.find(FILTERS.unnamed) ?? shown[0]).focus(); // where the work stopped
} else {
  shown[0]?.focus();
  $("main").scrollTo(0, 0);
}
$("#clusters").ariaBusy = null;
