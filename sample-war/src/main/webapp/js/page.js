/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element with id ${id}`);
  return element;
}

/**
 * Creates an element. String children become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Sends a request to the shop and returns the parsed body, or undefined for status 204.
 * @template T
 * @param {string} path
 * @param {string} [method]
 * @returns {Promise<T>}
 */
export async function requestJson(path, method = "GET") {
  const response = await fetch(path, { method });
  if (!response.ok) throw new Error(`${method} ${path} returned status ${response.status}`);
  return response.status === 204 ? /** @type {T} */ (undefined) : response.json();
}
