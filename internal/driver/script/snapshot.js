// The accessibility tree as indented text, one element a line.
import { Namer, hidesSubtree, namedByContent, roleOf, topModal, valueOf, words } from "./aria.js";
import { eachChild, squeeze, unrendered } from "./dom.js";
import { locate, refOf } from "./locate.js";

/** @typedef {{element: Element, role: string, children: (Item | string)[]}} Item */

/** Naming these by their content would print it twice. */
const tableParts = words("cell columnheader gridcell row rowheader");

/** Elements whose children are a default value or a fallback. */
const opaque = words("textarea iframe frame video audio");

/**
 * Adds the element to `into`: as an item if it has a role, else as its content.
 * @param {Element} element
 * @param {(Item | string)[]} into
 * @param {boolean} inPointer whether an ancestor already shows the pointer cursor
 */
function collect(element, into, inPointer) {
  const tag = element.localName;
  if (unrendered.has(tag) || hidesSubtree(element)) return;
  const style = getComputedStyle(element);
  const { display } = style;
  if (display === "none") return;
  const shown = style.visibility === "visible";
  const pointer = style.cursor === "pointer";
  // The cursor is the only sign that a plain element has a click handler. A label stands in for a hidden control.
  const takesClicks = element instanceof HTMLLabelElement ? element.control?.checkVisibility({ visibilityProperty: true }) === false : pointer && !inPointer;
  const role = shown ? roleOf(element) || (takesClicks ? "generic" : "") : "";
  const isBlock = !role && ((display !== "inline" && display !== "contents") || tag === "br");
  const children = role ? [] : into;
  if (role) into.push({ element, role, children });
  if (isBlock) addText(into, " ");
  if (!opaque.has(tag) && style.contentVisibility !== "hidden") {
    const folded = tag === "details" && !element.hasAttribute("open");
    eachChild(element, (child) => {
      if (folded && child.nodeName !== "SUMMARY") return;
      if (child instanceof Element) collect(child, children, pointer);
      else if (shown && child instanceof Text) addText(children, child.data);
    });
  }
  if (isBlock) addText(into, " ");
}

/**
 * @param {(Item | string)[]} items
 * @param {string} text
 */
function addText(items, text) {
  if (typeof items[items.length - 1] === "string") items[items.length - 1] += text;
  else items.push(text);
}

/** @param {Item} item */
function statesOf({ element, role }) {
  let states = "";
  /** @type {(name: string, value: unknown) => void} */
  const add = (name, value) => {
    if (value === true || value === "true") states += ` [${name}]`;
    else if (value === "mixed") states += ` [${name}=mixed]`;
  };
  if (role === "heading") states += ` [level=${Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2}]`;
  if (element instanceof HTMLInputElement) add("checked", element.indeterminate ? "mixed" : element.checked);
  else add("checked", element.getAttribute("aria-checked"));
  add("disabled", ("disabled" in element && element.matches(":disabled")) || element.getAttribute("aria-disabled"));
  add("expanded", element.localName === "summary" ? element.parentElement?.hasAttribute("open") : element.getAttribute("aria-expanded"));
  add("invalid", element.getAttribute("aria-invalid"));
  add("required", ("required" in element && element.required) || element.getAttribute("aria-required"));
  add("pressed", element.getAttribute("aria-pressed"));
  add("selected", element instanceof HTMLOptionElement ? element.selected : element.getAttribute("aria-selected"));
  return states;
}

/**
 * Page text is always a JSON string, so it cannot pass for a line or a reference.
 * The text is cut after each frame's line, where the driver puts that frame's own snapshot.
 * @param {{target: import("./locate.js").Target, depth: number}} request
 */
export function snapshot({ target, depth }) {
  /** @type {(Item | string)[]} */
  const top = [];
  const start = locate(target);
  collect((start === document.body && topModal()) || start, top, false);
  const namer = new Namer();
  /** @type {{text: string, frame?: string, depth?: number}[]} */
  const parts = [];
  let text = "";
  /** @type {(items: (Item | string)[]) => (Item | string)[]} */
  const tidy = (items) => items.map((item) => (typeof item === "string" ? squeeze(item) : item)).filter(Boolean);
  /** @type {(item: Item | string, level: number) => void} */
  const print = (item, level) => {
    const indent = "  ".repeat(level);
    if (typeof item === "string") {
      text += `${indent}- text: ${JSON.stringify(item)}\n`;
      return;
    }
    const { element, role } = item;
    const name = namer.name(element, namedByContent.has(role) && !tableParts.has(role));
    const children = tidy(item.children).filter((child) => typeof child !== "string" || !name.includes(child));
    const content = valueOf(element) ?? (children.length === 1 && typeof children[0] === "string" ? children.pop() : "");
    const url = role === "link" ? element.getAttribute("href") : null;
    const ref = refOf(element);
    text += `${indent}- ${role}${name && ` ${JSON.stringify(name)}`}${statesOf(item)} [ref=${ref}]`;
    if (url) text += ` [url=${JSON.stringify(url.length > 200 ? `${url.slice(0, 200)}…` : url)}]`;
    text += content ? `: ${JSON.stringify(content)}\n` : "\n";
    if (role === "iframe") {
      parts.push({ text, frame: ref, depth: level + 1 });
      text = "";
    }
    for (const child of children) print(child, level + 1);
  };
  for (const item of tidy(top)) print(item, depth);
  return { url: location.href, title: document.title, parts: [...parts, { text }] };
}
