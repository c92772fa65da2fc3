// JSON in which a number keeps its digits.

import { randomName } from "./bytes.js";

/** A number with a fraction and more digits than a double holds. It travels as a JSON number. */
export class Decimal {
  constructor(readonly digits: string) {
    if (!/^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(digits)) {
      throw new RangeError(`'${digits}' is not a number`);
    }
  }

  toString(): string {
    return this.digits;
  }
}

/** A number is read as a `number` if that keeps its digits, and else as a bigint or a Decimal. */
export type Value = null | boolean | number | bigint | Decimal | string | Value[] | Fields;
export interface Fields {
  [name: string]: Value;
}

// Node.js 18 shows a reviver no source text, so a long number passes through as a marked string.
const MARK = randomName();
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");
const LONG = /[\d.]{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function exact(digits: string): number | bigint | Decimal {
  const number = Number(digits);
  if (/[eE]/.test(digits)) return number;
  if (!digits.includes(".")) return Number.isSafeInteger(number) ? number : BigInt(digits);
  return String(number) === digits ? number : new Decimal(digits);
}

export function parse(text: string): unknown {
  if (!LONG.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || !LONG.test(token) ? token : `"${MARK}${token}"`,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? exact(value.slice(MARK.length)) : value,
  );
}

export function stringify(document: unknown): string {
  const text = JSON.stringify(document, (_, value: unknown) => {
    // It would be written as null, which clears a field.
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new RangeError(`a number must be finite, not ${value}`);
    }
    return typeof value === "bigint" || value instanceof Decimal ? MARK + value.toString() : value;
  });
  return text.replace(MARKED, "$1");
}
