/* The page of tolk serve. It asks each model by itself, so that a slow one holds up no other's card. */
const DOUBTFUL = 0.3;
const ROW = 24;  // the height of a word in serve.css
const MOST_ALIGNED = 200;
let models = [];
let pending = null;

async function ask(path, options) {
  const response = await fetch(path, options);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// The words are the model's own, so one that stands for a placeholder is not in the text.
function markedTranslation(text, words) {
  const parts = [];
  let shown = 0, searched = 0;
  for (const word of words) {
    const start = text.indexOf(word.text, searched);
    if (start < 0) continue;
    searched = start + word.text.length;
    if (word.probability >= DOUBTFUL) continue;
    parts.push(text.slice(shown, start), make("mark", { title: percent(word.probability) }, word.text));
    shown = searched;
  }
  return make("p", { className: "translation", dir: "auto" }, ...parts, text.slice(shown));
}

function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function alignment({ sourceWords, words }) {
  const rows = Math.max(sourceWords.length, words.length);
  if (rows === 0) return [];
  if (rows > MOST_ALIGNED) return [make("p", { className: "hint" }, "This text is too long to draw its alignment.")];
  const lines = svgElement("svg", { viewBox: `0 0 1 ${rows}`, height: ROW * rows, preserveAspectRatio: "none" });
  words.forEach(({ source }, row) => {
    if (source !== undefined) lines.append(svgElement("line", { x1: 0, y1: source + 0.5, x2: 1, y2: row + 0.5 }));
  });
  const written = word => make("li", {},
    make("bdi", { title: word.text }, word.probability < DOUBTFUL ? make("mark", {}, word.text) : word.text),
    make("small", {}, percent(word.probability)));
  const drawing = make("div", { className: "alignment" },
    make("ol", { className: "source" }, ...sourceWords.map(word => make("li", {}, make("bdi", { title: word }, word)))),
    lines,
    make("ol", { className: "target" }, ...words.map(written)));
  if (sourceWords.length > 0) return [drawing];
  return [drawing, make("p", { className: "hint" }, "This model has no attention, and so no alignment.")];
}

function fill(model, time, ...content) {
  const header = make("header", {}, make("h2", {}, make("bdi", {}, model.name)), make("span", { className: "time" }, time));
  model.card.replaceChildren(header, ...content);
  model.card.setAttribute("aria-busy", false);
}

async function translateWith(model, fields, signal) {
  model.card.setAttribute("aria-busy", true);
  try {
    const body = JSON.stringify({ ...fields, model: model.name, details: true });
    const { translatedText, details, flags } =
      await ask("translate", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
    const flagged = flag => make("li", {}, make("b", {}, flag.name), ": ", flag.message);
    const distinct = [...new Map(flags?.map(flag => [flag.message, flag])).values()];
    const milliseconds = 1000 * details.seconds;
    fill(model, `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`,
      markedTranslation(translatedText, details.words),
      ...(flags ? [make("ul", { className: "flags" }, ...distinct.map(flagged))] : []),
      ...alignment(details));
  } catch (failure) {
    if (!signal.aborted) fill(model, "", make("p", { className: "error" }, failure.message));
  }
}

// Aborting a request closes its connection, and the server then drops its work.
function translate() {
  pending?.abort();
  pending = new AbortController();
  const pair = find("select").value ? JSON.parse(find("select").value) : {};
  const fields = { q: find("#text").value, ...pair, api_key: find("#key input").value };
  const language = code => code.split("-")[0];
  const fits = own => language(own.source) === language(pair.source) && language(own.target) === language(pair.target);
  for (const model of models) {
    const own = model.pairs.find(one => JSON.stringify(one) === find("select").value) ?? model.pairs.find(fits);
    if (model.pairs.length > 0 && !own) {
      fill(model, "", make("p", { className: "hint" }, "This model does not have these languages."));
    } else if (fields.q.trim() === "") {
      fill(model, "");
    } else {
      translateWith(model, { ...fields, source: own?.source, target: own?.target }, pending.signal);
    }
  }
}

async function start() {
  const [languages, settings, loaded] = await Promise.all(["languages", "frontend/settings", "models"].map(path => ask(path)));
  models = loaded.map(model => ({ ...model, card: make("section", { className: "card" }) }));
  const name = code => languages.find(language => language.code === code).name + (code.includes("-") ? ` (${code})` : "");
  for (const value of new Set(models.flatMap(model => model.pairs.map(pair => JSON.stringify(pair))))) {
    const { source, target } = JSON.parse(value);
    find("select").append(make("option", { value }, `${name(source)} to ${name(target)}`));
  }
  find("#pairs").hidden = find("select").length === 0;
  find("#key").hidden = !settings.keyRequired;
  find("main").append(...models.map(model => model.card));
  translate();
}

find("form").onsubmit = event => {
  event.preventDefault();
  translate();
};
find("select").onchange = translate;
find("#text").onkeydown = event => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  translate();
};
start().catch(failure => find("#problem").append(`The server does not answer: ${failure.message}`));
