/* A view of inspect's page: one head's way from Q, K and V to its output, for one query. */
// The chosen head in one sentence. Without an encoder, the target's keys start with those of the source.
function chosenHead(index) {
  const side = chosen.kind === "encoder" ? "source" : "target", sentence = sentences[index];
  const layer = sentence[side].attention.find(({kind, layer}) => kind === chosen.kind && layer === chosen.layer);
  const head = layer.heads.find(({head}) => head === chosen.head), queries = sentence[side].tokens;
  const own = chosen.kind === "decoder" ? queries : sentence.source.tokens;
  const keys = head.k.length > own.length ? [...sentence.source.tokens, ...own] : own;
  return {...layer, ...head, side, queries, keys, query: chosenToken(index, side)};
}

// The kernel multiplies and scales in one pass, so q · k is its result divided by the scale.
const scaledScore = (head, query, key) => (head.scaled ?? head.scores)[query][key];
const product = (head, query, key) => scaledScore(head, query, key) / head.scale;
const sees = (head, query, key) => key < head.weights[query].length;
const strongestKey = head => head.weights[head.query].indexOf(Math.max(...head.weights[head.query]));
const factor = value => value < 0 ? `(${fixed(value)})` : fixed(value);
const firstTerms = (count, term) =>
  Array.from({length: Math.min(3, count)}, (_, index) => term(index)).join(" + ") + (count > 3 ? " + …" : "");

// Each step has a `value` for a query and a key, and an `example` that works out one of them.
function attentionSteps(first) {
  const recurrent = first.kind === "cross" && sentences[0].context, keyed = first.kind === "cross" ? "h" : "x";
  const size = first.q[0].length, steps = [{
    name: "Q, K, V", vectors: ["k", "v"],
    equation: first.scorer ? "q = W s′ + b     k = U h     v = h" : recurrent ? "q = s     k = W h     v = h"
      : `q = Wq x     k = Wk ${keyed}     v = Wv ${keyed}`,
    text: (recurrent
      ? "The decoder's state s gives a query. Each state h of the encoder gives a key to match it, and is itself the value."
      : `Learned projections turn a token's vector x into a query, and ${keyed === "h" ? "each state h of the encoder" : "each token's"} ` +
        `into a key and a value, here of ${size} numbers. ` +
        "The query asks, a key says what a token has to offer, and the value is what it hands over.") +
      (first.rotary ? " Queries and keys are shown after RoPE has turned them by their positions." : "") +
      (first.group > 1 ? ` Each ${first.group} heads share their keys and values.` : ""),
  }];
  if (first.scorer) {
    steps.push({name: "Score", column: "score", vectors: ["k"], equation: "score = w · tanh(q + k)",
      text: "A small network with learned weights w scores the query against each key.",
      value: scaledScore,
      example: (h, i, j) => firstTerms(size, n => `${factor(h.scorer[n])} × tanh(${fixed(h.q[i][n])} + ${factor(h.k[j][n])})`)});
  } else {
    steps.push({name: "QKᵀ", column: "q · k", vectors: ["k"], equation: "q · k = q₁k₁ + q₂k₂ + …",
      text: "The dot product is large where the query and a key point the same way.",
      value: product, example: (h, i, j) => firstTerms(size, n => `${factor(h.q[i][n])} × ${factor(h.k[j][n])}`),
    }, {name: "Scale", column: "scaled", equation: first.scale === 1 ? "q · k × 1" : `q · k / √${size}`,
      text: first.scale === 1 ? "This model does not scale its scores: its weights have learned to keep them small."
        : "A sum of many products grows with their number. Dividing by its root keeps the softmax from giving all to one key.",
      value: scaledScore, example: (h, i, j) => `${fixed(product(h, i, j))} × ${fixed(h.scale, 4)}`});
  }
  if (first.bias) {
    steps.push({name: "Bias", column: "+ bias", equation: "score = scaled + bias(distance)",
      text: "A learned number for the distance between the two tokens is added. It is how this model knows their order.",
      value: (h, i, j) => h.scores[i][j], example: (h, i, j) => `${fixed(h.scaled[i][j])} + ${factor(h.bias[i][j])}`});
  }
  const weight = (h, i, j) => h.weights[i][j];
  return [...steps, {
    name: "Mask", column: "masked", hidden: "−∞", equation: "score = −∞ for a key that the query may not see",
    text: first.weights[0].length < first.keys.length
      ? "A token may not look at later ones. Their scores count as −∞, so tolk does not compute them at all."
      : "Here each query may see every key, so the mask changes nothing.",
    value: (h, i, j) => h.scores[i][j],
  }, {
    name: "Softmax", column: "weight", hidden: "0", shares: true, equation: "weight = exp(score) / Σ exp(scores)",
    text: "The softmax turns the scores into weights that are positive and sum to 100%.", value: weight,
    example: (h, i, j) => `exp(${fixed(h.scores[i][j])}) / ${
      h.scores[i].reduce((sum, score) => sum + Math.exp(score), 0).toPrecision(4)}`,
  }, {
    name: "Weighted sum", hidden: "0", shares: true, sums: true, vectors: ["v"], equation: "output = Σ weight × v",
    text: "The head's output is the mix of the values, each by its weight.", value: weight,
  }];
}

const stepValue = (step, head, query, key) => !sees(head, query, key) ? step.hidden ?? "–"
  : step.shares ? percent(step.value(head, query, key), 1) : fixed(step.value(head, query, key));

