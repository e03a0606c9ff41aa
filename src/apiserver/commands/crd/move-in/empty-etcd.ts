import { ApiError, hasCode, isConflict } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { listPage } from '../../../../client/list-watch.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { jsonEqual } from '../../../../machinery/json.js';
import { METADATA_ONLY } from '../../../cluster/installed-crds.js';
import { nameOf } from '../../../cluster/objects.js';
import { CALL_TIMEOUT_MS, retrying, send } from '../../../move/calls.js';
import { comparedKeyOf } from '../../../move/in/compare.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { isOutage } from '../channel.js';
import { inParallel } from '../in-parallel.js';
import { type Session } from '../session.js';

/** The old copies that one request deletes. kube-apiserver deletes them one after the other, and has a minute for that. */
const PAGE_SIZE = 100;
/** The pages of old copies that are listed together, and deleted side by side so that they share etcd's syncs. */
const PAGES_PER_WAVE = 64;
/** The old copies that are listed to find the next namespaces. */
const SAMPLE_SIZE = 500;
/** For one request of the emptying, while the cluster fails. */
const EMPTYING_PATIENCE_MS = 180_000;

/** The form of a reply that costs kube-apiserver least. */
const TABLE = 'application/json;as=Table;g=meta.k8s.io;v=v1';

interface Page {
  readonly path: string;
  /** Selects just these objects, in a list or in a deletion. */
  readonly query: Record<string, string>;
  readonly objects: readonly unknown[];
}

const patiently = <T>(call: () => Promise<T>): Promise<T> =>
  retrying(call, { forMs: EMPTYING_PATIENCE_MS, isPassing: isOutage });

/**
 * Deletes the old copies of one kind, by the page, which takes little over half the work of deleting each. False if it has
 * stopped at one that was written after the comparison.
 */
export async function emptyEtcd(
  session: Session,
  plural: string,
  comparedThrough: number,
  onDeleted: (objects: number) => void,
): Promise<boolean> {
  const isCompared = (object: unknown) =>
    Number(stringAt(object, 'metadata', 'resourceVersion')) <= comparedThrough ||
    stringAt(object, 'metadata', 'annotations', comparedKeyOf(session.group)) !== '';
  async function deletePage({ path, query, objects }: Page): Promise<void> {
    // With no body, the resourceVersion in the query would be taken for a precondition.
    const call = {
      method: 'DELETE',
      path,
      query: { ...query, includeObject: 'None' },
      body: {},
      accept: TABLE,
    } as const;
    await patiently(() => send(session, call));
    onDeleted(objects.length);
  }

  for (let lastFirst: unknown; ;) {
    try {
      const pages = await nextWave(session, plural);
      const objects = pages.flatMap((page) => page.objects);
      if (pages.length === 0) return true;
      if (!objects.every(isCompared)) return false;
      if (objects.length > 0 && jsonEqual(objects[0], lastFirst))
        throw new Error(
          `the old copy of ${plural} ${nameOf(lastFirst)} does not go; does admission put its finalizers back?`,
        );
      await inParallel(objects.filter(hasFinalizers), (object) => dropFinalizers(session, plural, object));
      await inParallel(pages, deletePage);
      lastFirst = objects[0];
    } catch (error) {
      // The wave has outlasted etcd's history, or an object has changed. The next list shows what is left.
      if (!hasCode(error, 410) && !isConflict(error)) throw error;
    }
  }
}

/** The first pages of the first namespaces, since a deletion cannot span namespaces. */
async function nextWave(session: Session, plural: string): Promise<Page[]> {
  function list(path: string, query: Record<string, string>) {
    const call = { method: 'GET', path, query, accept: METADATA_ONLY, timeoutMs: CALL_TIMEOUT_MS } as const;
    return patiently(() => listPage(session.client, call));
  }
  const limit = String(PAGE_SIZE);
  const { items: sample } = await list(collectionOf(session, plural, ''), { limit: String(SAMPLE_SIZE) });
  const pages: Page[] = [];
  for (const namespace of new Set(sample.map((object) => stringAt(object, 'metadata', 'namespace')))) {
    const path = collectionOf(session, plural, namespace);
    let token = '';
    do {
      if (pages.length === PAGES_PER_WAVE) return pages;
      const query = { limit, ...(token && { continue: token }) };
      const { items, resourceVersion, continue: next } = await list(path, query);
      pages.push({
        path,
        objects: items,
        query: token ? query : { limit, resourceVersion, resourceVersionMatch: 'Exact' },
      });
      token = next;
    } while (token);
  }
  return pages;
}

const collectionOf = ({ group }: Session, plural: string, namespace: string): string =>
  `/apis/${group}/${SPARE_VERSION}${namespace && `/namespaces/${namespace}`}/${plural}`;

const hasFinalizers = (object: unknown): boolean => listAt(object, 'metadata', 'finalizers').length > 0;

/** They belong to the object on the server now. */
async function dropFinalizers(session: Session, plural: string, object: unknown): Promise<void> {
  const { group } = session;
  const namespace = stringAt(object, 'metadata', 'namespace');
  const path = `${collectionOf(session, plural, namespace)}/${nameOf(object)}`;
  const resourceVersion = stringAt(object, 'metadata', 'resourceVersion');
  const body = { metadata: { resourceVersion, finalizers: null, annotations: { [comparedKeyOf(group)]: 'true' } } };
  try {
    await patiently(() => send(session, { method: 'PATCH', path, body }));
  } catch (error) {
    const missing = error instanceof ApiError && error.code === 404 ? error.details.kind : undefined;
    if (missing === plural) return;
    if (isConflict(error)) throw error;
    const cure = missing === 'namespaces' ? `; create the namespace ${namespace} for a moment` : '';
    const title = [namespace, nameOf(object)].filter(Boolean).join('/');
    throw new Error(`cannot delete the old copy of ${plural} ${title}: ${messageOf(error)}${cure}`, { cause: error });
  }
}
