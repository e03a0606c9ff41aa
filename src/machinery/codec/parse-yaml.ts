import { quote } from '../errors/field-errors.js';
import { messageOf } from '../errors/message-of.js';
import { setOwn } from '../json.js';
import { DEFAULT_MAX_OBJECT_BYTES } from '../object-size.js';
import {
  Malformed,
  MAX_BODY_DEPTH,
  MAX_STRICT_ERRORS,
  type ParsedDocument,
  refuseLossyNumber,
  tooDeep,
} from './document.js';
import { isMergeKey, numericKey, readScalar, type IntegerCheck } from './yaml/scalars.js';
import { parseTrees, type YamlCollection, type YamlNode } from './yaml/tree.js';

/** About what the punctuation around a value takes in JSON. */
const BYTES_PER_VALUE = 4;

/** Reads one YAML document as the JSON that Kubernetes would make of it. Throws Malformed. */
export function parseYaml(text: string, maxObjectBytes = DEFAULT_MAX_OBJECT_BYTES): ParsedDocument {
  const [document, ...others] = parseTrees(text, maxObjectBytes).filter((root) => !isBlank(root));
  if (others.length > 0) {
    throw new Malformed(
      `the body holds ${others.length + 1} YAML documents, separated by "---": send each in a request of its own`,
    );
  }
  // Aliases may stand for as much as a whole body may hold.
  return new Reader(maxObjectBytes, refuseLossyNumber).readDocument(document);
}

/** Reads the first document of a file of settings, where a number that is too large is rounded. Throws Malformed. */
export function parseYamlFile(text: string): ParsedDocument & { readonly documentCount: number } {
  const documents = parseTrees(text, DEFAULT_MAX_OBJECT_BYTES).filter((root) => !isBlank(root));
  const reader = new Reader(DEFAULT_MAX_OBJECT_BYTES, () => undefined);
  return { ...reader.readDocument(documents[0]), documentCount: documents.length };
}

/** Reads every document of a file of settings. `maxBytes` scales the bounds on the text as a whole. Throws Malformed. */
export const parseYamlDocuments = (text: string, maxBytes = DEFAULT_MAX_OBJECT_BYTES): ParsedDocument[] =>
  parseTrees(text, maxBytes).map((root) => new Reader(DEFAULT_MAX_OBJECT_BYTES, () => undefined).readDocument(root));

/** Where parsing failed. The rest of the error may quote the text, and so a secret. */
export const lineOfYamlError = (error: unknown): string | undefined =>
  /^(?:invalid YAML: )?(line \d+)/.exec(messageOf(error))?.[1];

const isBlank = (node: YamlNode): boolean => node.kind === 'scalar' && node.text === '' && node.tag === undefined;

const targetOf = (node: YamlNode) => (node.kind === 'alias' ? node.target : node);

/** Makes a tree into data. Each alias gets a copy of its own. */
class Reader {
  readonly #duplicates: string[] = [];
  readonly #path: (string | number)[] = [];
  /** The collections that are being read. */
  readonly #open: YamlNode[] = [];
  #openAliases = 0;
  #aliasedBytes = 0;
  readonly #maxAliasedBytes: number;
  readonly #checkInteger: IntegerCheck;

  constructor(maxAliasedBytes: number, checkInteger: IntegerCheck) {
    this.#maxAliasedBytes = maxAliasedBytes;
    this.#checkInteger = checkInteger;
  }

  readDocument(root: YamlNode | undefined): ParsedDocument {
    return { value: root === undefined ? null : this.read(root), duplicates: this.#duplicates };
  }

  read(node: YamlNode): unknown {
    const target = targetOf(node);
    this.#charge(node);
    if (target.kind === 'scalar') return readScalar(target, this.#path, this.#checkInteger);
    if (target.kind === 'sequence') {
      return this.#inside(node, () => target.children.map((item, index) => this.#readAt(index, item)));
    }
    const record = {};
    this.#inside(node, () => this.#fill(record, target));
    return record;
  }

  #readAt(step: string | number, node: YamlNode): unknown {
    this.#path.push(step);
    const value = this.read(node);
    this.#path.pop();
    return value;
  }

  #fill(record: Record<string, unknown>, { children }: YamlCollection): void {
    const written = new Set<string>();
    for (const [index, value] of children.entries()) {
      const keyNode = index % 2 === 1 ? children[index - 1] : undefined;
      if (keyNode === undefined) continue;
      const keyTarget = targetOf(keyNode);
      if (keyTarget.kind === 'scalar' && isMergeKey(keyTarget)) {
        this.#merge(record, value, keyNode.line);
        continue;
      }
      const number = keyTarget.kind === 'scalar' ? numericKey(keyTarget) : undefined;
      if (number !== undefined) this.#charge(keyNode);
      const key = number ?? this.read(keyNode);
      if (typeof key !== 'string' && typeof key !== 'number' && typeof key !== 'boolean') {
        throw new Malformed(`line ${keyNode.line}: a key must be a string, and is ${quote(key)}`);
      }
      const name = String(key);
      if (written.has(name) && this.#openAliases === 0 && this.#duplicates.length < MAX_STRICT_ERRORS) {
        this.#duplicates.push(`line ${keyNode.line}: key ${number ?? quote(key)} already set in map`);
      }
      written.add(name);
      setOwn(record, name, this.#readAt(name, value));
    }
  }

  /** As in Kubernetes, the first of several maps wins, and all of them win over the keys above the `<<`. */
  #merge(record: Record<string, unknown>, value: YamlNode, line: number): void {
    for (const source of value.kind === 'sequence' ? value.children.toReversed() : [value]) {
      const target = targetOf(source);
      if (target.kind !== 'mapping') throw new Malformed(`line ${line}: "<<" takes a map or a list of maps`);
      this.#charge(source);
      this.#inside(source, () => this.#fill(record, target));
    }
  }

  #inside<T>(node: YamlNode, read: () => T): T {
    const isAlias = node.kind === 'alias';
    if (isAlias && this.#open.includes(node.target)) {
      throw new Malformed(`line ${node.line}: an alias is inside its own anchor`);
    }
    if (this.#open.push(targetOf(node)) > MAX_BODY_DEPTH) throw tooDeep(MAX_BODY_DEPTH);
    if (isAlias) this.#openAliases++;
    const result = read();
    if (isAlias) this.#openAliases--;
    this.#open.pop();
    return result;
  }

  #charge(node: YamlNode): void {
    if (node.kind !== 'alias' && this.#openAliases === 0) return;
    const target = targetOf(node);
    this.#aliasedBytes += BYTES_PER_VALUE + (target.kind === 'scalar' ? target.text.length : 0);
    if (this.#aliasedBytes > this.#maxAliasedBytes) {
      throw new Malformed(`the YAML aliases expand to more than ${this.#maxAliasedBytes} bytes`);
    }
  }
}
