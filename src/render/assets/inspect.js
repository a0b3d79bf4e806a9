/* Starts inspect's page, after the scripts of its views. It offers the views that the model has. */
const anySideHas = part => sides.some(side => sentences[0][side][part].length > 0);
const views = [
  {id: "vectors", title: "Vectors", fill: vectorsView, offered: true},
  {id: "gates", title: "Gates", fill: gatesView, offered: anySideHas("gates")},
  {id: "attention", title: "Attention", fill: attentionView, offered: anySideHas("attention")},
  {id: "context", title: "In context", fill: contextView, offered: true},
  {id: "search", title: "Search", fill: searchView, offered: sides.includes("target")},
].filter(view => view.offered);

function draw() {
  find("#views").replaceChildren(...views.map(view =>
    press(make("button", {id: "view-" + view.id, onclick: () => choose({view})}, view.title), view === chosen.view)));
  find("#view").replaceChildren(...chosen.view.fill());
}

// The arrow keys go back and on, as a presenter's remote control expects.
document.onkeydown = event => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest("select, dialog")) return;
  document.getElementById({ArrowLeft: "back", ArrowRight: "next"}[event.key])?.click();
};
document.body.classList.toggle("pair", sentences.length > 1);
choose({view: views[0]});
