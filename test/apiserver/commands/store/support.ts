import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { storeCommand } from '../../../../src/apiserver/commands/store/store-command.js';
import { storeCodec } from '../../../../src/apiserver/registry/stored/store-codec.js';
import type { ApiDefinition } from '../../../../src/apiserver/server/api-definition.js';
import { Closers } from '../../../../src/apiserver/server/closers.js';
import { openStore } from '../../../../src/apiserver/server/open-store.js';
import { DEFAULT_OPTIONS } from '../../../../src/apiserver/server/options.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { readEncryptionConfig } from '../../../../src/apiserver/storage/encryption/encryption-config.js';
import { NO_ENCRYPTION } from '../../../../src/apiserver/storage/encryption/encryption.js';
import { openRecord } from '../../../../src/apiserver/storage/records/open-record.js';
import { Store } from '../../../../src/apiserver/storage/store.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { stateOf } from '../../../../src/testing/backend-contract/subject.js';
import { useScratchDirs } from '../../../e2e/support/scratch.js';
import { libraryApi } from '../../../fixtures/library-api.js';

export const signal = new AbortController().signal;
setMaxListeners(0, signal);

function output(isTTY) {
  const chunks = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return Object.assign(stream, { isTTY, columns: 120, bytes: () => Buffer.concat(chunks) });
}

/** Runs `store ARGS` in this process. `typed` puts a terminal on stdin, and `ttys` names the outputs that are one. */
export async function store(args, { typed = undefined, piped = undefined, ttys = [], api = libraryApi } = {}) {
  const stdin = Object.assign(new PassThrough().end(typed ?? piped), { isTTY: typed !== undefined });
  const [stdout, stderr] = [output(ttys.includes('stdout')), output(ttys.includes('stderr'))];
  const error = await storeCommand(api, { stdin, stdout, stderr })
    .parseAsync(args, { from: 'user' })
    .then(
      () => undefined,
      ({ message }) => message,
    );
  return { error, stdout: stdout.bytes().toString(), stderr: stderr.bytes().toString(), bytes: stdout.bytes() };
}

/** Gives what a command that must succeed printed. */
export async function storeOk(args, options = {}) {
  const { error, stdout } = await store(args, options);
  if (error !== undefined) throw new Error(`store ${args[0]}: ${error}`);
  return stdout;
}

export const shelfKey = (name) => `library.example.com/shelves/east/${name}`;

export const shelf = (name, { version = 'v1', title = 'Poems' } = {}) => ({
  apiVersion: `library.example.com/${version}`,
  kind: 'Shelf',
  metadata: { name, namespace: 'east', uid: `uid-${name}` },
  spec: { title },
});

/** Large enough to be stored in two parts. No two have the same body. */
export const largeShelf = (name, bytes = 100_000) =>
  shelf(name, { title: randomBytes(bytes * 0.75).toString('base64') });

export async function using(opening, work) {
  const opened = await opening;
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}

interface Release {
  readonly config?: string;
  readonly api?: ApiDefinition;
  /** Makes it an older release, which stored its objects in this version. */
  readonly version?: string;
}

/** The Store that a server would run. */
export async function serverOn(url, { config, api = libraryApi, version }: Release = {}) {
  const encryption = config === undefined ? NO_ENCRYPTION : await readEncryptionConfig(config);
  const today = storeCodec(api.resources);
  const codec = version ? { ...today, fingerprintsOf: (key) => ({ ...today.fingerprintsOf(key), schema: 1 }) } : today;
  return Store.open({ backend: await openBackend(url, {}, api.backends), codec, encryption, log: silentLogger });
}

/** Every object that a server would serve, by its key. */
export const servedFrom = (url, options = {}) =>
  using(serverOn(url, options), async (server) => {
    const objects = {};
    for (const prefix of server.kinds()) {
      for await (const { entries } of server.snapshot().scan({ range: { prefix }, signal })) {
        for (const entry of entries)
          objects[entry.key] = JSON.parse((await server.load(entry, signal)).bytes.toString());
      }
    }
    return objects;
  });

/** Of a record that is not encrypted. */
export const objectIn = (record) => JSON.parse(openRecord(record, NO_ENCRYPTION).toString());

/** Through the server's own way of opening it, with the checks that this makes. */
export async function openedAsServer(storage, { config = undefined, api = libraryApi } = {}) {
  const [closers, options] = [new Closers(), { ...DEFAULT_OPTIONS, storage, encryptionProviderConfig: config }];
  try {
    return { ...(await openStore(api, options, { log: silentLogger, closers })), close: () => closers.close() };
  } catch (error) {
    await closers.close();
    throw error;
  }
}

export const putShelves = (server, shelves) =>
  server.transact((tx) => shelves.forEach((each) => tx.put(shelfKey(each.metadata.name), each)), { signal });

export const stock = (url, names, options = {}) =>
  using(serverOn(url, options), (server) =>
    putShelves(
      server,
      names.map((name) => shelf(name, options)),
    ),
  );

export const manyNames = (count) => Array.from({ length: count }, (_, index) => `s${index}`);

/** The position, and the objects as they are stored. */
export const stateAt = (url) => using(openBackend(url, { create: false, evenIfRetired: true }), stateOf);

/** Gives functions that name files and level stores which do not exist yet. */
export function usePlaces() {
  const scratch = useScratchDirs();
  const path = (name = 'backup') => join(scratch(), name);
  return {
    path,
    level: () => `level:${path('store')}`,
    /** An EncryptionConfiguration. Each name is a key, or `identity`. */
    async keys(...names) {
      const providers = names.map((name) =>
        name === 'identity'
          ? { identity: {} }
          : { aesgcm: { keys: [{ name, secret: Buffer.alloc(32, name).toString('base64') }] } },
      );
      const [file, resources] = [path('keys.yaml'), [{ resources: ['*.*'], providers }]];
      await writeFile(
        file,
        JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources }),
      );
      return file;
    },
  };
}

export const directoryOf = (url) => url.slice('level:'.length);
