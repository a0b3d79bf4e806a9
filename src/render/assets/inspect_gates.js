/* A view of inspect's page: the gates and states of recurrent layers over time, and the context vector. */
// For each kind of layer, what its letters mean and its equations. A name that ends in "gate" lies between 0 and 1.
const gatedKinds = {
  rnn: {title: "plain RNN", letters: {a: "sum", h: "state"}, equations: ["a = W x + U h′ + b", "h = tanh(a)"]},
  lstm: {title: "LSTM",
    letters: {i: "input gate", f: "forget gate", g: "candidate", o: "output gate", c: "cell", h: "output"},
    equations: ["i, f, o = σ(W x + U h′ + b)", "g = tanh(W x + U h′ + b)", "c = f ⊙ c′ + i ⊙ g", "h = o ⊙ tanh(c)"]},
  gru: {title: "GRU", letters: {r: "reset gate", z: "update gate", n: "candidate", h: "state"},
    equations: ["r, z = σ(W x + b + U h′ + d)", "n = tanh(W x + b + r ⊙ (U h′ + d))", "h = (1 − z) ⊙ n + z ⊙ h′"]},
  sru: {title: "SRU", letters: {x: "input", u: "candidate", f: "forget gate", r: "highway gate", c: "cell", h: "output"},
    equations: ["u = W x", "f, r = σ(W x + v ⊙ c′ + b)", "c = f ⊙ c′ + (1 − f) ⊙ u", "h = r ⊙ c + (1 − r) ⊙ x"]},
  forget_scan: {title: "SSRU", letters: {u: "candidate", f: "forget gate", c: "state"},
    equations: ["u = W x", "f = σ(W x + b)", "c = f ⊙ c′ + (1 − f) ⊙ u"]},
  update_scan: {title: "minGRU", letters: {u: "candidate", z: "update gate", c: "state"},
    equations: ["u = W x + b", "z = σ(W x + b)", "c = (1 − z) ⊙ c′ + z ⊙ u"]},
  glu: {title: "gated convolution", letters: {a: "value", g: "gate", y: "output"},
    equations: ["a = W [x₁; …; xₖ] + b", "g = σ(W [x₁; …; xₖ] + b)", "y = a ⊙ g"]},
};
// A cell that is not listed above is shown with its letters alone.
const gatedKind = ({kind}) => gatedKinds[kind] ?? {title: kind, letters: {}, equations: []};

function gatesTable(tokens, layer) {
  const inOrder = layer.backwards ? [...tokens].reverse() : tokens;
  const column = ([letter, rows]) => {
    const meaning = gatedKind(layer).letters[letter] ?? "", isGate = meaning.endsWith("gate");
    const limit = isGate ? 1 : colourLimit(rows);
    const title = [make("b", {}, letter), make("small", {}, meaning)];
    if (chosen.unit > 0) {
      return {title, className: "gate", cell(step) {
        const value = rows[step][chosen.unit - 1];
        return isGate ? bar(value, fixed(value, 3)) : fixed(value, 3);
      }};
    }
    return {title, className: "gate", cell: step => [strip(rows[step], `${letter} at ${inOrder[step].name}`, limit),
      make("small", {}, isGate ? "mean " + fixed(mean(rows[step])) : "length " + fixed(norm(rows[step]), 1))]};
  };
  return table("gates", [{title: "reads", cell: step => label(inOrder[step])}, ...Object.entries(layer.values).map(column)],
    [...inOrder.keys()]);
}

function contextVectors() {
  if (!sentences[0].context) return [];
  return [heading("The context vector"),
    make("p", {}, "The decoder starts from this summary of the source. Without attention, it is all that the decoder " +
      "learns of a source of any length. With attention, each step also gets a new one: the weighted sum."),
    beside(({context}) => [namedVector(`${context.length} numbers`, context)])];
}

function gatesView() {
  const layers = sides.flatMap(side => sentences[0][side].gates.map((layer, index) => [`${side}:${index}`,
    `${side}, layer ${layer.layer}, ${gatedKind(layer).title}${layer.backwards ? ", backwards" : ""}`]));
  const layerMenu = menu("Layer", "gated", layers);
  const [side, index] = chosen.gated.split(":"), layer = sentences[0][side].gates[index];
  const units = Array.from(Object.values(layer.values)[0][0], (_, unit) => [unit + 1, unit + 1]);
  return [
    controls(layerMenu, menu("Unit", "unit", [[0, "all"], ...units])),
    make("p", {}, layer.initial
      ? `The layer reads one token after another${layer.backwards ? ", from the last to the first" : ""}, so time runs ` +
        "down the table. A prime means the step before."
      : "The layer reads a window of tokens around each one, and keeps no state.",
      " Each letter has weights of its own, and a gate lets through between 0 and 1 of each number."),
    formula(...gatedKind(layer).equations),
    chosen.unit > 0 ? hint(`Unit ${chosen.unit} of ${units.length}. ⊙ multiplies unit by unit, so the rows can be checked by hand.`) : stripsHint(),
    beside(sentence => [gatesTable(sentence[side].tokens, sentence[side].gates[index])]),
    ...contextVectors(),
  ];
}
