// Roles, accessible names and states, after HTML-AAM and accname. Chromium's own accessibility tree
// is many times slower to read on a large page.
import { allRoots, closest, eachChild, squeeze, unrendered } from "./dom.js";

/** @param {string} list */
export const words = (list) => new Set(list.split(/\s+/));

export const knownRoles = words(`alert alertdialog application article banner blockquote button caption cell
  checkbox code columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed
  figure form generic grid gridcell group heading iframe img insertion link list listbox listitem log main marquee
  math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar
  radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status
  strong subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree
  treegrid treeitem`);

/** Roles that their content names. */
export const namedByContent = words(`button cell checkbox columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem`);

/** @type {Record<string, string>} */
const inputRoles = {
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};

/** @param {Element} element */
const hasOwnName = (element) => ["aria-label", "aria-labelledby", "title"].some((name) => element.hasAttribute(name));

/** @param {Element} element */
const isSectioned = (element) => element.parentElement?.closest("article,aside,main,nav,section");

/** @type {Map<string, string | ((element: any) => string)>} */
const implicitRoles = new Map(Object.entries({
  article: "article", aside: "complementary", blockquote: "blockquote", button: "button", caption: "caption",
  dd: "definition", details: "group", dialog: "dialog", dt: "term", fieldset: "group", figure: "figure",
  frame: "iframe", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  hr: "separator", iframe: "iframe", li: "listitem", main: "main", math: "math", menu: "list", meter: "meter",
  nav: "navigation", ol: "list", optgroup: "group", option: "option", output: "status", p: "paragraph",
  progress: "progressbar", search: "search", summary: "button", table: "table", td: "cell",
  textarea: "textbox", tr: "row", ul: "list",
  a: (/** @type {Element} */ e) => (e.hasAttribute("href") ? "link" : ""),
  footer: (/** @type {Element} */ e) => (isSectioned(e) ? "" : "contentinfo"),
  form: (/** @type {Element} */ e) => (hasOwnName(e) ? "form" : ""),
  header: (/** @type {Element} */ e) => (isSectioned(e) ? "" : "banner"),
  img: (/** @type {Element} */ e) => (e.getAttribute("alt") === "" && !hasOwnName(e) ? "" : "img"),
  input: (/** @type {HTMLInputElement} */ e) => inputRoles[e.type] ?? (e.list ? "combobox" : "textbox"),
  section: (/** @type {Element} */ e) => (hasOwnName(e) ? "region" : ""),
  select: (/** @type {HTMLSelectElement} */ e) => (e.multiple || e.size > 1 ? "listbox" : "combobox"),
  svg: (/** @type {Element} */ e) => (hasOwnName(e) || e.querySelector(":scope > title") ? "img" : ""),
  th: (/** @type {HTMLTableCellElement} */ e) =>
    e.scope.startsWith("row") || (!e.scope && e.nextElementSibling?.localName === "td") ? "rowheader" : "columnheader",
}));

/**
 * The element's role, or "" if it only groups or styles its content.
 * @param {Element} element
 * @returns {string}
 */
export function roleOf(element) {
  for (const role of element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? []) {
    if (knownRoles.has(role)) return role;
    if (role === "image") return "img";
    // ARIA ignores these two on anything that takes focus.
    if ((role === "none" || role === "presentation") && !element.matches("a[href],button,input,select,textarea,iframe")) return "";
  }
  const implicit = implicitRoles.get(element.localName);
  if (implicit !== undefined) return typeof implicit === "string" ? implicit : implicit(element);
  return element.hasAttribute("contenteditable") && /** @type {HTMLElement} */ (element).isContentEditable ? "textbox" : "";
}

/** @param {Element} element */
export const hidesSubtree = (element) => element.getAttribute("aria-hidden") === "true" || element.hasAttribute("inert");

/** @param {Element} element */
export const isDisabled = (element) =>
  element.matches(":disabled") || closest(element, (e) => e.getAttribute("aria-disabled") === "true") !== null;

/**
 * What a form control holds. A password is never read out.
 * @param {Element} element
 * @returns {string | undefined}
 */
