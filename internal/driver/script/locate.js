// Finds the element that a caller means, and hands out references.
import { Namer, hidesSubtree, knownRoles, namedByContent, roleOf, topModal } from "./aria.js";
import { queryAll } from "./css.js";
import { Problem, allRoots, closest, describe, fold, isVisible, squeeze } from "./dom.js";

/**
 * @typedef {object} Target
 * @property {string} [ref]
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [label]
 * @property {string} [selector]
 * @property {boolean} [exact]
 * @property {number} [nth]
 */

/** The references of one document. The prefix keeps them apart from any other document's. */
export const references = {
  prefix: "",
  count: 0,
  /** @type {WeakMap<Element, string>} */
  byElement: new WeakMap(),
  /** @type {Map<string, WeakRef<Element>>} */
  elements: new Map(),
};

/** @param {Element} element */
export function refOf(element) {
  let ref = references.byElement.get(element);
  if (!ref) {
    ref = references.prefix + ++references.count;
    references.byElement.set(element, ref);
    references.elements.set(ref, new WeakRef(element));
    if (references.count % 50000 === 0) {
      for (const [old, weak] of references.elements) if (!weak.deref()) references.elements.delete(old);
    }
  }
  return ref;
}

/**
 * Keeps the elements whose text holds the wanted one. Whole matches win over partial ones.
 * @param {Element[]} elements
 * @param {(element: Element) => string} textOf
 * @param {string} wanted
 * @param {boolean} [exact]
 */
function matching(elements, textOf, wanted, exact) {
  const [whole, part] = [squeeze(wanted), fold(wanted)];
  const texts = elements.map((element) => squeeze(textOf(element)));
  const same = elements.filter((_, i) => texts[i] === whole);
  return exact || same.length > 0 ? same : elements.filter((_, i) => texts[i].toLowerCase().includes(part));
}

/** Returns the test of whether a user can find an element in the page as it is now. */
function exposure() {
  const modal = topModal();
  return (/** @type {Element} */ element) =>
    (element.checkVisibility({ visibilityProperty: true }) || isVisible(element)) &&
    !closest(element, hidesSubtree) &&
    (!modal || closest(element, (e) => e === modal) !== null);
}

/**
 * @param {Target} target
 * @returns {Element[]}
 */
function search({ ref, role, name, label, selector, exact }) {
  if (ref) {
    const element = references.elements.get(ref)?.deref();
    return element?.isConnected ? [element] : [];
  }
  if (selector) return queryAll(selector);
  if (!role && !label) return [document.body ?? document.documentElement].filter(Boolean);
  const [namer, isExposed] = [new Namer(), exposure()];
  if (label) {
    const labelled = new Set([...namer.labels.keys(), ...queryAll("[aria-label],[aria-labelledby]")]);
    const found = matching([...labelled], (element) => namer.label(element), label, exact);
    // A file input is often hidden behind its label.
    return found.some(isExposed) ? found.filter(isExposed) : found;
  }
  if (!role || !knownRoles.has(role)) throw new Problem("invalid_argument", `${JSON.stringify(role)} is not an ARIA role; a snapshot shows the page's roles`);
  const found = allRoots().flatMap((root) => [...root.querySelectorAll("*")].filter((e) => roleOf(e) === role && isExposed(e)));
  return name ? matching(found, (element) => namer.name(element, namedByContent.has(role)), name, exact) : found;
}

/**
 * Every element that the target names. An empty target names the body.
 * @param {Target} target
 */
export function locateAll(target) {
  const found = search(target);
  return target.nth === undefined ? found : found.slice(target.nth, target.nth + 1);
}

/**
 * Ends the message of a search that failed, with where it did not look.
 * @param {Target} target
 */
export function notSearched({ ref, role }) {
  if (role && topModal()) return "; a modal dialog is open, and hides the page behind it";
  return !ref && document.querySelector("iframe, frame") ? "; frames were not searched, and a snapshot's refs lead into them" : "";
}

/** @param {Target} target */
export function locate(target) {
  const found = locateAll(target);
  if (found.length === 1) return found[0];
  if (found.length === 0) {
    if (target.ref) throw new Problem("stale_reference", `${target.ref} is no longer in the page; take a new snapshot`);
    throw new Problem("element_not_found", `no element matches${notSearched(target)}`, { retry: true });
  }
  const namer = new Namer();
  const candidates = found.slice(0, 10).map((element) => ({
    ref: refOf(element),
    role: roleOf(element) || "generic",
    name: namer.name(element, true).slice(0, 80),
    element: describe(element),
  }));
  const list = candidates.map(({ ref, role, name }) => `${role} ${JSON.stringify(name)} [ref=${ref}]`).join(", ");
  const more = found.length > candidates.length ? ", …" : "";
  throw new Problem("ambiguous_element", `${found.length} elements match: ${list}${more}; choose one by ref or nth`, { candidates });
}
