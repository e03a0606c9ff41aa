import { randomBytes } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { hasCode } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { isList, valueAt } from '../../../machinery/json.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { nameOf } from '../../cluster/objects.js';
import { storedKinds } from '../../registry/stored/stored-kinds.js';
import { KEYS_CHECK } from '../../server/keys.js';
import { DEFAULT_OPTIONS } from '../../server/options.js';
import { fingerprintOf, parseOneDocument } from '../../storage/encryption/encryption-config.js';
import { inParallel } from '../crd/in-parallel.js';
import { corePath } from '../doctor/installation.js';
import { stampOf } from '../job/archives.js';
import { counted, say, withProgress } from '../terminal.js';
import { keysIn, readEncryptionSecret, type EncryptionSecret } from './encryption-secret.js';
import { poll, type Site } from './site.js';
import { objectsAt } from '../../store-identity/dependents.js';

/** The kubelet brings a changed Secret to a pod within about two minutes. */
const RELOAD_TIMEOUT_MS = 5 * 60_000;
const OBJECTS_PER_STEP = 1000;
/** For one server to say which keys it has. It is then asked again. */
const PROBE_TIMEOUT_MS = 10_000;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

/** No server encrypts with the new key until all can decrypt with it. The old keys stay, since backups need them. */
export async function rotateKey(site: Site): Promise<void> {
  const { terminal, workload } = site;
  const secret = await readEncryptionSecret(site);
  if (!secret) throw new Error("the server encrypts nothing; first give the chart's value encryption.secretName");
  keysIn(site, secret);
  const key = { name: `key-${stampOf(new Date())}`, secret: randomBytes(32).toString('base64') };
  const steps = workload.isOnLevel ? (['first'] as const) : (['last', 'first'] as const);
  let { resourceVersion } = secret;
  for (const position of steps) {
    const text = withKey(secret.text, key, position);
    resourceVersion = await publish(site, { ...secret, text, resourceVersion });
    say(terminal.stdout, `Every server ${position === 'first' ? 'encrypts' : 'can decrypt'} with ${key.name}.`);
  }

  let rewritten = 0;
  for (const kind of storedKinds(site.installation.api.resources)) rewritten += await rewriteAll(site, kind);
  say(
    terminal.stdout,
    `Rewrote ${counted(rewritten)}. The old keys stay in the Secret, for the backups that need them.`,
  );
}

/** Adds a key to each entry that encrypts. */
export function withKey(text: string, key: object, position: 'first' | 'last'): string {
  const config = parseOneDocument(text);
  const lists = listAt(config, 'resources').map((entry) => valueAt(listAt(entry, 'providers')[0], ['aesgcm', 'keys']));
  const encrypting = new Set(lists.filter(isList));
  if (encrypting.size === 0) throw new Error('no entry of the encryption configuration begins with aesgcm');
  for (const keys of encrypting) keys[position === 'first' ? 'unshift' : 'push'](key);
  return `${JSON.stringify(config, undefined, 2)}\n`;
}

/** Resolves to the Secret's new resourceVersion, once every server uses it. */
async function publish(site: Site, secret: EncryptionSecret): Promise<string> {
  const { installation, send } = site;
  const { path, key, text, resourceVersion } = secret;
  keysIn(site, secret);
  const written = await send('PATCH', path, { body: { metadata: { resourceVersion }, stringData: { [key]: text } } });
  const fingerprint = fingerprintOf(text);
  // A change to a pod has its kubelet look at its volumes at once.
  const body = { metadata: { annotations: { 'apiserver/encryption-config': fingerprint } } };
  for (const pod of await installation.afresh().pods())
    await send('PATCH', corePath(installation.namespace, 'pods', nameOf(pod)), { body });

  const haveAll = async () => {
    const reports = await Promise.all((await installation.afresh().pods()).map((pod) => readinessOf(site, pod)));
    return reports.length > 0 && reports.every((report) => report.includes(`${KEYS_CHECK} ok: ${fingerprint}`));
  };
  if (await poll(RELOAD_TIMEOUT_MS, haveAll)) return stringAt(written, 'metadata', 'resourceVersion');
  throw new Error(
    `not every server has taken up the new key; see why, and run this again: ${installation.logsCommand}`,
  );
}

function readinessOf({ installation: { client, namespace }, workload }: Site, pod: unknown): Promise<string> {
  const port = workload.flag('secure-port') ?? DEFAULT_OPTIONS.securePort;
  const path = corePath(namespace, 'pods', `https:${nameOf(pod)}:${port}`, 'proxy', 'readyz');
  const call = { method: 'GET', path, query: { verbose: 'true' }, timeoutMs: PROBE_TIMEOUT_MS } as const;
  return readText(client.bytes(call)).catch((error: unknown) => {
    if (hasCode(error, 403)) throw error;
    return messageOf(error);
  });
}

/** A write that changes nothing is stored if the object is under an old key. */
function rewriteAll({ installation, terminal, send }: Site, { plural, versions }: Kind): Promise<number> {
  const root = `/apis/${versions[0]?.apiVersion ?? ''}`;
  async function rewrite(object: unknown): Promise<void> {
    const namespace = stringAt(object, 'metadata', 'namespace');
    const path = `${root}${namespace && `/namespaces/${namespace}`}/${plural}/${encodeURIComponent(nameOf(object))}`;
    await send('PATCH', path, { body: {}, accept: METADATA_ONLY }).catch((cause: unknown) => {
      if (hasCode(cause, 404)) return;
      throw new Error(`cannot rewrite ${path}: ${messageOf(cause)}. "maintain migrate" passes no admission`, { cause });
    });
  }
  return withProgress(terminal, { step: plural }, async (advance) => {
    let count = 0;
    const waiting: unknown[] = [];
    async function flush(): Promise<void> {
      const objects = waiting.splice(0);
      await inParallel(objects, rewrite);
      count += objects.length;
      advance(objects.length);
    }
    for await (const object of objectsAt(installation.client, `${root}/${plural}`)) {
      if (waiting.push(object) === OBJECTS_PER_STEP) await flush();
    }
    await flush();
    return count;
  });
}
