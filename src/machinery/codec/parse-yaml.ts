import { quote } from '../errors/field-errors.js';
import { setOwn } from '../json.js';
import { Malformed, MAX_BODY_DEPTH, MAX_COMPLAINTS, tooDeep, type ParsedDocument } from './document.js';
import { isMergeKey, numericKey, readScalar, YamlScalar } from './yaml-scalars.js';
import { YamlTree, type YamlNode } from './yaml-tree.js';

/** Aliases may stand for as much as a whole body may hold. */
const MAX_ALIASED_BYTES = 3 * 1024 * 1024;
/** About what the punctuation around a value takes in JSON. */
const BYTES_PER_VALUE = 4;

/** Reads one YAML document as the JSON that Kubernetes would make of it. Throws Malformed. */
export function parseYaml(text: string): ParsedDocument {
  const tree = new YamlTree(text);
  const [document, ...others] = tree.documents.filter(({ content }) => content !== null);
  if (others.length > 0) {
    throw new Malformed(
      `the body holds ${others.length + 1} YAML documents, separated by "---": send each in a request of its own`,
    );
  }
  const reader = new Reader(tree);
  return { value: document === undefined ? null : reader.read(document), duplicates: reader.duplicates };
}

/** Makes a tree into data. Each alias gets a copy of its own. */
class Reader {
  readonly duplicates: string[] = [];
  readonly #tree: YamlTree;
  readonly #path: (string | number)[] = [];
  /** The collections that are being read. */
  readonly #open: unknown[] = [];
  #openAliases = 0;
  #aliasedBytes = 0;

  constructor(tree: YamlTree) {
    this.#tree = tree;
  }

  read(node: YamlNode): unknown {
    const { content } = node;
    this.#charge(node);
    if (content === null) return null;
    if (content instanceof YamlScalar) return readScalar(content, this.#path);

    const items = this.#tree.itemsOf(node);
    if (items) return this.#inside(node, () => items.map((item, index) => this.#readAt(index, item)));
    const record = {};
    this.#inside(node, () => this.#fill(record, node));
    return record;
  }

  #readAt(step: string | number, node: YamlNode): unknown {
    this.#path.push(step);
    const value = this.read(node);
    this.#path.pop();
    return value;
  }

  #fill(record: Record<string, unknown>, mapping: YamlNode): void {
    const written = new Set<string>();
    for (const [keyNode, value] of this.#tree.entriesOf(mapping)) {
      if (keyNode.content instanceof YamlScalar && isMergeKey(keyNode.content)) {
        this.#merge(record, value, keyNode.line);
        continue;
      }
      const number = keyNode.content instanceof YamlScalar ? numericKey(keyNode.content) : undefined;
      if (number !== undefined) this.#charge(keyNode);
      const key = number ?? this.read(keyNode);
      if (typeof key !== 'string' && typeof key !== 'number' && typeof key !== 'boolean') {
        throw new Malformed(`line ${keyNode.line || mapping.line}: a key must be a string, and is ${quote(key)}`);
      }
      const name = String(key);
      if (written.has(name) && this.#openAliases === 0 && this.duplicates.length < MAX_COMPLAINTS) {
        this.duplicates.push(`line ${keyNode.line}: key ${number ?? quote(key)} already set in map`);
      }
      written.add(name);
      setOwn(record, name, this.#readAt(name, value));
    }
  }

  /** As in Kubernetes, the first of several maps wins, and all of them win over the keys above the `<<`. */
  #merge(record: Record<string, unknown>, value: YamlNode, line: number): void {
    const list = value.isAlias ? undefined : this.#tree.itemsOf(value);
    for (const source of list?.reverse() ?? [value]) {
      if (!this.#tree.isMapping(source)) throw new Malformed(`line ${line}: "<<" takes a map or a list of maps`);
      this.#charge(source);
      this.#inside(source, () => this.#fill(record, source));
    }
  }

  #inside<T>({ content, isAlias, line }: YamlNode, read: () => T): T {
    if (isAlias && this.#open.includes(content)) throw new Malformed(`line ${line}: an alias is inside its own anchor`);
    if (this.#open.push(content) > MAX_BODY_DEPTH) throw tooDeep(MAX_BODY_DEPTH);
    if (isAlias) this.#openAliases++;
    const result = read();
    if (isAlias) this.#openAliases--;
    this.#open.pop();
    return result;
  }

  #charge({ content, isAlias }: YamlNode): void {
    if (!isAlias && this.#openAliases === 0) return;
    this.#aliasedBytes += BYTES_PER_VALUE + (content instanceof YamlScalar ? content.text.length : 0);
    if (this.#aliasedBytes > MAX_ALIASED_BYTES) {
      throw new Malformed(`the YAML aliases expand to more than ${MAX_ALIASED_BYTES} bytes`);
    }
  }
}
