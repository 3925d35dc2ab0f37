// Reads text and checks the conditions that the driver waits for.
import { valueOf } from "./aria.js";
import { Problem, deepText, fold, isVisible, notYet, shownText } from "./dom.js";
import { locate, locateAll, notSearched, refOf } from "./locate.js";
import { nextFrame } from "./pointer.js";

/** @typedef {import("./locate.js").Target} Target */

export function responseStatus() {
  const entry = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  return entry?.responseStatus ?? 0;
}

/**
 * A frame's text is in another document, so the driver must ask again there.
 * @param {Element} element
 */
const askInFrame = (element) => (element.matches("iframe, frame") && isVisible(element) ? { frame: refOf(element) } : null);

/** @param {{target: Target}} request */
export function readText({ target }) {
  const element = locate(target);
  return askInFrame(element) ?? { text: valueOf(element) ?? shownText(element) };
}

/**
 * The textContent of each selector's first match, or null.
 * @param {string[]} selectors
 */
export const probe = (selectors) => selectors.map((selector) => locateAll({ selector })[0]?.textContent ?? null);

/**
 * Returns if the condition holds now.
 * @param {{target: Target, text: string, state: string}} request
 */
export function expectState({ target, text, state }) {
  const all = locateAll(target);
  const wanted = fold(text);
  const inFrame = wanted && all.length === 1 && askInFrame(all[0]);
  if (inFrame) return inFrame;
  const wholePage = Object.keys(target).length === 0;
  const textOf = wholePage ? shownText : deepText;
  const found = wanted ? all.filter((element) => fold(textOf(element)).includes(wanted)) : all;
  const present = state === "attached" || state === "detached" || wholePage ? found.length > 0 : found.some(isVisible);
  if (present === (state === "visible" || state === "attached")) return {};
  if (present) throw notYet(`it is still ${state === "hidden" ? "visible" : "in the page"}`);
  if (found.length > 0) throw notYet("it is in the page but not visible");
  if (all.length === 0) throw notYet(`no element matches${notSearched(target)}`);
  const lastText = wholePage ? undefined : textOf(all[0]).slice(0, 1000);
  throw new Problem("timeout", `the text ${JSON.stringify(text)} is not there${wholePage ? notSearched(target) : ""}`, { retry: true, lastText });
}

/**
 * The running wait for stable text. It lives in the document, so a new one starts the count again.
 * @type {{run: number, text?: string, ready: boolean, since: number, previousFrame: number} | undefined}
 */
let stability;

/**
 * Reads the text in each frame for a short while, and says whether it has stood for long enough.
 * @param {{target: Target, text: string, stableMs: number, run: number}} request
 */
export async function watchText({ target, text, stableMs, run }) {
  const read = () => {
    const [element] = locateAll(target);
    const current = element?.textContent ?? undefined;
    return { text: current, ready: current !== undefined && current.normalize().includes(text.normalize()) && isVisible(element) };
  };
  if (stability?.run !== run) {
    stability = { run, ready: false, since: 0, previousFrame: 0 };
    return { stable: false, text: read().text };
  }
  const state = stability;
  for (let frames = 0; frames < 12; frames++) {
    const frame = await nextFrame();
    const now = read();
    const changed = now.text !== state.text;
    if (changed || !now.ready || !state.ready) Object.assign(state, now, { since: frame });
    // Only the frame before this one is sure to have finished its writing, so time counts up to it.
    // A long frame then earns nothing until the page has drawn again.
    else if (state.previousFrame - state.since >= stableMs) return { stable: true, text: now.text };
    state.previousFrame = frame;
    if (changed) break;
  }
  return { stable: false, text: state.text };
}
