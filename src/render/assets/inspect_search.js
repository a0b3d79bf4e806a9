/* A view of inspect's page: the beam search as a tree, and the cross-entropy of a translation. */
const treeGrid = {column: 116, row: 54, width: 92, height: 44};  // in pixels; inspect.css reads the last two
const probability = token => Math.exp(token.log_probability);

// The hypotheses and the finished ones in one list. Each has its step, and its rank within that step.
function layOutTree({nodes, endings}) {
  const all = [...nodes.map(node => ({...node})), ...endings.map(ending => ({...ending, ends: true}))];
  for (const node of all) node.step = node.parent === null ? 0 : all[node.parent].step + 1;
  for (const node of all) {
    node.rank = all.filter(other => other.step === node.step)
      .sort((a, b) => b.log_probability - a.log_probability).indexOf(node);
  }
  for (let node = all[nodes.length]; node; node = all[node.parent]) node.best = true;
  return all;
}
const trees = sentences.map(({search}) => search ? layOutTree(search) : []);

function drawTree(tree, index, picked) {
  const svg = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const x = node => node.step * treeGrid.column, y = node => node.rank * treeGrid.row;
  const width = Math.max(...tree.map(x)) + treeGrid.width, height = Math.max(...tree.map(y)) + treeGrid.height;
  const box = make("div", {className: "tree"}), lines = svg("svg", {width, height});
  box.style.cssText = `width:${width}px;--width:${treeGrid.width}px;--height:${treeGrid.height}px`;
  box.append(lines);
  tree.forEach((node, place) => {
    if (node.step > chosen.depth) return;
    const parent = tree[node.parent], className = (node.best ? "best" : "") + (node.ends ? " ends" : "");
    if (parent) {
      const from = x(parent) + treeGrid.width, middle = (from + x(node)) / 2, half = treeGrid.height / 2;
      lines.append(svg("path", {class: className,
        d: `M${from} ${y(parent) + half}C${middle} ${y(parent) + half} ${middle} ${y(node) + half} ${x(node)} ${y(node) + half}`}));
    }
    box.append(press(make("button", {id: `node-${index}-${place}`, className, title: node.label,
      style: `left:${x(node)}px;top:${y(node)}px`, onclick: () => choose({["node-" + index]: place})},
    label(node), make("small", {}, fixed(node.log_probability))), node === picked));
  });
  return make("div", {className: "scroll"}, box);
}

function rivalsOf(tree, node) {
  const path = [];
  for (let earlier = node; earlier; earlier = tree[earlier.parent]) path.unshift(label(earlier), " ");
  const title = text => make("h3", {}, text, make("span", {dir: "auto"}, ...path));
  if (node.ends) return [title("Finished: ")];
  const fate = rival => {
    const child = tree.find(other => tree[other.parent] === node && other.id === rival.id);
    return rival.ruled_out ? "ruled out" : !child ? "dropped" : child.ends ? "finished" : "kept";
  };
  return [title("What could follow "), table("rivals", [
    {title: "", cell: label},
    {title: "probability", className: "weight", cell: rival => bar(probability(rival), percent(probability(rival), 1))},
    {title: "log p of all", cell: rival => fixed(node.log_probability + rival.log_probability)},
    {title: "", cell: fate},
  ], node.rivals)];
}

function searchCard({search}, index) {
  const tree = trees[index], clicked = tree[chosen["node-" + index]];
  const picked = clicked?.step <= chosen.depth ? clicked
    : tree.find(node => node.step === chosen.depth && !node.ends) ?? tree[0];
  return make("section", {className: "card"}, drawTree(tree, index, picked), make("div", {className: "beside"},
    make("div", {}, ...rivalsOf(tree, picked)),
    make("div", {}, make("h3", {}, "Finished translations"), table("endings", [
      {title: "score", cell: ending => fixed(ending.rank_score, 3)},
      {title: "log p", cell: ending => fixed(ending.log_probability)},
      {title: "", className: "text", cell: ending => make("bdi", {}, ending.text)},
    ], tree.filter(node => node.ends && node.step <= chosen.depth).slice(0, search.beam)))));
}

function crossEntropyCard({translation}) {
  const {steps, cross_entropy: nats} = translation;
  return [hint(translation.given ? "The given reference" : "The model's own translation"), table("forced", [
    {title: "", cell: label},
    {title: "p", className: "weight", cell: step => bar(probability(step), percent(probability(step), 1))},
    {title: "−log p", cell: step => fixed(Math.max(0, -step.log_probability))},
    {title: "rivals", className: "text", cell: step => step.rivals.filter(({id}) => id !== step.id).slice(0, 3).map(rival =>
      make("span", {className: "rival"}, label(rival), " " + percent(probability(rival), 1)))},
  ], steps), make("p", {className: "example"},
    `The mean of ${steps.length} tokens is ${fixed(nats, 3)} nats, a perplexity of ${fixed(Math.exp(nats))}.`)];
}

function searchView() {
  const {beam, length_penalty: penalty} = sentences[0].search, last = Math.max(...trees.flat().map(node => node.step));
  chosen.depth ??= last;
  return [
    make("p", {}, `At each step, the search extends every hypothesis by one token, and keeps the best ${beam}. ` +
      "A box shows a hypothesis' last token and the log-probability of all of it. The marked path wins."),
    formula(penalty === 0 ? "score = log p" : `score = log p / length${penalty === 1 ? "" : "^" + penalty}`),
    controls(make("button", {id: "restart", onclick: () => choose({depth: 0})}, "From the start"), ...stepper("depth", last),
      make("span", {id: "depth"}, `step ${chosen.depth} of ${last}`)),
    ...sentences.map(searchCard),
    heading("Cross-entropy"),
    make("p", {}, "Training makes the decoder read a translation, and lowers the mean of −log p over its tokens."),
    beside(crossEntropyCard),
  ];
}

// While the reader steps through the search, its newest step stays in sight.
function followSearch() {
  for (const button of findAll(".tree [aria-pressed=true]")) {
    const box = button.closest(".scroll"), left = button.offsetLeft;
    box.scrollLeft = Math.min(left, Math.max(box.scrollLeft, left + treeGrid.width - box.clientWidth));
  }
}
