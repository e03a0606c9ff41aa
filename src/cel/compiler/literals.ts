import { fail, UnsupportedError } from '../errors.js';
import type { Item, NodeOf } from '../syntax/tree.js';
import { BuiltMap, listOf } from '../values/collections.js';
import { Optional, typeOf, type Value } from '../values/value.js';
import { folded } from './fold.js';
import type { Compiled, Frame, Run, Scope } from './scope.js';

export const LIST_COST = 10;
export const MAP_COST = 30;
export const STRUCT_COST = 40;

interface CompiledItem extends Compiled {
  /** Undefined for an item marked `?` that has no value. */
  readonly read: (frame: Frame) => Value | undefined;
}

function compileItem({ value, isOptional }: Item, scope: Scope): CompiledItem {
  const compiled = scope.compile(value, scope);
  if (!isOptional) return { ...compiled, read: compiled.run };
  const read = (frame: Frame): Value | undefined => {
    const item = compiled.run(frame);
    return item instanceof Optional ? item.value : fail(`cannot initialize an optional from a ${typeOf(item).name}`);
  };
  return { ...compiled, read };
}

export function compileList(node: NodeOf<'list'>, scope: Scope): Compiled {
  const items = node.items.map((item) => compileItem(item, scope));
  const run: Run = (frame) => {
    frame.meter.charge(LIST_COST);
    frame.meter.buildList(items.length);
    return listOf(items.map((item) => item.read(frame)).filter((value) => value !== undefined));
  };
  return folded(run, items);
}

export function compileMap(node: NodeOf<'map'>, scope: Scope): Compiled {
  const entries = node.entries.map((entry) => [scope.compile(entry.key, scope), compileItem(entry, scope)] as const);
  const run: Run = (frame) => {
    frame.meter.charge(MAP_COST);
    frame.meter.buildList(4 * entries.length);
    const map = new BuiltMap();
    for (const [keyNode, item] of entries) {
      const key = keyNode.run(frame);
      const value = item.read(frame);
      if (key instanceof Uint8Array) fail('bytes cannot be the key of a map');
      if (value === undefined) map.delete(key);
      else map.set(key, value);
    }
    return map;
  };
  return folded(run, entries.flat());
}

export function compileStruct({ typeName, fields }: NodeOf<'struct'>, scope: Scope): Compiled {
  const build = scope.checked.libraries.map((library) => library.builderOf?.(typeName)).find(Boolean);
  if (!build) throw new UnsupportedError(`unknown type '${typeName}'`);
  const items = fields.map((field) => [field.key, compileItem(field, scope)] as const);
  const run: Run = (frame) => {
    frame.meter.charge(STRUCT_COST);
    frame.meter.buildList(4 * items.length);
    const values = new Map<string, Value>();
    for (const [name, item] of items) {
      const value = item.read(frame);
      if (value === undefined) values.delete(name);
      else values.set(name, value);
    }
    return build(values);
  };
  return { run };
}
