/* What the scripts of the attention page and of inspect's share. */
"use strict";
const find = selector => document.querySelector(selector);
const findAll = selector => [...document.querySelectorAll(selector)];
const percent = (weight, decimals = 0) => (100 * weight).toFixed(decimals) + "%";

// Children that are strings become text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const label = token => make("bdi", {}, token.name ?? token.label);
function press(element, pressed) {
  element.setAttribute("aria-pressed", pressed);
  return element;
}
function shade(element, share) {
  element.style.setProperty("--weight", share.toFixed(3));
  return element;
}

// Tells repeated words apart. Each token gets a `name`, which for them ends in a subscript `nth`: the₁, the₂.
function numberRepeats(tokens) {
  for (const token of tokens) {
    const same = tokens.filter(other => other.label === token.label);
    token.nth = same.length > 1 ? String(same.indexOf(token) + 1).replace(/\d/g, digit => "₀₁₂₃₄₅₆₇₈₉"[digit]) : "";
    token.name = token.label + token.nth;
  }
}
