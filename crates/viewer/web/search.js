// Matching what the user typed against a text, in the list of games and among thoughts.

/** Lower case, with sizes as `32x32` and numbers without commas. @type {(text: string) => string} */
export const normalised = (text) =>
  text
    .toLowerCase()
    .replace(/(\d)\s*×\s*(?=\d)|(\d) x (?=\d)/g, "$1$2x")
    .replace(/(\d),(?=\d{3}\b)/g, "$1")
    .replace(/\s+/g, " ")
    .trim();

/** Whether `text` holds `term`. A number matches only whole, so `ship 7` is not in `ship 70`. @type {(text: string, term: string) => boolean} */
export function contains(text, term) {
  const isDigit = (/** @type {number} */ index) => /\d/.test(text.charAt(index));
  const splitsNumber = (/** @type {number} */ index) => isDigit(index - 1) && isDigit(index);
  for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) {
    if (term === "" || !(splitsNumber(at) || splitsNumber(at + term.length))) return true;
  }
  return false;
}
