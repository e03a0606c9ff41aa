import { unescape } from 'node:querystring';
import {
  EVENT_ID,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
  type DocumentEvent,
  type Event,
  type MappingEvent,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import { messageOf } from '../../errors/message-of.js';
import { scaledTo } from '../../object-size.js';
import { Malformed, MAX_BODY_DEPTH, tooDeep } from '../document.js';
import { indentContinuations, MAX_NODES, tooManyNodes } from './indent.js';
import { CORE, STRING_TAG, type YamlScalar } from './scalars.js';

/** A node as it was written: repeated keys, merge keys and aliases are still there. An alias may make a cycle. */
export type YamlNode = Anchorable | { readonly kind: 'alias'; readonly line: number; readonly target: Anchorable };

type Anchorable = (YamlScalar & { readonly kind: 'scalar'; readonly line: number }) | YamlCollection;

/** It has no tag, because Kubernetes ignores that of a collection. */
export interface YamlCollection {
  readonly kind: 'sequence' | 'mapping';
  readonly line: number;
  /** In a mapping, each key is followed by its value. */
  readonly children: YamlNode[];
}

/** The parser also counts the innermost scalar, and its tries at reading a value as a key. */
const PARSER_MAX_DEPTH = MAX_BODY_DEPTH + 3;
/** A YAML tag. None that means anything is longer, and a `%TAG` prefix would cost its length at each use. */
const MAX_TAG_LENGTH = 100;

/** The root of each document. Throws Malformed. */
export function parseTrees(written: string, maxObjectBytes: number): YamlNode[] {
  // js-yaml does not measure the indentation of the first line, so an empty one goes before it.
  const text = indentContinuations(`\n${withPlainLineBreaks(written)}`, maxObjectBytes);
  const builder = new TreeBuilder(text, scaledTo(maxObjectBytes, MAX_NODES));
  for (const event of eventsOf(text)) builder.add(event);
  return builder.roots;
}

const lineAt = (text: string, position: number): number => text.slice(0, position + 1).split('\n').length;

/** Kubernetes has YAML 1.1's three further line breaks. Throws Malformed where one would change a value. */
function withPlainLineBreaks(written: string): string {
  const text = written.replace(/^\ufeff/, '').replace(/\r\n?|\u0085/g, '\n');
  const at = text.search(/[ \t\n][\u2028\u2029]|[\u2028\u2029][ \t\n]/);
  if (at < 0) return text;
  const line = lineAt(text, at);
  throw new Malformed(`line ${line} has a Unicode line or paragraph separator: write it as "\\L" or "\\P", in quotes`);
}

function eventsOf(text: string): Event[] {
  try {
    return parseEvents(text, { maxDepth: PARSER_MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new Malformed(`invalid YAML: ${messageOf(error)}`);
    if (error.reason.includes('maxDepth')) throw tooDeep(MAX_BODY_DEPTH);
    // It counts from 0, and so makes up for the empty first line.
    throw syntaxError(text, error.mark?.line ?? 1, error.reason);
  }
}

function syntaxError(text: string, line: number, reason: string): Malformed {
  // Text copied from a web page has no-break spaces. They look like spaces, and YAML takes them for letters.
  const at = text.search(/(?:^|[:-])\u00a0/m);
  const hint = at < 0 ? '' : ` (line ${lineAt(text, at) - 1} has a no-break space: use an ordinary one)`;
  return new Malformed(`invalid YAML: line ${line}: ${reason.slice(0, 200)}${hint}`);
}

/** The text of a scalar, corrected in the two cases where js-yaml and Kubernetes differ. */
function textOf(source: string, event: ScalarEvent): string {
  const quoted = event.style === SCALAR_STYLE.DOUBLE_QUOTED ? source.slice(event.valueStart, event.valueEnd) : '';
  if (quoted.includes('\\\n')) {
    // js-yaml drops the empty lines after an escaped line break, so they are spelled out.
    const spelledOut = quoted.replace(/\\(?:\n([ \t\n]*\n)|[^])/g, (escape, empty?: string) =>
      empty === undefined ? escape : `${empty.replace(/[ \t]*\n/g, '\\n')}\\\n`,
    );
    return getScalarValue(spelledOut, { ...event, valueStart: 0, valueEnd: spelledOut.length });
  }
  // js-yaml ends a block scalar with a line break even where the text ends without one.
  const value = getScalarValue(source, event);
  const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
  const hasAddedBreak = isBlock && event.valueEnd === source.length && !source.endsWith('\n');
  return hasAddedBreak && value.endsWith('\n') ? value.slice(0, -1) : value;
}

class TreeBuilder {
  readonly roots: YamlNode[] = [];
  readonly #text: string;
  readonly #maxNodes: number;
  /** The children of each collection that is open. */
  readonly #open: YamlNode[][] = [];
  readonly #anchors = new Map<string, Anchorable>();
  #tagPrefixes = new Map<string, string>();
  #nodes = 0;
  #line = 0;
  #lineEnd = 0;

  constructor(text: string, maxNodes: number) {
    this.#maxNodes = maxNodes;
    this.#text = text;
  }

  add(event: Event): void {
    if (event.type === EVENT_ID.DOCUMENT) {
      this.#startDocument(event);
    } else if (event.type === EVENT_ID.POP) {
      this.#open.pop();
    } else if (event.type === EVENT_ID.ALIAS) {
      const [name, line] = [this.#text.slice(event.anchorStart, event.anchorEnd), this.#lineOf(event.anchorStart)];
      const target = this.#anchors.get(name);
      if (target === undefined) throw syntaxError(this.#text, line, `unidentified alias "${name}"`);
      this.#append({ kind: 'alias', line, target });
    } else {
      const node = event.type === EVENT_ID.SCALAR ? this.#scalar(event) : this.#collection(event);
      if (event.anchorStart >= 0) this.#anchors.set(this.#text.slice(event.anchorStart, event.anchorEnd), node);
      this.#append(node);
      if (node.kind !== 'scalar') this.#open.push(node.children);
    }
  }

  #startDocument({ directives }: DocumentEvent): void {
    this.#anchors.clear();
    this.#tagPrefixes = new Map([['!!', CORE]]);
    for (const each of directives) if (each.kind === 'tag') this.#tagPrefixes.set(each.handle, each.prefix);
    this.#open.push(this.roots);
  }

  #append(node: YamlNode): void {
    if (++this.#nodes > this.#maxNodes) throw tooManyNodes(this.#maxNodes);
    this.#open.at(-1)?.push(node);
  }

  #collection({ type, start }: SequenceEvent | MappingEvent): YamlCollection {
    return { kind: type === EVENT_ID.SEQUENCE ? 'sequence' : 'mapping', line: this.#lineOf(start), children: [] };
  }

  #scalar(event: ScalarEvent): Anchorable {
    const text = textOf(this.#text, event);
    return { kind: 'scalar', line: this.#lineOf(event.valueStart), text, tag: this.#tagOf(event) };
  }

  #tagOf({ tagStart, tagEnd, style }: ScalarEvent): string | undefined {
    if (tagStart < 0) return style === SCALAR_STYLE.PLAIN ? undefined : STRING_TAG;
    const written = this.#text.slice(tagStart, tagEnd);
    const handle = written.slice(0, written.lastIndexOf('!') + 1);
    const tag = written.startsWith('!<')
      ? written.slice(2, -1)
      : (this.#tagPrefixes.get(handle) ?? handle) + written.slice(handle.length);
    return tag.length > MAX_TAG_LENGTH ? STRING_TAG : unescape(tag);
  }

  /** Events come in the order of the text. An empty scalar has no position, and gets the line of the node before. */
  #lineOf(position: number): number {
    while (this.#lineEnd >= 0 && this.#lineEnd < position) {
      this.#line++;
      this.#lineEnd = this.#text.indexOf('\n', this.#lineEnd + 1);
    }
    return this.#line;
  }
}
