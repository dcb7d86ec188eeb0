// Arithmetic, and numbers as words.

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(value: number, period: number) => number} */
export const wrap = (value, period) => ((value % period) + period) % period;

/** The shortest way round to `offset`. @type {(offset: number, period: number) => number} */
export const shortest = (offset, period) => wrap(offset + period / 2, period) - period / 2;

/** @type {(values: number[] | Float64Array) => number} */
export function sum(values) {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** The largest of `values`, and at least 1. @type {(values: number[] | Float64Array) => number} */
export function maximum(values) {
  let most = 1;
  for (const value of values) if (value > most) most = value;
  return most;
}

/** @type {(value: number) => string} */
export const whole = (value) => `${Math.round(value)}`.replace(/\B(?=(\d{3})+$)/g, ",");

/** @type {(value: number) => string} */
export const signed = (value) => (value < 0 ? "−" : value > 0 ? "+" : "") + whole(Math.abs(value));

/** As in 950, 12.3k and 1.25M. @type {(value: number) => string} */
export function abbreviated(value) {
  if (value < 1000) return whole(value);
  const [unit, letter] = value < 999_500 ? [1e3, "k"] : [1e6, "M"];
  return Number((value / unit).toPrecision(3)) + letter;
}

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(100 * share)}%`;
