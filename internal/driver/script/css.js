// CSS selectors whose descendant and child combinators cross open shadow boundaries.
import { Problem, allRoots, parentOf } from "./dom.js";

/** @typedef {{combinator: string, compound: string}} Step */

/** @param {string} selector */
function isValid(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** @param {string[]} selectors */
export const invalidSelectors = (selectors) => selectors.flatMap((selector, index) => (isValid(selector) ? [] : [index]));

/**
 * Matches in the document come first, then those in each shadow tree.
 * @param {string} selector
 * @returns {Element[]}
 */
export function queryAll(selector) {
  if (!isValid(selector)) throw new Problem("invalid_argument", `${JSON.stringify(selector)} is not a valid CSS selector`);
  const roots = allRoots();
  const found = [...document.querySelectorAll(selector)];
  if (roots.length === 1) return found;
  const chains = splitSelector(selector);
  const subjects = chains.map((steps) => steps[steps.length - 1].compound).join(",");
  for (const root of roots.slice(1)) {
    for (const element of root.querySelectorAll(subjects)) {
      if (chains.some((steps) => matchesChain(element, steps, steps.length - 1))) found.push(element);
    }
  }
  return found;
}

/**
 * Splits a valid selector list at its top-level commas and combinators.
 * @param {string} selector
 */
function splitSelector(selector) {
  /** @type {Step[][]} */
  const chains = [[]];
  let depth = 0;
  let pending = " ";
  const tokens = /\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*.*?\*\/|./gis;
  for (const [token] of selector.matchAll(tokens)) {
    const steps = chains[chains.length - 1];
    if (token.startsWith("/*")) continue;
    if (depth === 0 && /^[ \t\n\r\f>+~,]$/.test(token)) {
      if (token === ",") chains.push([]);
      pending = /[>+~]/.test(token) ? token : pending || " ";
      continue;
    }
    if (pending) steps.push({ combinator: pending, compound: "" });
    pending = "";
    steps[steps.length - 1].compound += token;
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
  }
  return chains;
}

/**
 * @param {Element} element
 * @param {Step[]} steps
 * @param {number} index
 * @returns {boolean}
 */
function matchesChain(element, steps, index) {
  const { combinator, compound } = steps[index];
  if (!element.matches(compound)) return false;
  if (index === 0) return true;
  /** @type {(from: Element) => Element | null} */
  const next = combinator === "+" || combinator === "~" ? (from) => from.previousElementSibling : parentOf;
  for (let other = next(element); other; other = next(other)) {
    if (matchesChain(other, steps, index - 1)) return true;
    if (combinator === ">" || combinator === "+") break;
  }
  return false;
}
