/* The data of inspect's page, from packed_inspection_json(), and the parts that its views are made of. */
function unpack(_, value) {
  if (value?.float32 === undefined) return value;
  const text = atob(value.float32), bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; ++index) bytes[index] = text.charCodeAt(index);
  const all = new Float32Array(bytes.buffer);
  let end = 0;
  return value.lengths.map(length => all.subarray(end, end += length));
}
const {sentences, repeated} = JSON.parse(find("#data").textContent, unpack);
const sides = ["source", "target"].filter(side => sentences[0][side]);
for (const sentence of sentences) {
  for (const side of sides) numberRepeats(sentence[side].tokens);
  sentence.target?.tokens.forEach((token, step) => token.writes = sentence.translation.steps[step]);
}

// What the reader has chosen. A change draws the view again, and the focus stays on the control with that id.
const chosen = {};
function choose(changes) {
  Object.assign(chosen, changes);
  const focused = document.activeElement.id, scrolled = findAll(".scroll").map(box => box.scrollLeft);
  draw();
  findAll(".scroll").forEach((box, index) => box.scrollLeft = scrolled[index] ?? 0);
  followSearch();
  document.getElementById(focused)?.focus({preventScroll: true});
}

const fixed = (value, decimals = 2) => value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "").replace("-", "−");
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const norm = vector => Math.sqrt(dot(vector, vector));
const mean = vector => vector.reduce((sum, value) => sum + value, 0) / vector.length;

const hint = (...children) => make("p", {className: "hint"}, ...children);
const heading = text => make("h2", {}, text);
const formula = (...lines) => make("p", {className: "formula"}, ...lines.map(line => make("span", {}, line)));
const controls = (...children) => make("div", {className: "controls"}, ...children);
const bar = (share, text) => shade(make("span", {className: "bar"}, text), Math.max(0, share));

// A card for each sentence, side by side if there is room.
const beside = fill => make("div", {className: "beside"},
  ...sentences.map((sentence, index) => make("section", {className: "card"}, ...fill(sentence, index))));

// `columns` are {title, cell(row), className}. The first one names the rows.
function table(className, columns, rows) {
  const cells = (fill, tag) => columns.map((column, index) =>
    make(index === 0 ? "th" : tag, {className: column.className ?? ""}, ...[fill(column)].flat()));
  return make("div", {className: "scroll"}, make("table", {className},
    make("thead", {}, make("tr", {}, ...cells(column => column.title, "th"))),
    make("tbody", {}, ...rows.map(row => make("tr", {}, ...cells(column => column.cell(row), "td"))))));
}

// A menu for chosen[key]. If that is none of the [value, text] options, it becomes the first.
function menu(title, key, options) {
  if (!options.some(([value]) => value === chosen[key])) chosen[key] = options[0][0];
  const select = make("select", {id: key, onchange: () => choose({[key]: options[select.selectedIndex][0]})},
    ...options.map(([value, text]) => new Option(text, value, false, value === chosen[key])));
  return make("label", {}, title + " ", select);
}

// Back and Next, for chosen[key] from 0 to `last`.
const stepper = (key, last) => [["back", "← Back", -1], ["next", "Next →", 1]].map(([id, text, by]) =>
  make("button", {id, disabled: chosen[key] + by < 0 || chosen[key] + by > last,
    onclick: () => choose({[key]: chosen[key] + by})}, text));

const chosenToken = (index, side) =>
  chosen[`${side}-${index}`] ?? Math.max(0, sentences[index][side].tokens.findIndex(token => !token.special));

// The tokens as buttons. Where both sentences have the same token in the same place, it is chosen in both.
function tokenButtons(index, side) {
  const pick = (token, position) => choose(Object.fromEntries(sentences.flatMap((sentence, other) =>
    sentence[side].tokens[position]?.id === token.id ? [[`${side}-${other}`, position]] : [])));
  return make("p", {className: "tokens", dir: "auto"}, ...sentences[index][side].tokens.map((token, position) =>
    press(make("button", {id: `token-${index}-${position}`, onclick: () => pick(token, position)}, label(token),
      token.writes ? make("small", {}, "→ ", label(token.writes)) : ""), position === chosenToken(index, side))));
}

// The value that gets the full colour. A few huge values would otherwise leave all the others pale.
function colourLimit(vectors) {
  const largest = Math.max(...vectors.map(vector => vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0)));
  return Math.min(largest, 3 * Math.sqrt(mean(vectors.map(vector => dot(vector, vector) / vector.length)))) || 1;
}

// A vector as a band of colours, orange for positive and blue for negative. A click lists its numbers.
function strip(vector, name, limit = colourLimit([vector])) {
  const canvas = make("canvas", {width: vector.length, height: 1}), image = new ImageData(vector.length, 1);
  vector.forEach((value, index) => image.data.set(
    [...(value < 0 ? [40, 120, 220] : [235, 120, 0]), 255 * Math.min(1, Math.abs(value) / limit)], 4 * index));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return make("button", {className: "strip", title: name, ariaLabel: name, onclick() {
    find("#numbers h2").replaceChildren(make("bdi", {}, name), `: ${vector.length} numbers`);
    find("#numbers ol").replaceChildren(...Array.from(vector, value => make("li", {}, fixed(value, 4))));
    find("#numbers").showModal();
  }}, canvas);
}
const stripsHint = () => hint("Each band is a vector: orange is positive, and blue negative. Choose one to see its numbers.");
const firstNumbers = vector => make("span", {className: "first"},
  Array.from(vector.slice(0, 4), value => fixed(value)).join("  ") + (vector.length > 4 ? " …" : ""));
const namedVector = (name, vector) =>
  make("div", {className: "vector"}, make("b", {}, make("bdi", {}, name)), firstNumbers(vector), strip(vector, name));
