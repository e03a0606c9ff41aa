import { isList, isRecord, ownValue } from '../../machinery/json.js';
import { CelList, CelMap, type ListTraits } from './collections.js';
import type { Value } from './value.js';

/** Shows JSON as a value, without copying it. A schema types its objects by building views from those below. */
export type View = (json: unknown) => Value;

const INT_LIMIT = 2 ** 63;
const allUntyped = (): View => untypedView;

/** JSON as kube-apiserver's admission sees a custom resource: whole numbers are ints. */
export function untypedView(json: unknown): Value {
  if (typeof json === 'string' || typeof json === 'boolean') return json;
  if (typeof json === 'number') return Number.isInteger(json) && Math.abs(json) < INT_LIMIT ? BigInt(json) : json;
  if (isList(json)) return listView(json, untypedView);
  return isRecord(json) ? new RecordView(json, allUntyped) : null;
}

export function listView(json: readonly unknown[], itemView: View, traits?: ListTraits): CelList {
  let seen: (Value | undefined)[] | undefined;
  const at = (index: number): Value =>
    ((seen ??= new Array<Value | undefined>(json.length))[index] ??= itemView(json[index]));
  return new CelList(json.length, at, traits);
}

/** It keeps its keys and the views below it, since Kubernetes charges 1 for the size of a map however large. */
export class RecordView extends CelMap {
  readonly json: Readonly<Record<string, unknown>>;
  readonly #viewOf: (key: string) => View;
  #seen: Map<string, Value> | undefined;
  #keys: string[] | undefined;

  constructor(json: Readonly<Record<string, unknown>>, viewOf: (key: string) => View) {
    super();
    this.json = json;
    this.#viewOf = viewOf;
  }

  get(key: Value): Value | undefined {
    if (typeof key !== 'string') return undefined;
    const json = ownValue(this.json, key);
    if (json === undefined) return undefined;
    if (typeof json !== 'object') return this.#viewOf(key)(json);
    const value = this.#seen?.get(key) ?? this.#viewOf(key)(json);
    (this.#seen ??= new Map()).set(key, value);
    return value;
  }

  keys(): readonly string[] {
    return (this.#keys ??= Object.keys(this.json).filter((key) => this.json[key] !== undefined));
  }
}
