import { isList, isRecord, ownValue } from '../../machinery/json.js';
import { CelList, CelMap, type ListTraits } from './collections.js';
import type { Value } from './value.js';

/** Shows JSON as a value, without copying it. A schema types its objects by building views from those below. */
export type View = (json: unknown) => Value;

/** How the fields of a JSON object appear. */
export interface RecordShape {
  viewOf(key: string): View;
  /** The key that an expression means by a name, if any. Without it, they are the same. */
  keyOf?(name: string): string | undefined;
  /** The reverse of `keyOf`. Undefined hides the field. */
  nameOf?(key: string): string | undefined;
}

const INT_LIMIT = 2 ** 63;
const UNTYPED: RecordShape = { viewOf: () => untypedView };

/** JSON as kube-apiserver's admission sees a custom resource: whole numbers are ints. */
export function untypedView(json: unknown): Value {
  if (typeof json === 'string' || typeof json === 'boolean') return json;
  if (typeof json === 'number') return Number.isInteger(json) && Math.abs(json) < INT_LIMIT ? BigInt(json) : json;
  if (isList(json)) return listView(json, untypedView);
  return isRecord(json) ? recordView(json, UNTYPED) : null;
}

export function listView(json: readonly unknown[], itemView: View, traits?: ListTraits): CelList {
  let seen: (Value | undefined)[] | undefined;
  const at = (index: number): Value =>
    ((seen ??= new Array<Value | undefined>(json.length))[index] ??= itemView(json[index]));
  return new CelList(json.length, at, traits);
}

export const recordView = (json: Readonly<Record<string, unknown>>, shape: RecordShape): CelMap =>
  new RecordView(json, shape);

/** It keeps its keys and the views below it, since Kubernetes charges 1 for the size of a map however large. */
class RecordView extends CelMap {
  readonly #json: Readonly<Record<string, unknown>>;
  readonly #shape: RecordShape;
  #seen: Map<string, Value> | undefined;
  #names: string[] | undefined;

  constructor(json: Readonly<Record<string, unknown>>, shape: RecordShape) {
    super();
    this.#json = json;
    this.#shape = shape;
  }

  get(name: Value): Value | undefined {
    if (typeof name !== 'string') return undefined;
    const key = this.#shape.keyOf ? this.#shape.keyOf(name) : name;
    const json = key === undefined ? undefined : ownValue(this.#json, key);
    if (key === undefined || json === undefined) return undefined;
    if (typeof json !== 'object') return this.#shape.viewOf(key)(json);
    const value = this.#seen?.get(key) ?? this.#shape.viewOf(key)(json);
    (this.#seen ??= new Map()).set(key, value);
    return value;
  }

  keys(): readonly Value[] {
    return (this.#names ??= Object.keys(this.#json)
      .filter((key) => this.#json[key] !== undefined)
      .map((key) => (this.#shape.nameOf ? this.#shape.nameOf(key) : key))
      .filter((name) => name !== undefined));
  }
}
