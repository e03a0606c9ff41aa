import { FAILSAFE_SCHEMA, loadAll, Type, YAMLException, type EventType, type State } from 'js-yaml';
import { isList, isRecord } from '../json.js';
import { Malformed, MAX_BODY_DEPTH, tooDeep } from './document.js';
import { mendScalar, withPlainLineBreaks } from './yaml-line-breaks.js';
import { PLAIN, STRING_TAG, YamlScalar } from './yaml-scalars.js';

/** A place in a document. Aliases share what they hold with its anchor, so a tree may have cycles. */
export interface YamlNode {
  /** A YamlScalar, null, or a collection: see `itemsOf` and `entriesOf`. */
  readonly content: unknown;
  readonly line: number;
  readonly isAlias: boolean;
}

/** The loader also counts the innermost scalar, and its tries at reading a value as a key. */
const LOADER_MAX_DEPTH = MAX_BODY_DEPTH + 3;

/** Enough for 3 MiB of lines such as `replicas: 10`. Denser text would keep other requests waiting for seconds. */
const MAX_NODES = 500_000;

/** Leaves scalars unread. Like Kubernetes, it ignores the tag of a collection. */
const UNREAD = FAILSAFE_SCHEMA.extend({
  implicit: [new Type('plain', { kind: 'scalar', construct: (content) => tagged(content, PLAIN) })],
  explicit: [
    new Type(STRING_TAG, { kind: 'scalar', construct: (content) => tagged(content, STRING_TAG) }),
    new Type('', { kind: 'scalar', multi: true, construct: tagged }),
    new Type('', { kind: 'sequence', multi: true }),
    new Type('', { kind: 'mapping', multi: true }),
  ],
});

function tagged(content: unknown, tag = STRING_TAG): YamlScalar {
  // This is what a scalar on the line after its tag comes as.
  if (content instanceof LoadedNode) return tagged(content.content, tag);
  if (content instanceof YamlScalar) return new YamlScalar(content.text, tag);
  return new YamlScalar(typeof content === 'string' ? content : '', tag);
}

/** What the loader has just read from `start` on, as Kubernetes would have read it. */
function contentOf(state: State, text: string, start: number): unknown {
  const content: unknown = state.result;
  const end = state.position;
  // A bare `!` makes a string even of nothing.
  if (!state.kind) return content === null && 'tag' in state && state.tag === '!' ? '' : content;
  if (typeof content === 'string') return mendScalar(content, text, start, end);
  if (!(content instanceof YamlScalar) || content.tag === PLAIN) return content;
  return new YamlScalar(mendScalar(content.text, text, start, end), content.tag);
}

class LoadedNode implements YamlNode {
  readonly content: unknown;
  readonly line: number;
  readonly isAlias: boolean;
  readonly #keys: YamlNode[];

  constructor(content: unknown, line: number, isAlias: boolean, keys: YamlNode[]) {
    if (content instanceof LoadedNode) this.content = content.content;
    else this.content = typeof content === 'string' ? new YamlScalar(content, STRING_TAG) : content;
    this.line = line;
    this.isAlias = isAlias;
    this.#keys = keys;
  }

  /** Without one, the loader would not call `toString`. */
  get [Symbol.toStringTag](): string {
    return LoadedNode.name;
  }

  /** The loader files an entry under this. A fresh number each time keeps repeated keys apart, and in order. */
  toString(): string {
    return String(this.#keys.push(this) - 1);
  }
}

/**
 * The syntax of YAML text, with its repeated keys, merge keys and aliases as they were written. js-yaml 4 reads it,
 * because it takes linear time and, like Kubernetes, does not mind how a `[` or a quoted string goes on in later lines.
 */
export class YamlTree {
  readonly documents: readonly YamlNode[];
  readonly #keys: YamlNode[] = [];

  /** Throws Malformed. */
  constructor(written: string) {
    const text = withPlainLineBreaks(written);
    const lines: number[] = [];
    const starts: number[] = [];
    let nodes = 0;
    const listener = (event: EventType, state: State): void => {
      if (event === 'open') {
        lines.push(state.line + 1);
        starts.push(state.position);
        return;
      }
      const [line, start] = [lines.pop() ?? 0, starts.pop() ?? 0];
      const content = contentOf(state, text, start);
      const isAlias = !state.kind && state.result !== null;
      if (content instanceof LoadedNode && !isAlias) return;
      if (++nodes > MAX_NODES)
        throw new Malformed(`the YAML holds more than ${MAX_NODES} keys and values: send it as JSON`);
      state.result = new LoadedNode(content, line, isAlias, this.#keys);
    };
    const options = { schema: UNREAD, maxDepth: LOADER_MAX_DEPTH, listener };
    try {
      this.documents = loadAll(text, undefined, options).map(toNode);
    } catch (error) {
      throw error instanceof YAMLException ? syntaxError(error, text) : error;
    }
  }

  /** Undefined unless the node holds a sequence. */
  itemsOf({ content }: YamlNode): YamlNode[] | undefined {
    return isList(content) ? content.map(toNode) : undefined;
  }

  isMapping({ content }: YamlNode): boolean {
    return isRecord(content) && !(content instanceof YamlScalar);
  }

  /** The node must hold a mapping. */
  entriesOf({ content }: YamlNode): (readonly [key: YamlNode, value: YamlNode])[] {
    if (!isRecord(content)) return [];
    return Object.keys(content).map((id) => [toNode(this.#keys[Number(id)] ?? null), toNode(content[id])]);
  }
}

/** The loader does not announce a missing value, nor the mapping in `[a: 1]`. */
const toNode = (content: unknown): YamlNode =>
  content instanceof LoadedNode ? content : { content, line: 0, isAlias: false };

function syntaxError({ reason, mark }: YAMLException, text: string): Malformed {
  if (reason.includes('maxDepth')) return tooDeep(MAX_BODY_DEPTH);
  return new Malformed(`invalid YAML: line ${mark.line + 1}: ${reason.slice(0, 200)}${noBreakSpaceHint(text)}`);
}

/** Text copied from a web page has them. They look like spaces, and YAML takes them for letters. */
function noBreakSpaceHint(text: string): string {
  const at = text.search(/(?:^|[:-])\u00a0/m);
  if (at < 0) return '';
  return ` (line ${text.slice(0, at).split('\n').length} has a no-break space: use an ordinary one)`;
}
