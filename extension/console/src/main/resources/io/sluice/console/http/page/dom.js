/** @typedef {Node | string | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | (() => unknown)>} Attributes */

/**
 * Creates an element, as in hyperscript. Strings become text nodes, so server data is never parsed as markup.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes `onclick` takes a function; false and null omit the attribute
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.onclick = value;
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export function createButton(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} text
 * @param {string} colorClass
 */
export function createBadge(text, colorClass = "") {
  return h("span", { class: `badge ${colorClass}` }, text);
}

/** @param {string} text */
export function createEmptyState(text) {
  return h("p", { class: "empty" }, text);
}

/**
 * Creates a table whose first column is the row label and whose other columns are numeric.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function createTable(headings, rows) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h(
    "div",
    { class: "scroll-container" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** @param {string} id */
export function getElement(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Reconciles the children of `parent` with `children`, mutating only the differences, so that focus, text selection
 * and a click in progress survive each refresh.
 * @param {Element} parent
 * @param {...Child} children
 */
export function renderChildren(parent, ...children) {
  const nextNodes = toNodes(children);
  nextNodes.forEach((next, index) => {
    const current = parent.childNodes[index];
    if (!current) {
      parent.append(next);
    } else if (current instanceof Element && next instanceof Element && current.tagName === next.tagName) {
      patchElement(current, next);
    } else if (!current.isEqualNode(next)) {
      current.replaceWith(next);
    }
  });
  while (parent.childNodes.length > nextNodes.length) {
    parent.lastChild?.remove();
  }
}

/**
 * @param {Element} current
 * @param {Element} next
 */
function patchElement(current, next) {
  for (const name of current.getAttributeNames().filter((name) => !next.hasAttribute(name))) {
    current.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (current.getAttribute(name) !== value) {
      current.setAttribute(name, value);
    }
  }
  if (current instanceof HTMLElement && next instanceof HTMLElement) {
    current.onclick = next.onclick;
  }
  renderChildren(current, ...next.childNodes);
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function toNodes(child) {
  if (Array.isArray(child)) {
    return child.flatMap(toNodes);
  }
  if (!child) {
    return [];
  }
  return [typeof child === "string" ? document.createTextNode(child) : child];
}
