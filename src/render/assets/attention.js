/* Draws the attention page from the output of attention_json(), which is in the element #data. It follows viewer.js.
   A token's "mark" says that it is a special token, such as EOS or [CLS]. */
const panels = JSON.parse(find("#data").textContent).attention;
for (const {rows, columns} of panels) [rows, columns].forEach(numberRepeats);
let kind, panel, weights, row;

// The panel without its special tokens. The other weights stay as they are, so a row then sums to less than 1.
function withoutSpecialTokens(whole) {
  const isWord = token => !token.mark;
  if (!whole.rows.some(isWord) || !whole.columns.some(isWord)) return whole;
  const kept = (items, tokens) => items.filter((_, index) => isWord(tokens[index]));
  return {...whole, rows: whole.rows.filter(isWord), columns: whole.columns.filter(isWord), maps: whole.maps.map(map =>
    ({...map, weights: kept(map.weights, whole.rows).map(cells => kept(cells, whole.columns))}))};
}

function describeSums() {
  const hidden = panel === panels[kind] ? "" : " Without the special tokens, it may sum to less than 100%.";
  return (panel.partial ? "One softmax spans source and target, so it sums to 100% only over both maps." : "It sums to 100%.") + hidden;
}

// Inline spans leave the order of mixed right-to-left text, and the joining of its letters, to the browser.
function writeSentence(line, tokens) {
  line.replaceChildren();
  return tokens.map((token, index) => {
    const span = make("span", {}, token.label.endsWith(token.text) && token.text.trim() ? token.text : token.label);
    if (token.nth) span.dataset.nth = token.nth;
    if (token.mark) Object.assign(span, {className: "mark", dir: "ltr"});
    if (/\p{Script=Arabic}/u.test(token.text)) span.className = "joined";
    line.append(token.space || token.mark || tokens[index - 1]?.mark ? " " : "", span);
    return span;
  });
}

const distinct = key => [...new Set(panel.maps.map(map => String(map[key])))];
const isChosen = (map, key) => ["mean", String(map[key])].includes(find("#" + key).value);

function fillChoices(key) {
  const select = find("#" + key), before = select.value, values = distinct(key);
  if (values.length > 1) values.unshift("mean");
  select.replaceChildren(...values.map(value => new Option(value === "mean" ? "all (mean)" : value, value)));
  select.value = values.includes(before) ? before : values[0];
  select.onchange = showMap;
}

function showKind(index, pointedAt) {
  kind = index;
  panel = find("#hide").checked ? withoutSpecialTokens(panels[kind]) : panels[kind];
  find("#sums").textContent = describeSums();
  findAll("#kinds button").forEach((button, other) => press(button, other === index));
  find("#explanation").textContent = findAll("#kinds button")[index].dataset.explanation;
  fillChoices("layer");
  fillChoices("head");
  writeSentence(find("#columns"), panel.columns);
  writeSentence(find("#rows"), panel.rows).forEach((span, place) => {
    span.tabIndex = 0;
    span.setAttribute("role", "button");
    span.onpointerenter = span.onfocus = span.onclick = () => showRow(place);
  });
  layOutHeads();
  row = panel.rows.indexOf(pointedAt);
  if (row < 0) row = Math.max(0, panel.rows.findIndex(token => !token.mark));
  showMap();
}

function showMap() {
  const maps = panel.maps.filter(map => isChosen(map, "layer") && isChosen(map, "head"));
  weights = panel.rows.map((_, r) => panel.columns.map((_, c) =>
    maps.reduce((sum, map) => sum + map.weights[r][c], 0) / maps.length));
  findAll("#heads button").forEach((button, index) => press(button, maps.length === 1 && maps[0] === panel.maps[index]));
  drawMatrix();
  showRow(row);
}

function drawMatrix() {
  const most = Math.max(...weights.map(cells => Math.max(...cells)), Number.MIN_VALUE);
  find("#most").textContent = percent(most);
  const cell = (r, c) => shade(make("td", {
    title: `\u2068${panel.rows[r].name}\u2069 → \u2068${panel.columns[c].name}\u2069 ${percent(weights[r][c])}`,
  }), weights[r][c] / most);
  find("#matrix table").replaceChildren(
    make("thead", {}, make("tr", {}, make("th"), ...panel.columns.map(token =>
      make("th", {className: [...token.label].length > 1 ? "long" : ""}, label(token))))),
    make("tbody", {}, ...panel.rows.map((token, r) => make("tr", {onclick: () => showRow(r)},
      make("th", {}, label(token)), ...panel.columns.map((_, c) => cell(r, c))))));
}

function layOutHeads() {
  find("#heads").hidden = panel.maps.length === 1;
  const button = map => make("td", {}, make("button", {onclick() {
    find("#layer").value = map.layer;
    find("#head").value = map.head;
    showMap();
  }}));
  find("#heads table").replaceChildren(
    make("thead", {}, make("tr", {}, make("th"), ...distinct("head").map(head => make("th", {}, "head " + head)))),
    make("tbody", {}, ...distinct("layer").map(layer => make("tr", {}, make("th", {}, "layer " + layer),
      ...panel.maps.filter(map => String(map.layer) === layer).map(button)))));
}

const heaviestFirst = cells => [...cells.keys()].sort((a, b) => cells[b] - cells[a]);

function showRow(place) {
  row = place;
  const cells = weights[row], most = Math.max(...cells, Number.MIN_VALUE);
  findAll("#rows span").forEach((span, r) => press(span, r === row));
  findAll("#matrix tbody tr").forEach((line, r) => line.classList.toggle("chosen", r === row));
  findAll("#columns span").forEach((span, c) => {
    shade(span, cells[c] / most).title = percent(cells[c]);
  });
  find("#strongest").replaceChildren(...heaviestFirst(cells).slice(0, 5).flatMap(c =>
    [label(panel.columns[c]), make("span", {}, percent(cells[c])), make("i", {style: `width:${100 * cells[c]}%`})]));

  find("#asker").textContent = panel.rows[row].name;
  findAll("#heads button").forEach((button, index) => {
    const own = panel.maps[index].weights[row], order = heaviestFirst(own);
    const c = order.find(c => own[c] > 0 && !panel.columns[c].mark) ?? order[0];
    button.title = panel.columns[c].name;
    shade(button, own[c]).replaceChildren(label(panel.columns[c]), make("small", {}, percent(own[c])));
  });
}

findAll("#kinds button").forEach((button, index) => button.onclick = () => showKind(index));
find("#hide").onchange = () => showKind(kind, panel.rows[row]);
showKind(0);
