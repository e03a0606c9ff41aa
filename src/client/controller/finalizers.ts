import type { VersionedObject } from '../../machinery/meta/types.js';
import type { Named } from '../typed/endpoint.js';
import type { WriteMethods, WriteOptions } from '../typed/write-methods.js';

type Patcher<T extends VersionedObject> = Pick<WriteMethods<T>, 'patch'>;

/** Whether the object's deletion waits for this finalizer. */
export const hasFinalizer = ({ metadata }: VersionedObject, finalizer: string): boolean =>
  metadata.finalizers?.includes(finalizer) ?? false;

/** Adds the finalizer unless it is there, and gives the object as it is then. Conflicts if the object is stale. */
export const addFinalizer = async <T extends VersionedObject>(
  client: Patcher<T>,
  object: Named<T>,
  finalizer: string,
  options?: WriteOptions,
): Promise<Named<T>> =>
  hasFinalizer(object, finalizer)
    ? object
    : setFinalizers(client, object, [...(object.metadata.finalizers ?? []), finalizer], options);

/** Removes the finalizer if it is there, and gives the object as it is then. Conflicts if the object is stale. */
export const removeFinalizer = async <T extends VersionedObject>(
  client: Patcher<T>,
  object: Named<T>,
  finalizer: string,
  options?: WriteOptions,
): Promise<Named<T>> =>
  hasFinalizer(object, finalizer)
    ? setFinalizers(client, object, object.metadata.finalizers?.filter((each) => each !== finalizer) ?? [], options)
    : object;

/** The patch replaces the whole list, so without the resourceVersion it could drop what another has just added. */
function setFinalizers<T extends VersionedObject>(
  client: Patcher<T>,
  { metadata: { name, resourceVersion = '' } }: Named<T>,
  finalizers: string[],
  options?: WriteOptions,
): Promise<Named<T>> {
  const operations = [
    { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
    { op: 'add', path: '/metadata/finalizers', value: finalizers },
  ] as const;
  return client.patch(name, operations, options);
}
