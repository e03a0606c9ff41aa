import { DEFAULT_MAX_OBJECT_BYTES, tooLargeForHeap } from '../object-size.js';
import type { Steps } from '../steps.js';

/** As in `{},`. */
const DENSE_BYTES_PER_VALUE = 3;
const BYTES_PER_STEP = 1 << 20;
const [QUOTE, BACKSLASH, COMMA, BRACE, BRACKET] = Buffer.from('"\\,{[');

/** Counts the values of a large body before they are made, since a parser that fills the heap ends the process. */
export class ValueBudget {
  #left: number;

  /** `denseBytes` is from `denseBytesOf`. A body that is no longer than that needs no counting. */
  static for(body: Buffer, denseBytes = DEFAULT_MAX_OBJECT_BYTES): ValueBudget | undefined {
    return body.length > denseBytes ? new ValueBudget(denseBytes / DENSE_BYTES_PER_VALUE) : undefined;
  }

  private constructor(values: number) {
    this.#left = values;
  }

  /** Throws 413. */
  spend(values: number): void {
    this.#left -= values;
    if (this.#left < 0) throw tooLargeForHeap();
  }

  /** Each value follows a comma or an opening bracket. Throws 413. */
  *spendOnJson(json: Buffer): Steps<void> {
    const scan = { at: 0, isInString: false };
    while (scan.at < json.length) {
      this.spend(valuesAhead(json, scan));
      yield;
    }
  }
}

function valuesAhead(json: Buffer, scan: { at: number; isInString: boolean }): number {
  let { at, isInString } = scan;
  let values = 0;
  for (const end = Math.min(json.length, at + BYTES_PER_STEP); at < end; at++) {
    const byte = json[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === COMMA || byte === BRACE || byte === BRACKET) values++;
  }
  Object.assign(scan, { at, isInString });
  return values;
}
