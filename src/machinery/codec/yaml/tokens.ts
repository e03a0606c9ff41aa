// Each function gives the token that starts at that position, or '' if there is none. No pattern here repeats a group
// without a bound, which would overflow the stack on a scalar of some megabytes.

const ANCHOR_OR_TAG = /!<[^<> \t\n]*>|(?:&|!(?!<))[^ \t\n,[\]{}]*/.source;
const PROPERTIES = new RegExp(`(?:(?:${ANCHOR_OR_TAG})(?:[ \\t]+|(?=\\n))){0,2}`, 'y');
const FLOW_MARK = new RegExp(`${ANCHOR_OR_TAG}|[,[\\]{}:?]`, 'y');
const INDICATOR = /[-?:](?=[ \t\n])/y;
const COLON = /[ \t]*:(?=[ \t\n])/y;
const IN_DOUBLE_QUOTES = /(?:[^"\\]+|\\[^]){1,1000}/y;
const IN_SINGLE_QUOTES = /(?:[^']+|''){1,1000}/y;
const PLAIN_KEY = /[^ \t\n"'[{#|>&!][^]*?(?=\n|:[ \t\n]|[ \t]#|$)/y;
const PLAIN_IN_BRACKETS = /[^]+?(?=[,[\]{}]|:[ \t\n,[\]{}]|[ \t\n]#|$)/y;

/** The pattern must be sticky. */
export function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

/** A node's anchor and tag. */
export const propertiesAt = (text: string, at: number): string => matchAt(PROPERTIES, text, at);

/** A `-`, or a key with its `:`. */
export function parentAt(text: string, at: number): string {
  const indicator = matchAt(INDICATOR, text, at);
  if (indicator) return indicator;
  const keyStart = at + propertiesAt(text, at).length;
  const keyEnd = keyStart + (quotedAt(text, keyStart) || matchAt(PLAIN_KEY, text, keyStart)).length;
  const colon = keyEnd > keyStart ? matchAt(COLON, text, keyEnd) : '';
  return colon && text.slice(at, keyEnd + colon.length);
}

/** What comes next inside brackets, other than a space or a comment. */
export const flowTokenAt = (text: string, at: number): string =>
  quotedAt(text, at) || matchAt(FLOW_MARK, text, at) || withoutTrailingSpace(matchAt(PLAIN_IN_BRACKETS, text, at));

function quotedAt(text: string, at: number): string {
  const quote = text.charAt(at);
  if (quote !== '"' && quote !== "'") return '';
  const inside = quote === '"' ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES;
  let end = at + 1;
  for (let run = matchAt(inside, text, end); run; run = matchAt(inside, text, end)) end += run.length;
  return text[end] === quote ? text.slice(at, end + 1) : '';
}

/** `trimEnd` would take a no-break space too, which YAML counts as a letter. */
function withoutTrailingSpace(token: string): string {
  let end = token.length;
  while (end > 0 && ' \t\n'.includes(token.charAt(end - 1))) end--;
  return token.slice(0, end);
}
