/* Two views of inspect's page: each token's vectors from stage to stage, and two tokens compared. */
function describeInput(stages) {
  const has = name => stages.some(stage => stage.name === name);
  if (has("segment")) return ["input = LayerNorm(word + position + segment)", "The segment says which text of a pair a token is in."];
  if (has("position")) return ["input = word + position", "The position vector tells the layers where a token stands."];
  return ["input = word", "No position vector is added: any sense of order comes from the layers."];
}

function vectorsView() {
  const menus = controls(menu("Side", "side", sides.map(side => [side, side])));
  const {side} = chosen, {stages} = sentences[0][side], [equation, remark] = describeInput(stages);
  const stageMenu = menu("Stage", "stage", stages.map(({name}) => [name, name]));
  return [
    sides.length > 1 ? menus : "",
    make("p", {}, "The text is cut into tokens, and each token's id picks its word vector from a table. " + remark),
    formula(equation), stripsHint(),
    beside((sentence, index) => {
      const position = chosenToken(index, side), token = sentence[side].tokens[position];
      return [tokenButtons(index, side),
        hint("Piece ", make("b", {}, make("bdi", {}, token.piece)), `, id ${token.id}, at position ${position}`),
        table("stages", [
          {title: "", cell: stage => stage.name},
          {title: `${stages[0].vectors[0].length} numbers`, className: "wide",
            cell: stage => strip(stage.vectors[position], `${token.name}, ${stage.name}`)},
          {title: "the first ones", className: "earlier", cell: stage => firstNumbers(stage.vectors[position])},
          {title: "length", cell: stage => fixed(norm(stage.vectors[position]))},
        ], sentence[side].stages)];
    }),
    heading("All tokens at one stage"), controls(stageMenu),
    beside(sentence => {
      const {tokens} = sentence[side], {vectors} = sentence[side].stages.find(stage => stage.name === chosen.stage);
      const limit = colourLimit(vectors);
      return [table("stages", [
        {title: "", cell: row => label(tokens[row])},
        {title: chosen.stage, className: "wide", cell: row => strip(vectors[row], `${tokens[row].name}, ${chosen.stage}`, limit)},
      ], [...tokens.keys()])];
    }),
  ];
}

function contextView() {
  const keyOf = ({sentence, position}) => `${sentence}:${position}`;
  const places = new Map(sentences.flatMap(({source}, sentence) => source.tokens.map((token, position) =>
    [keyOf({sentence, position}), {source, position,
      name: token.name + (sentences.length > 1 ? [" (text)", " (against)"][sentence] : "")}])));
  const lastCosine = pair => Object.values(pair.cosines).at(-1);
  const pairs = [...repeated].sort((a, b) => lastCosine(a) - lastCosine(b)).slice(0, 16);
  const choiceOf = pair => ({one: keyOf(pair.first), other: keyOf(pair.second)});
  if (!chosen.one) Object.assign(chosen, pairs.length ? choiceOf(pairs[0]) : {one: "0:1", other: "0:2"});
  const options = [...places].map(([key, {name}]) => [key, name]);
  const menus = controls(menu("Compare", "one", options), menu("with", "other", options));
  const both = [places.get(chosen.one), places.get(chosen.other)];
  const vectorsAt = stage => both.map(({source, position}) => source.stages[stage].vectors[position]);
  const {stages} = both[0].source;

  const pairButton = (pair, index) => press(make("button", {id: "pair-" + index, onclick: () => choose(choiceOf(pair))},
    label(sentences[pair.first.sentence].source.tokens[pair.first.position]), make("small", {}, fixed(lastCosine(pair)))),
    keyOf(pair.first) === chosen.one && keyOf(pair.second) === chosen.other);
  return [
    make("p", {}, "A token has one static word vector, wherever it stands. Each layer mixes in its neighbours, so two " +
      "occurrences of it drift apart. A cosine of 1 means that two vectors point the same way."),
    ...pairs.length ? [hint("Tokens that occur twice, with the cosine of their last vectors:"),
      make("p", {className: "tokens"}, ...pairs.map(pairButton))] : [],
    menus,
    make("section", {className: "card"}, table("cosines", [
      {title: "", cell: stage => stages[stage].name},
      ...both.map(({name}, which) => ({title: make("bdi", {}, name), className: "half",
        cell: stage => strip(vectorsAt(stage)[which], `${name}, ${stages[stage].name}`, colourLimit(vectorsAt(stage)))})),
      {title: "cosine", className: "cosine", cell(stage) {
        const [a, b] = vectorsAt(stage), cosine = dot(a, b) / (norm(a) * norm(b) || 1);
        return bar(cosine, fixed(cosine, 3));
      }},
    ], [...stages.keys()])),
    stripsHint(),
  ];
}
