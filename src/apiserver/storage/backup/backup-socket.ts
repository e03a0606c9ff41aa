import { once } from 'node:events';
import { chmod, open, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { isRecord } from '../../machinery/json.js';
import type { Logger } from '../../machinery/logger.js';
import { writeBackupStream } from './backup-file.js';
import { readBackup } from './backup-format.js';
import type { ObjectSource } from './object-source.js';
import { levelDirectoryOf } from './store-name.js';

const SOCKET = 'backup.sock';

/** The least that any system allows. Node cuts a longer path short, and so binds it somewhere else. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Each backup in progress keeps LevelDB from dropping old files, so there are few, and a stalled one is cut off. */
const MAX_BACKUPS = 4;
const STALL_TIMEOUT_MS = 5 * 60_000;

interface Closable {
  close(): Promise<void>;
}

const NOTHING_TO_CLOSE: Closable = { close: () => Promise.resolve() };

/**
 * A level directory is locked, so its server sends a backup to whoever connects to a socket inside it. Give it the
 * backend itself, under any encryption. Close it before the backend: the lock is what makes the socket this server's.
 */
export async function serveBackups(url: string, backend: ObjectSource, log: Logger): Promise<Closable> {
  const directory = levelDirectoryOf(url);
  if (directory === undefined) return NOTHING_TO_CLOSE;
  try {
    return await listen(directory, backend, log);
  } catch (err) {
    // Some file systems hold no sockets, which is no reason not to serve the API.
    log.warn({ err }, 'cannot offer backups while the server runs');
    return NOTHING_TO_CLOSE;
  }
}

async function listen(directory: string, backend: ObjectSource, log: Logger): Promise<Closable> {
  const sending = new Map<Socket, Promise<void>>();
  const server = createServer((socket) => {
    sending.set(
      socket,
      send(backend, socket, log).finally(() => sending.delete(socket)),
    );
  });
  server.maxConnections = MAX_BACKUPS;
  const address = await socketAddress(directory);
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

async function send(backend: ObjectSource, socket: Socket, log: Logger): Promise<void> {
  socket.setTimeout(STALL_TIMEOUT_MS, () => socket.destroy());
  try {
    const { revision } = await writeBackupStream(backend, socket);
    log.info({ revision }, 'sent a backup');
  } catch (err) {
    log.warn({ err }, 'cannot send a backup');
  } finally {
    socket.destroy();
  }
}

/** One snapshot from the server that holds a level directory, if one does. */
export async function backupFromServer(url: string): Promise<(ObjectSource & Closable) | undefined> {
  const directory = levelDirectoryOf(url);
  const socket = directory === undefined ? undefined : await connectIfServed(directory);
  if (!socket) return undefined;
  socket.setTimeout(STALL_TIMEOUT_MS, () => socket.destroy(new Error(`the server on ${url} has stopped sending`)));
  return {
    ...readBackup(`what the server on ${url} sent`, () => socket),
    close: () => Promise.resolve(void socket.destroy()),
  };
}

async function connectIfServed(directory: string): Promise<Socket | undefined> {
  let address: SocketAddress | undefined;
  try {
    address = await socketAddress(directory);
    const socket = connect(address.path);
    await once(socket, 'connect');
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

async function socketAddress(directory: string): Promise<SocketAddress> {
  const path = resolve(directory, SOCKET);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return { path, ...NOTHING_TO_CLOSE };
  if (process.platform !== 'linux') throw new Error(`${path} is too long a path for a socket`);
  const handle = await open(directory);
  return { path: `/proc/self/fd/${handle.fd}/${SOCKET}`, close: () => handle.close() };
}
