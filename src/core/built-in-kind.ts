import type { VersionedObject } from '../machinery/meta/types.js';
import type { ObjectType } from '../machinery/scheme/object-type.js';

/** What discovery says about one of Kubernetes' own kinds. Each is exported under the name of its type. */
export interface BuiltInKind<
  T extends VersionedObject = VersionedObject,
  IsNamespaced extends boolean = boolean,
> extends ObjectType<T, IsNamespaced> {
  readonly shortNames: readonly string[];
  /** Such as `scale` and `status`. */
  readonly subresources: readonly string[];
}
