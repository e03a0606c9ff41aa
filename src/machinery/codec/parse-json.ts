import { quote } from '../errors/field-errors.js';
import { messageOf } from '../errors/message-of.js';
import { atOnce, type Steps } from '../steps.js';
import {
  formatPath,
  Malformed,
  MAX_BODY_DEPTH,
  MAX_STRICT_ERRORS,
  refuseLossyNumber,
  tooDeep,
  type ParsedDocument,
} from './document.js';
import { closingQuote, parsingInPieces } from './json-pieces.js';
import { wellFormedJson } from './json-text.js';

/** `JSON.parse`, plus what it hides: duplicate keys, rounded numbers and depth. Throws Malformed. */
export const parseJson = (json: string): ParsedDocument => atOnce(parsingJson(json));

export function* parsingJson(json: string): Steps<ParsedDocument> {
  const text = wellFormedJson(json);
  let value: unknown;
  yield;
  try {
    value = yield* parsingInPieces(text);
  } catch (error) {
    throw error instanceof Malformed ? error : new Malformed(`invalid JSON: ${messageOf(error)}`);
  }
  yield;
  return { value, duplicates: yield* inspect(text) };
}

const CHARACTERS_PER_STEP = 1 << 20;
const NUMBER = /[-+.\deE]+/y;

/** The text is known to be valid, so it is enough to follow its brackets, commas and strings. */
function* inspect(text: string): Steps<string[]> {
  const duplicates = new Set<string>();
  const path: (string | number)[] = [];
  /** For each open bracket: the keys met so far, or undefined in a list. */
  const open: (Set<string> | undefined)[] = [];
  let [atKey, stepEnd] = [false, CHARACTERS_PER_STEP];

  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    const top = open.length - 1;
    if (char === '"') {
      const end = closingQuote(text, at);
      const keys = open[top];
      if (atKey && keys !== undefined) {
        const key = stringBetween(text, at, end);
        path[top] = key;
        if (keys.has(key) && duplicates.size < MAX_STRICT_ERRORS)
          duplicates.add(`duplicate field ${quote(formatPath(path))}`);
        keys.add(key);
      }
      atKey = false;
      at = end;
    } else if (char === '{' || char === '[') {
      if (open.push(char === '{' ? new Set() : undefined) > MAX_BODY_DEPTH) throw tooDeep(MAX_BODY_DEPTH);
      path.push(0);
      atKey = true;
    } else if (char === '}' || char === ']') {
      open.pop();
      path.pop();
      if (at < stepEnd) continue;
      stepEnd = at + CHARACTERS_PER_STEP;
      yield;
    } else if (char === ',') {
      if (open[top] === undefined) path[top] = Number(path[top]) + 1;
      atKey = true;
    } else if (char === '-' || (char >= '0' && char <= '9')) {
      NUMBER.lastIndex = at;
      NUMBER.test(text);
      refuseLossyNumber(text.slice(at, NUMBER.lastIndex), path);
      at = NUMBER.lastIndex - 1;
    }
  }
  return [...duplicates];
}

function stringBetween(text: string, opening: number, closing: number): string {
  const raw = text.slice(opening + 1, closing);
  return raw.includes('\\') ? String(JSON.parse(`"${raw}"`)) : raw;
}