// A row for each key, and a column for each step so far.
function keysTable(head, steps) {
  const now = steps.at(-1), numbered = steps.filter(step => step.column), {query, keys} = head;
  const vectorColumn = letter => {
    const limit = colourLimit(head[letter]);
    return {title: {k: "key k", v: "value v"}[letter], className: "half",
      cell: key => strip(head[letter][key], `${letter} of ${keys[key].name}`, limit)};
  };
  const stepColumn = step => ({
    title: step.column,
    className: [step.shares ? "weight" : "", step === now ? "now" : "",
      numbered.indexOf(step) < numbered.length - (now.sums ? 1 : 2) ? "earlier" : ""].join(" "),
    cell: key => step.shares ? bar(head.weights[query][key] ?? 0, stepValue(step, head, query, key))
      : stepValue(step, head, query, key),
  });
  const limit = colourLimit([head.output[query]]);
  const weighted = {title: "weight × v", className: "half now", cell: key => strip(
    head.v[key].map(value => value * (head.weights[query][key] ?? 0)), `weight × v of ${keys[key].name}`, limit)};
  const vectors = (now.vectors ?? []).map(vectorColumn);
  return table("keys", [{title: "", cell: key => label(keys[key])},
    ...now.sums ? [...numbered.slice(-1).map(stepColumn), ...vectors, weighted] : [...vectors, ...numbered.map(stepColumn)],
  ], [...keys.keys()]);
}

function workedExample(head, step) {
  const {query} = head, key = strongestKey(head), weights = head.weights[query];
  if (step.sums) {
    const heaviest = [...weights.keys()].sort((a, b) => weights[b] - weights[a]);
    const terms = firstTerms(weights.length, n => `${fixed(weights[heaviest[n]], 3)} × ${factor(head.v[heaviest[n]][0])}`);
    return [namedVector("output", head.output[query]), make("p", {className: "example"},
      `Its first number, from the heaviest key down: ${terms} = ${fixed(head.output[query][0])}`)];
  }
  if (!step.example) return [];
  return [make("p", {className: "example"}, "For ", label(head.keys[key]),
    `: ${step.example(head, query, key)} = ${stepValue(step, head, query, key)}`)];
}

// The step's value for every query and key. Choosing a row chooses its query.
function wholeMatrix(head, step, index) {
  const values = head.weights.map((row, query) => Array.from(row, (_, key) => step.value(head, query, key)));
  const most = Math.max(...values.map(row => Math.max(...row)));
  const least = step.shares ? 0 : Math.min(...values.map(row => Math.min(...row)));
  const cell = key => query => {
    const value = values[query][key];
    if (value === undefined) return step.hidden ?? "–";
    return shade(make("span", {}, step.shares ? (100 * value).toFixed(0) : fixed(value, 1)), (value - least) / (most - least || 1));
  };
  const box = table("matrix", [{title: "", cell: query => label(head.queries[query])},
    ...head.keys.map((token, key) => ({title: label(token), cell: cell(key), className: [...token.label].length > 1 ? "long" : ""})),
  ], [...head.queries.keys()]);
  box.querySelectorAll("tbody tr").forEach((row, query) => {
    row.classList.toggle("chosen", query === head.query);
    row.onclick = () => choose({[`${head.side}-${index}`]: query});
  });
  return box;
}

function attentionMenus() {
  const all = sides.flatMap(side => sentences[0][side].attention);
  const decoderOnly = sentences[0].target?.attention.some(({kind, heads}) =>
    kind === "decoder" && heads[0].k.length > heads[0].q.length);
  const titles = decoderOnly ? {encoder: "source on source", decoder: "target on source and target"}
    : {encoder: "encoder self-attention", decoder: "decoder self-attention", cross: "cross-attention"};
  const kindMenu = menu("Kind", "kind", [...new Set(all.map(({kind}) => kind))].map(kind => [kind, titles[kind]]));
  const layers = all.filter(({kind}) => kind === chosen.kind);
  const layerMenu = menu("Layer", "layer", layers.map(({layer}) => [layer, layer]));
  const {heads} = layers.find(({layer}) => layer === chosen.layer);
  return controls(kindMenu, layerMenu, menu("Head", "head", heads.map(({head}) => [head, head])));
}

function attentionView() {
  const menus = attentionMenus(), heads = sentences.map((_, index) => chosenHead(index));
  const steps = attentionSteps(heads[0]);
  chosen.step = Math.min(chosen.step ?? 0, steps.length - 1);
  const step = steps[chosen.step];
  return [
    menus,
    make("nav", {id: "steps", ariaLabel: "Step"}, ...steps.map(({name}, index) =>
      press(make("button", {id: "step-" + index, onclick: () => choose({step: index})}, `${index + 1}. ${name}`), index === chosen.step))),
    make("div", {className: "lesson"}, make("div", {}, formula(step.equation), make("p", {}, step.text)),
      controls(...stepper("step", steps.length - 1))),
    beside((_, index) => {
      const head = heads[index];
      return [hint(head.side === "target" ? "Choose a step of the decoder: what it reads → what it writes" : "Choose the token that asks"),
        tokenButtons(index, head.side), namedVector("query q of " + head.queries[head.query].name, head.q[head.query]),
        keysTable(head, steps.slice(0, chosen.step + 1)), ...workedExample(head, step)];
    }),
    stripsHint(),
    ...step.value ? [heading("All queries at once"),
      hint(`A row for each query, and a column for each key${step.shares ? ", in percent" : ""}.`),
      beside((_, index) => [wholeMatrix(heads[index], step, index)])] : [],
  ];
}
