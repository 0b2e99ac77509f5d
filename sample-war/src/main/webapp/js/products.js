import { createElement, getElement, requestJson } from "./page.js";

/** @typedef {{ id: string, name: string, priceEuros: number }} Product */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const priceFormat = new Intl.NumberFormat("en", { style: "currency", currency: "EUR", maximumFractionDigits: 0 });

export async function loadProducts() {
  /** @type {{ products: Product[] }} */
  const { products } = await requestJson("api/catalog");
  getElement("products").replaceChildren(...products.map(renderProduct));
}

/** @param {Product} product */
function renderProduct(product) {
  const image = document.createElementNS(SVG_NAMESPACE, "svg");
  image.ariaHidden = "true";
  image.appendChild(document.createElementNS(SVG_NAMESPACE, "use")).setAttribute("href", `products.svg#${product.id}`);
  return createElement(
    "li",
    {},
    image,
    createElement("b", {}, product.name),
    createElement("span", {}, priceFormat.format(product.priceEuros)),
  );
}
