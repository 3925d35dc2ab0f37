// The composed tree: parents, children, visibility and text across open shadow roots.

/** A reason why a command cannot go on. With `retry`, the driver tries again until its timeout. */
export class Problem extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {{retry?: boolean, candidates?: object[], lastText?: string}} [details]
   */
  constructor(code, message, details) {
    super(message);
    this.report = { code, message, ...details };
  }
}

/** @param {string} message */
export const notYet = (message) => new Problem("timeout", message, { retry: true });

/**
 * Text without the differences that a reader cannot see.
 * @param {string} text
 */
export const squeeze = (text) => text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim().normalize();

/** @param {string} text */
export const fold = (text) => squeeze(text).toLowerCase();

/** Elements whose content is never shown as text. */
export const unrendered = new Set(["script", "style", "noscript", "template", "head"]);

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : node.parentElement;
}

/**
 * The nearest of the element and its ancestors, as rendered, that passes the test.
 * @param {Element | null} element
 * @param {(candidate: Element) => boolean} test
 */
export function closest(element, test) {
  while (element && !test(element)) element = element.assignedSlot ?? parentOf(element);
  return element;
}

/**
 * Visits the nodes that are rendered as the element's children.
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
export function eachChild(element, visit) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : null;
  if (assigned?.length) return assigned.forEach((child) => visit(child));
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

/**
 * The document, then each open shadow root.
 * @param {Document | ShadowRoot} root
 * @param {(Document | ShadowRoot)[]} found
 */
export function allRoots(root = document, found = []) {
  found.push(root);
  const elements = root.querySelectorAll("*");
  for (let i = 0, count = elements.length; i < count; i++) {
    const shadow = elements[i].shadowRoot;
    if (shadow) allRoots(shadow, found);
  }
  return found;
}

/**
 * Whether the node takes up room and is not hidden by style. Opacity does not count.
 * @param {Node} node
 * @returns {boolean}
 */
export function isVisible(node) {
  if (!(node instanceof Element)) {
    const range = document.createRange();
    range.selectNode(node);
    return hasArea(range.getBoundingClientRect());
  }
  if (node.checkVisibility({ visibilityProperty: true })) return hasArea(node.getBoundingClientRect());
  if (getComputedStyle(node).display !== "contents") return false;
  let visible = false;
  eachChild(node, (child) => (visible ||= isVisible(child)));
  return visible;
}

/** @param {Element} element */
export function requireVisible(element) {
  if (!isVisible(element)) throw notYet(`${describe(element)} is not visible`);
  return element;
}

/** @param {DOMRect} box */
export const hasArea = (box) => box.width > 0 && box.height > 0;

/**
 * All the text under a node, shown or not, with that of its shadow trees.
 * @param {Node} node
 * @returns {string}
 */
export function deepText(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || unrendered.has(node.localName)) return "";
  if (node instanceof HTMLInputElement) return node.type === "submit" || node.type === "button" ? node.value : "";
  let text = "";
  eachChild(node, (child) => (text += deepText(child)));
  return text;
}

/**
 * The text that a reader sees. innerText stops at shadow roots, so only trees with one are walked.
 * @param {Element} element
 */
export function shownText(element) {
  const aboveShadow = new Set();
  for (const root of allRoots()) {
    if (!(root instanceof ShadowRoot)) continue;
    for (const start of [root.host, ...root.querySelectorAll("slot")]) {
      closest(start, (ancestor) => aboveShadow.has(ancestor) || !aboveShadow.add(ancestor));
    }
  }
  /** @type {(parent: Element) => string} */
  const read = (parent) => {
    if (!aboveShadow.has(parent)) return parent instanceof HTMLElement ? parent.innerText : (parent.textContent ?? "");
    let text = "";
    eachChild(parent, (child) => {
      if (child instanceof Text) text += child.data.replace(/\s+/g, " ");
      if (!(child instanceof Element)) return;
      const { display } = getComputedStyle(child);
      if (child.localName === "br") text += "\n";
      else if (display === "contents" || (display.startsWith("inline") && child.checkVisibility())) text += read(child);
      else if (child.checkVisibility()) text += `\n${read(child)}\n`;
    });
    return text.replace(/ *\n[ \n]*/g, "\n");
  };
  return aboveShadow.has(element) ? read(element).trim() : read(element);
}

/**
 * A short form of an element, for messages.
 * @param {Element} element
 */
export function describe(element) {
  const attributes = ["id", "class", "type", "name"]
    .filter((name) => element.getAttribute(name))
    .map((name) => ` ${name}=${JSON.stringify(element.getAttribute(name)?.slice(0, 40))}`);
  return `<${element.localName}${attributes.join("")}>`;
}
