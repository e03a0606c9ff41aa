import { once } from 'node:events';
import { chmod, open, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isRecord } from '../../../machinery/json.js';
import type { Logger } from '../../../machinery/logger.js';
import { decodeIdentity, encodeIdentity } from '../backends/encoding.js';
import type { MaintainedBackend, StoreIdentity } from '../backends/maintained-backend.js';
import { levelDirectoryOf } from '../backends/storage-url.js';
import { audited, type Audited } from './audit.js';
import { writeBackupStream } from './backup-file.js';
import { readBackup } from './backup-format.js';
import type { ObjectSource } from './object-source.js';

const BACKUP_SOCKET = 'backup.sock';
const IDENTITY_SOCKET = 'id.sock';

/** The least that any system allows. Node cuts a longer path short, and so binds it somewhere else. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Each backup in progress keeps LevelDB from dropping old files, so there are few, and a stalled one is cut off. */
const MAX_BACKUPS = 4;
/** How long a backup from a running server may read nothing. */
const STALL_TIMEOUT_MS = 5 * 60_000;

interface Closable {
  close(): Promise<void>;
}

const NOTHING_TO_CLOSE: Closable = { close: () => Promise.resolve() };

/**
 * A level directory is locked, so its server sends a backup to whoever connects to a socket inside it.
 * Close it before the backend: the lock is what makes the socket this server's.
 */
export async function serveBackups(
  url: string,
  backend: Audited & Pick<MaintainedBackend, 'identity'>,
  log: Logger,
): Promise<Closable> {
  const directory = levelDirectoryOf(url);
  if (directory === undefined) return NOTHING_TO_CLOSE;
  const listeners: Closable[] = [];
  async function sendBackup(socket: Socket): Promise<void> {
    const { revision } = await writeBackupStream(audited(backend), socket);
    log.info({ revision }, 'sent a backup');
  }
  async function sendIdentity(socket: Socket): Promise<void> {
    const bytes = encodeIdentity(await backend.identity());
    await new Promise((resolve) => socket.write(bytes, resolve));
  }
  try {
    listeners.push(await listen(await socketAddress(directory, IDENTITY_SOCKET), sendIdentity, log));
    listeners.push(await listen(await socketAddress(directory, BACKUP_SOCKET), sendBackup, log));
  } catch (err) {
    // Some file systems hold no sockets, which is no reason not to serve the API.
    log.warn({ err }, 'cannot offer backups while the server runs');
  }
  return {
    async close() {
      for (const listener of listeners) await listener.close();
    },
  };
}

async function listen(address: SocketAddress, send: (socket: Socket) => Promise<void>, log: Logger): Promise<Closable> {
  const sending = new Map<Socket, Promise<void>>();
  const server = createServer((socket) => {
    socket.on('error', () => undefined).setTimeout(STALL_TIMEOUT_MS, () => socket.destroy());
    const sent = send(socket)
      .catch((err: unknown) => log.warn({ err }, 'cannot send a backup'))
      .finally(() => sending.delete(socket.destroy()));
    sending.set(socket, sent);
  });
  server.maxConnections = MAX_BACKUPS;
  async function close(): Promise<void> {
    server.close();
    for (const socket of sending.keys()) socket.destroy();
    await Promise.all(sending.values());
    await address.close();
  }

  try {
    // One that is there was left by a server that was killed.
    await rm(address.path, { force: true });
    await once(server.listen(address.path), 'listening');
    await chmod(address.path, 0o600);
  } catch (error) {
    await close();
    throw error;
  }
  server.on('error', (err) => log.warn({ err }, 'cannot accept a request for a backup'));
  return { close };
}

/** One snapshot from the server that holds a level directory, if one does. */
export async function backupFromServer(url: string): Promise<(ObjectSource & Closable) | undefined> {
  const socket = await connectIfServed(url, BACKUP_SOCKET);
  if (!socket) return undefined;
  return {
    ...readBackup(`what the server on ${url} sent`, () => socket),
    close: () => Promise.resolve(void socket.destroy()),
  };
}

export async function isServed(url: string): Promise<boolean> {
  const socket = await connectIfServed(url, IDENTITY_SOCKET);
  if (socket) await buffer(socket);
  return socket !== undefined;
}

/** Asks the server anew for each snapshot. */
export const snapshotsFromServer = (url: string): ObjectSource => ({
  async snapshot(visit) {
    const served = await backupFromServer(url);
    if (!served) throw new Error(`the server on ${url} has stopped`);
    return served.snapshot(visit).finally(() => served.close());
  },
});

export async function identityFromServer(url: string): Promise<StoreIdentity> {
  const socket = await connectIfServed(url, IDENTITY_SOCKET);
  const bytes = socket && (await buffer(socket));
  if (!bytes?.length) throw new Error(`the server on ${url} does not say which store it has`);
  return decodeIdentity(bytes);
}

async function connectIfServed(url: string, name: string): Promise<Socket | undefined> {
  const directory = levelDirectoryOf(url);
  if (directory === undefined) return undefined;
  let address: SocketAddress | undefined;
  try {
    address = await socketAddress(directory, name);
    const socket = connect(address.path);
    await once(socket, 'connect');
    socket.setTimeout(STALL_TIMEOUT_MS, () => socket.destroy(new Error(`the server on ${url} has stopped sending`)));
    // Whoever reads the socket gets its error, however early it came.
    return socket.on('error', () => undefined);
  } catch (error) {
    if (!address || (isRecord(error) && (error.code === 'ENOENT' || error.code === 'ECONNREFUSED'))) return undefined;
    throw error;
  } finally {
    await address?.close();
  }
}

interface SocketAddress extends Closable {
  readonly path: string;
}

async function socketAddress(directory: string, name: string): Promise<SocketAddress> {
  const path = resolve(directory, name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return { path, ...NOTHING_TO_CLOSE };
  if (process.platform !== 'linux') throw new Error(`${path} is too long a path for a socket`);
  const handle = await open(directory);
  return { path: `/proc/self/fd/${handle.fd}/${name}`, close: () => handle.close() };
}
