import type { JsonValue } from '../../machinery/meta/scalars.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ForeignObject } from './as-json.js';
import type { CallOptions, Endpoint, Named, Query } from './endpoint.js';

/** An object to write. The client adds `apiVersion` and `kind`. */
export type Draft<T extends VersionedObject> = Omit<T, 'apiVersion' | 'kind'> & Partial<Pick<T, 'apiVersion' | 'kind'>>;

/** Any of a value's fields, at any depth. `Removal` is what else may stand for one. */
type DeepPartial<T, Removal = never> = T extends readonly (infer Item)[]
  ? readonly DeepPartial<Item, Removal>[]
  : T extends object
    ? { [Field in keyof T]?: DeepPartial<T[Field], Removal> | Removal }
    : T;

/** The fields to change, with null for those to remove, or else the operations of a JSON patch. */
export type Patch<T> = DeepPartial<T, null> | readonly JsonPatchOperation[];

type JsonPatchOperation =
  | { readonly op: 'add' | 'replace' | 'test'; readonly path: string; readonly value: JsonValue }
  | { readonly op: 'move' | 'copy'; readonly path: string; readonly from: string }
  | { readonly op: 'remove'; readonly path: string };

/** The fields that one manager wants, and the object's name. */
export type Applied<T> = DeepPartial<T> & { readonly metadata: { readonly name: string } };

/** Options of every create, update, patch and apply. */
export interface WriteOptions extends CallOptions {
  /** Runs every check, and stores nothing. */
  readonly dryRun?: boolean;
  readonly fieldManager?: string;
  readonly fieldValidation?: 'Ignore' | 'Warn' | 'Strict';
}

/** Options of `patch` and `patchStatus`. */
export interface PatchOptions extends WriteOptions {
  /** Merges keyed lists item by item, where a plain merge patch replaces them. */
  readonly strategic?: boolean;
}

/** Options of a server-side apply. */
export interface ApplyOptions extends WriteOptions {
  readonly fieldManager: string;
  /** Takes over the fields that other managers own. */
  readonly force?: boolean;
}

/** `Foreign` is another type for the same objects, such as another library's, which writes take too. */
export interface WriteMethods<T extends VersionedObject, Foreign extends ForeignObject = never> {
  /** Fails with a conflict if the object has changed since its `resourceVersion`. */
  update: (object: Draft<T> | Foreign, options?: WriteOptions) => Promise<Named<T>>;
  /** An object is sent as a merge patch, and a list as a JSON patch. */
  patch: (name: string, patch: Patch<T>, options?: PatchOptions) => Promise<Named<T>>;
  /** Server-side apply. */
  apply: (object: Applied<T> | Foreign, options: ApplyOptions) => Promise<Named<T>>;
}

/** The three ways to change an object, or one of its subresources. */
export function writeMethods<T extends VersionedObject>(
  endpoint: Endpoint<T>,
  subresource?: string,
): WriteMethods<T, ForeignObject> {
  const pathOf = (name?: string) => endpoint.pathOf(name, subresource);
  return {
    async update(object, options = {}) {
      const path = pathOf(object.metadata?.name);
      return endpoint.fetch(
        { method: 'PUT', path, query: writeQuery(options), body: endpoint.withType(object) },
        options,
      );
    },

    async patch(name, body, options = {}) {
      const format = Array.isArray(body) ? 'json' : options.strategic ? 'strategic-merge' : 'merge';
      const contentType = `application/${format}-patch+json`;
      return endpoint.fetch(
        { method: 'PATCH', path: pathOf(name), query: writeQuery(options), contentType, body },
        options,
      );
    },

    async apply(object, options) {
      const path = pathOf(object.metadata?.name);
      const query = { ...writeQuery(options), force: options.force };
      const contentType = 'application/apply-patch+yaml';
      return endpoint.fetch({ method: 'PATCH', path, query, contentType, body: endpoint.withType(object) }, options);
    },
  };
}

export const writeQuery = ({ dryRun, fieldManager, fieldValidation }: WriteOptions): Query => ({
  dryRun: dryRun ? 'All' : undefined,
  fieldManager,
  fieldValidation,
});
