// Prepares form controls for input, and sets those that take no typing.
import { isDisabled, topModal } from "./aria.js";
import { Problem, describe, notYet, requireVisible, squeeze } from "./dom.js";
import { locate, refOf } from "./locate.js";

/** @typedef {import("./locate.js").Target} Target */

const typedInputs = ["text", "email", "number", "password", "search", "tel", "url"];
const pickedInputs = ["color", "date", "datetime-local", "month", "range", "time", "week"];

/** @param {string} message */
const unfit = (message) => new Problem("unsuitable_element", message);

/**
 * The element, or for a label its control.
 * @param {Target} target
 */
function locateControl(target) {
  const element = locate(target);
  return element instanceof HTMLLabelElement ? (element.control ?? element) : element;
}

/** @param {Element} element */
function requireUsable(element) {
  requireVisible(element);
  if (isDisabled(element)) throw notYet(`${describe(element)} is disabled`);
}

/**
 * Keys go to whatever has the focus, so typing on without it would fill another field.
 * @param {HTMLElement} element
 */
function takeFocus(element) {
  element.focus();
  const active = /** @type {Document} */ (element.getRootNode()).activeElement;
  if (active !== element && !(element.isContentEditable && active?.contains(element))) {
    throw notYet(`${describe(element)} does not take the focus${topModal() ? "; a modal dialog is open" : ""}`);
  }
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {{target: Target}} request */
export function focusOn({ target }) {
  const element = /** @type {HTMLElement} */ (locateControl(target));
  requireUsable(element);
  if (element === document.body) /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  else takeFocus(element);
}

/**
 * Focuses a field and selects what it holds. Returns false if the value is set already.
 * @param {{target: Target, text: string}} request
 */
export function prepareFill({ target, text }) {
  const element = /** @type {HTMLElement} */ (locateControl(target));
  const input = element instanceof HTMLInputElement ? element : undefined;
  const field = element instanceof HTMLTextAreaElement ? element : input;
  if (input ? ![...typedInputs, ...pickedInputs].includes(input.type) : !field && !element.isContentEditable) {
    throw unfit(`${describe(element)} takes no text; use click, select or upload`);
  }
  requireUsable(element);
  if (field?.readOnly) throw notYet(`${describe(element)} is read-only`);
  const picked = input && pickedInputs.includes(input.type);
  if (input && (picked || input.type === "number")) {
    // A copy shows whether the browser would drop or alter the value.
    const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
    trial.value = text.trim();
    if (trial.value.toLowerCase() !== text.trim().toLowerCase()) {
      throw new Problem("invalid_argument", `${JSON.stringify(text)} is not a value for ${describe(input)}`);
    }
  }
  takeFocus(element);
  if (picked) {
    input.value = text.trim();
    announceChange(input);
  } else if (field) field.select();
  else getSelection()?.selectAllChildren(element);
  return !picked;
}

/**
 * Chooses options by value, or else by label, and returns their values.
 * @param {{target: Target, values: string[]}} request
 */
export function choose({ target, values }) {
  const element = locateControl(target);
  if (!(element instanceof HTMLSelectElement)) throw unfit(`${describe(element)} is not a <select>; click it, then its option`);
  if (values.length > 1 && !element.multiple) throw unfit(`${describe(element)} takes one value`);
  requireUsable(element);
  const options = [...element.options];
  const chosen = values.map((value) => {
    const option = options.find((o) => o.value === value) ?? options.find((o) => squeeze(o.label) === squeeze(value));
    if (!option) {
      const labels = options.slice(0, 20).map((o) => JSON.stringify(o.label));
      throw notYet(`${describe(element)} has no option ${JSON.stringify(value)}; it has ${labels.join(", ") || "none"}`);
    }
    if (option.matches(":disabled")) throw notYet(`the option ${JSON.stringify(value)} is disabled`);
    return option;
  });
  element.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announceChange(element);
  return chosen.map((option) => option.value);
}

/**
 * Returns a file input's reference, or "" for an element whose click may open a chooser. The input may be hidden, as most are.
 * @param {{target: Target, count: number}} request
 */
export function fileInput({ target, count }) {
  const element = locateControl(target);
  if (!(element instanceof HTMLInputElement) || element.type !== "file") return "";
  if (count > 1 && !element.multiple) throw unfit(`${describe(element)} takes one file`);
  if (isDisabled(element)) throw notYet(`${describe(element)} is disabled`);
  return refOf(element);
}