export function valueOf(element) {
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLMeterElement || (element instanceof HTMLProgressElement && element.position >= 0)) return String(element.value);
  if (!(element instanceof HTMLInputElement)) return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
  if (element.type === "password") return element.value && "••••••";
  if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
  return ["button", "checkbox", "radio"].includes(inputRoles[element.type]) ? undefined : element.value;
}

/** The child that names each of these elements. */
const captionTags = new Map([["fieldset", "legend"], ["figure", "figcaption"], ["svg", "title"], ["table", "caption"]]);

/** Computes names for one unchanging state of the document. */
export class Namer {
  /**
   * `element.labels` scans the document each time, which is quadratic on a large form.
   * @type {Map<Element, Element[]> | undefined}
   */
  #labels;

  /** Each labelled control, with its label elements. */
  get labels() {
    if (this.#labels) return this.#labels;
    this.#labels = new Map();
    for (const root of allRoots()) {
      for (const label of root.querySelectorAll("label")) {
        const { control } = label;
        if (control) this.#labels.set(control, [...(this.#labels.get(control) ?? []), label]);
      }
    }
    return this.#labels;
  }

  /**
   * @param {Element} element
   * @param {boolean} fromContent whether the content may name it
   */
  name(element, fromContent) {
    const name =
      this.label(element) ||
      this.#native(element) ||
      (fromContent && squeeze(this.#content(element, element))) ||
      element.getAttribute("title") ||
      element.getAttribute("placeholder");
    return name ? squeeze(name) : "";
  }

  /**
   * The text of aria-labelledby, aria-label or the label elements.
   * @param {Element} element
   */
  label(element) {
    const root = /** @type {Document} */ (element.getRootNode());
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    /** @type {(sources: (Element | null)[]) => string} */
    const join = (sources) =>
      squeeze(sources.map((source) => source && (source.getAttribute("aria-label") ?? this.#content(source, element))).join(" "));
    const labels = "labels" in element ? this.labels.get(element) : undefined;
    return (
      (ids.length > 0 && join(ids.map((id) => root.getElementById(id)))) ||
      element.getAttribute("aria-label")?.trim() ||
      (labels ? join(labels) : "")
    );
  }

  /**
   * @param {Element} element
   * @returns {string}
   */
  #native(element) {
    const tag = element.localName;
    if (tag === "img") return element.getAttribute("alt") ?? "";
    if (tag === "option" || tag === "optgroup") return /** @type {HTMLOptionElement} */ (element).label ?? "";
    if (element instanceof HTMLInputElement) {
      if (element.type === "file") return "Choose File";
      if (inputRoles[element.type] !== "button") return "";
      return element.alt || element.value || { submit: "Submit", image: "Submit", reset: "Reset" }[element.type] || "";
    }
    const captionTag = captionTags.get(tag);
    for (let child = captionTag ? element.firstElementChild : null; child; child = child.nextElementSibling) {
      if (child.localName === captionTag) return this.#content(child, element);
    }
    return "";
  }

  /**
   * @param {Element} parent
   * @param {Element} named left out, for a control inside its own label
   * @returns {string}
   */
  #content(parent, named) {
    let text = "";
    eachChild(parent, (child) => {
      if (child instanceof Text) text += child.data;
      if (!(child instanceof Element) || child === named || unrendered.has(child.localName) || hidesSubtree(child)) return;
      const { display, visibility } = getComputedStyle(child);
      if (display === "none" || visibility !== "visible") return;
      const part =
        valueOf(child) ??
        (child.getAttribute("aria-label") || this.#native(child) || this.#content(child, named) || child.getAttribute("title") || "");
      text += (display === "inline" || display === "contents") && child.localName !== "br" ? part : ` ${part} `;
    });
    return text;
  }
}

/** The open modal dialog that is on top, which makes all else inert. Its backdrop takes any hit. */
export function topModal() {
  const open = document.querySelector("dialog:modal");
  return open && (document.elementFromPoint(0, 0)?.closest("dialog:modal") ?? open);
}
