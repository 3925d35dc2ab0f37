// Where to click an element, and proof that the click reached it.
import { isDisabled } from "./aria.js";
import { closest, describe, hasArea, isVisible, notYet, requireVisible } from "./dom.js";
import { locate } from "./locate.js";

/** @typedef {import("./locate.js").Target} Target */
/** @typedef {{x: number, y: number}} Point */

/** Timers and frame callbacks never run in a document that may not run script. */
const callbacksRun = () => !matchMedia("(scripting: none)").matches;

/**
 * The time of the next frame. A document that draws none gets the clock's after a moment.
 * @returns {Promise<number>}
 */
export const nextFrame = () =>
  new Promise((resolve) => {
    if (!callbacksRun()) return resolve(performance.now());
    requestAnimationFrame(resolve);
    if (document.hidden || window !== top) setTimeout(() => resolve(performance.now()), 100);
  });

/** Lets the tasks that are queued run. After input, the browser holds them back until the next frame. */
export async function runQueuedTasks() {
  await nextFrame();
  if (callbacksRun()) await new Promise((resolve) => setTimeout(resolve));
}

/**
 * The element, or the label that a page shows in place of a checkbox or radio button of its own design.
 * @param {Element} element
 */
function shownFor(element) {
  const isToggle = element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type);
  const isHidden = () => !isVisible(element) || element.getBoundingClientRect().width <= 1;
  return (isToggle && isHidden() && [...(element.labels ?? [])].find(isVisible)) || element;
}

/** @param {Point} point */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

/**
 * Whether a click on `hit` counts as one on the element.
 * @param {Element | null} hit
 * @param {Element} element
 */
function reaches(hit, element) {
  const pressable = "button,a[href],[role=button],[role=link]";
  const control = element.closest(pressable) ?? element;
  // A link in a label takes the click away from the label's control.
  const inner = hit?.closest(pressable);
  if (element instanceof HTMLLabelElement && inner && inner !== element && element.contains(inner)) return false;
  if (closest(hit, (e) => e === control || (e instanceof HTMLLabelElement && e.control === element))) return true;
  // Text in a slot is hit as the host that owns it.
  const root = element.getRootNode();
  return root instanceof ShadowRoot && hit === root.host && element.querySelector("slot") !== null;
}

/**
 * @param {Element} element
 * @param {Point} point
 */
function requireUncovered(element, point) {
  const hit = elementAt(point);
  if (!hit) throw notYet(`${describe(element)} is outside the viewport`);
  if (!reaches(hit, element)) throw notYet(`${describe(element)} is covered by ${describe(hit)}`);
}

/**
 * The middle of the element's first box that is in the viewport. For a label it is the start, which is seldom a link.
 * @param {Element} element
 * @returns {Point}
 */
function clickPoint(element) {
  let boxes = element.getClientRects();
  if (boxes.length === 0) {
    const range = document.createRange();
    range.selectNodeContents(element);
    boxes = range.getClientRects();
  }
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const seen = new DOMRect(left, top, Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top);
    if (hasArea(seen)) return { x: left + Math.min(seen.width / 2, element instanceof HTMLLabelElement ? 8 : Infinity), y: top + seen.height / 2 };
  }
  throw notYet(`${describe(element)} is outside the viewport`);
}

/** @param {Element} element */
const boxKey = (element) => JSON.stringify(element.getBoundingClientRect());

/** @type {{element: Element, box: string, point: Point, drawn: Promise<unknown>} | undefined} */
let aimed;

/** @type {{stop: AbortController, missed: string} | undefined} */
let guard;

/**
 * Scrolls the element into view and returns the point to click. Later attempts try other scroll
 * positions, to get out from under a sticky bar.
 * @param {{target: Target, attempt: number}} request
 */
export function aim({ target, attempt }) {
  const named = locate(target);
  const element = requireVisible(shownFor(named));
  if (isDisabled(named)) throw notYet(`${describe(named)} is disabled`);
  const block = /** @type {const} */ ([undefined, undefined, "center", "end", "start"])[attempt % 5];
  if (block) element.scrollIntoView({ block, inline: "center", behavior: "instant" });
  else /** @type {any} */ (element).scrollIntoViewIfNeeded(true);
  const point = clickPoint(element);
  requireUncovered(element, point);
  // Between frames an animation is sampled at the coming frame's time, so one frame shows no movement.
  const animated = closest(element, (e) => e.getAnimations().some(({ playState }) => playState === "running"));
  aimed = { element, point, box: boxKey(element), drawn: animated ? nextFrame().then(nextFrame) : nextFrame() };
  return point;
}

/**
 * With the mouse on the point, checks that the element stood still for a frame. From then until
 * `disarm`, a press that lands on anything else is swallowed.
 */
export async function arm() {
  if (!aimed) throw notYet("the page changed");
  const { element, box, point, drawn } = aimed;
  await drawn;
  if (!element.isConnected || boxKey(element) !== box) throw notYet(`${describe(element)} is still moving`);
  if (isDisabled(element)) throw notYet(`${describe(element)} is disabled`);
  requireUncovered(element, point);
  // The browser routes input to a frame by where it was last drawn.
  if (window !== top && !document.documentElement.matches(":hover")) throw notYet("the frame is still moving");
  disarm();
  const state = (guard = { stop: new AbortController(), missed: "" });
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted) return;
    const hit = /** @type {Element} */ (event.composedPath()[0]);
    if (!state.missed && reaches(hit, element)) return state.stop.abort();
    state.missed ||= `${describe(element)} is covered by ${describe(hit)}`;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"]) {
    addEventListener(type, check, { capture: true, signal: state.stop.signal });
  }
  setTimeout(() => state.stop.abort(), 2000);
}

/** Ends the guard, and says why the press missed, if it did. */
export function disarm() {
  const missed = guard?.missed ?? "";
  guard?.stop.abort();
  guard = aimed = undefined;
  return missed;
}

/**
 * Turns a point in a frame's viewport into one in this document's.
 * @param {{frame: string, point: Point, uncovered: boolean}} request
 */
export function project({ frame, point, uncovered }) {
  const element = /** @type {HTMLElement} */ (locate({ ref: frame }));
  const box = element.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(element);
  const projected = {
    x: box.x + ((element.clientLeft + parseFloat(paddingLeft) + point.x) * box.width) / (element.offsetWidth || 1),
    y: box.y + ((element.clientTop + parseFloat(paddingTop) + point.y) * box.height) / (element.offsetHeight || 1),
  };
  if (uncovered) requireUncovered(element, projected);
  return projected;
}

/**
 * The element's box in the viewport, once it is visible and scrolled to.
 * @param {{target: Target}} request
 */
export function boxOf({ target }) {
  const element = requireVisible(locate(target));
  /** @type {any} */ (element).scrollIntoViewIfNeeded(true);
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}
