/** @typedef {{ challenge: string, zeroBits: number }} Challenge */

let proof = "";

/** Reads the price list, solving a challenge if the server issues one, and returns a description of the result. */
export async function readPrices() {
  let response = await fetchPrices();
  let detail = proof ? "with the same proof" : "with no challenge";
  if (response.status === 429) {
    /** @type {Challenge} */
    const challenge = await response.json();
    const nonce = await findNonce(challenge);
    proof = `${challenge.challenge}:${nonce}`;
    detail = `after solving a challenge in ${nonce + 1} hashes`;
    response = await fetchPrices();
  }
  if (!response.ok) throw new Error(`GET api/prices returned status ${response.status}`);
  /** @type {{ products: unknown[] }} */
  const { products } = await response.json();
  return `Your browser read ${products.length} prices ${detail}.`;
}

function fetchPrices() {
  return fetch("api/prices", { headers: { "X-Proof": proof } });
}

/** @param {Challenge} challenge */
async function findNonce({ challenge, zeroBits }) {
  const encoder = new TextEncoder();
  for (let nonce = 0; ; nonce++) {
    const hash = await crypto.subtle.digest("SHA-256", encoder.encode(`${challenge}:${nonce}`));
    if (Math.clz32(new DataView(hash).getUint32(0)) >= zeroBits) return nonce;
  }
}
