import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { forbidden, notFound } from '../../../machinery/errors/status.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { storageVersionOf } from '../../../machinery/scheme/kind.js';
import { checkedObject } from '../checked-object.js';
import { inVersion, type Item } from '../item.js';
import { Refusals } from '../refusals.js';
import type { Source } from '../source.js';
import type { Call, Verbs } from '../verbs.js';
import { createObject } from '../write/create.js';
import type { WritePath } from '../write/write-path.js';
import type { Answers, ComputeContext, ComputedRead } from './answers.js';

type Path = Omit<WritePath, 'source'>;

export function computedVerbs(path: Path, answers: Answers<HubObject>): Verbs {
  const get = answers.get && reading(path, answers.get);
  const create = answers.create?.bind(answers);
  if (create === undefined) return { get };

  // Nothing is kept, so no name is ever taken, and a dry run is the same as any other.
  const source: Source = {
    readLatest: () => Promise.resolve(undefined),
    async commit(call, { after }) {
      if (after === undefined) throw new Error('a computed object cannot be deleted');
      const { uid, generation, managedFields, ...metadata } = after.metadata;
      const question = storageVersionOf(path.kind).toHub({ ...after, metadata });
      return { kind: 'committed', item: itemOf(path, await ask(path, call, (context) => create(question, context))) };
    },
  };
  return {
    get,
    create: (call, object, options) => createObject({ ...path, source }, call, named(path, object), options),
  };
}

export function computedSubresources(path: Path, { subresources = {} }: Answers<HubObject>): Map<string, Verbs> {
  const unfit = Object.keys(subresources).find((name) => !/^\w[\w.:-]*$/.test(name));
  if (unfit !== undefined) throw new Error(`${path.kind.name} cannot have a subresource named "${unfit}"`);
  return new Map(Object.entries(subresources).map(([name, read]) => [name, { get: reading(path, read) }]));
}

const reading = (path: Path, read: ComputedRead<HubObject>) => async (call: Call) => {
  const object = await ask(path, call, (context) => read(call.name, context));
  if (object === undefined) throw notFound(path.kind, call.name);
  return itemOf(path, object);
};

const named = ({ kind }: Path, object: VersionedObject): VersionedObject =>
  object.metadata.name || object.metadata.generateName
    ? object
    : { ...object, metadata: { ...object.metadata, generateName: `${kind.singular}-` } };

const itemOf = (path: Path, object: HubObject): Item => ({
  bytes: toJsonBytes(inVersion(storageVersionOf(path.kind), checkedObject(path, object))),
  isTransient: true,
});

function ask<T>(
  { kind, readerFor, context }: Path,
  { namespace, name, query, user, signal }: Call,
  answer: (context: ComputeContext) => T | Promise<T>,
): Promise<T> {
  const refusals = new Refusals();
  const refuse = (why: string) => refusals.note(forbidden(kind, name, why));
  return refusals.unlessAny(answer({ ...context, namespace, query, user, signal, objects: readerFor(signal), refuse }));
}
