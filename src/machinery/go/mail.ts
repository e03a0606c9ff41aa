// Mail addresses the way Go's net/mail reads them: `a@b`, `Name <a@b>`, `a@b (Name)`, or a group with one of those in it.
import { parseAddress } from './address.js';

/** RFC 5322 allows lines of 998 characters. The bound keeps the patterns below from backtracking for long. */
const MAX_MAIL_ADDRESS_LENGTH = 4096;

const ATOM_CHARACTER = String.raw`[^\0-\x20\x7f()<>[\]:;@\\,".]`;
const DOT_ATOM = `${ATOM_CHARACTER}+(?:\\.${ATOM_CHARACTER}+)*`;
const QUOTED_CHARACTER = String.raw`(?:[^\0-\x08\x0a-\x1f\x7f"\\]|\\[^\0-\x08\x0a-\x1f\x7f])`;
const SPACE = '[ \\t]*';
const COMMENTS = String.raw`(?:\((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*\)${SPACE})*`;
/** A word ends only where the next character cannot go on with it. */
const WORD = `(?:(?:${ATOM_CHARACTER}|\\.)+(?!${ATOM_CHARACTER}|\\.)|"${QUOTED_CHARACTER}*")${SPACE}`;

const ADDRESS = `(?:${DOT_ATOM}|"${QUOTED_CHARACTER}+")@${SPACE}(?:${DOT_ATOM}|\\[([^\\]]*)\\])`;
const MAILBOX = `${SPACE}(?:${ADDRESS}|(?:${WORD})*<${SPACE}${ADDRESS}>)${SPACE}${COMMENTS}`;
const WHOLE = new RegExp(`^(?:${MAILBOX}|${SPACE}(?:${WORD})+:${MAILBOX};${SPACE}${COMMENTS})$`);

export function isMailAddress(text: string): boolean {
  const match = text.length > MAX_MAIL_ADDRESS_LENGTH ? null : WHOLE.exec(text);
  if (match === null) return false;
  const literal = match.slice(1).find((group: string | undefined) => group !== undefined);
  return literal === undefined || parseAddress(literal) !== undefined;
}
