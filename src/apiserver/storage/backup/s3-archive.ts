import http from 'node:http';
import https from 'node:https';
import { PassThrough } from 'node:stream';
import { json } from 'node:stream/consumers';
import { Client, type BucketItem } from 'minio';
import { stringAt } from '../../../client/fields.js';
import { within } from '../../../machinery/errors/within.js';
import { valueAt } from '../../../machinery/json.js';
import type { Archive, Listed } from './archive.js';
import { writeBackupStream } from './backup-file.js';
import { readBackup } from './backup-format.js';
import { inspect, Inventory, type Contents } from './contents.js';

/** An upload has 10,000 parts at most, so a backup may have 312 GiB. A few parts are in memory at a time. */
const PART_BYTES = 32 * 1024 * 1024;
/** How long the bucket's server may be silent. */
const STALL_TIMEOUT_MS = 2 * 60_000;
/** Beside a backup that lacks nothing is a note of what it holds, so that pruning need not download it. */
const SUMMARY = '.json';

/** `url` is `s3://BUCKET/PREFIX`. The server and the keys are in the variables that AWS's own tools read. */
export function s3Archive(url: string, env: NodeJS.ProcessEnv): Archive {
  const [, bucket = '', folder = ''] = /^s3:\/\/([a-z0-9][a-z0-9.-]+)(?:\/+(.*?))?\/*$/.exec(url) ?? [];
  if (!bucket) throw new Error('the URL for backups must be s3://BUCKET or s3://BUCKET/PREFIX');
  const prefix = folder && `${folder}/`;
  const client = connect(env);
  const locate = (name = '') => `s3://${bucket}/${prefix}${name}`;
  async function* download(name: string): AsyncIterable<Buffer> {
    const body: AsyncIterable<Buffer> = await within(`cannot read ${locate(name)}`, () =>
      client.getObject(bucket, prefix + name),
    );
    yield* body;
  }
  const read = (name: string) => readBackup(locate(name), () => download(name));

  return {
    locate,
    read,
    list: (match) =>
      within(`cannot list ${locate()}`, async () => {
        const listed: Listed[] = [];
        const items: AsyncIterable<BucketItem> = client.listObjectsV2(bucket, prefix);
        for await (const { name: key = '', lastModified } of items) {
          const name = key.slice(prefix.length);
          if (lastModified && match.test(name)) listed.push({ name, writtenMs: lastModified.getTime() });
        }
        return listed;
      }),
    async inspect(name, wanted) {
      const summary = wanted?.size ? undefined : await json(download(name + SUMMARY)).catch(() => undefined);
      return contentsIn(summary) ?? inspect(read(name), wanted);
    },
    async write(name, source) {
      const [key, body, inventory] = [prefix + name, new PassThrough(), new Inventory()];
      const upload = within(`cannot write ${locate(name)}`, () => client.putObject(bucket, key, body));
      // The upload is completed when its body ends, which is only after the whole backup.
      const writing = writeBackupStream(inventory.of(source), body).then((taken) => (body.end(), inventory.end(taken)));
      const [contents] = await Promise.all([writing, upload]).catch(async (error: unknown) => {
        body.destroy();
        await client.removeIncompleteUpload(bucket, key).catch(() => undefined);
        throw error;
      });
      const { objects, damaged, taken } = contents;
      if (damaged === 0 && !taken.lost)
        await client.putObject(bucket, key + SUMMARY, JSON.stringify({ objects, ...taken }));
      return contents;
    },
    remove: (name) =>
      within(`cannot remove ${locate(name)}`, async () => {
        await client.removeObject(bucket, prefix + name + SUMMARY);
        await client.removeObject(bucket, prefix + name);
      }),
  };
}

function contentsIn(summary: unknown): Contents | undefined {
  const [objects, revision] = [valueAt(summary, ['objects']), valueAt(summary, ['revision'])];
  if (typeof objects !== 'number' || typeof revision !== 'number') return undefined;
  return {
    objects,
    taken: { revision, commit: stringAt(summary, 'commit') },
    damaged: 0,
    damagedKeys: [],
    foundKeys: [],
  };
}

function connect(env: NodeJS.ProcessEnv): Client {
  // A Secret that was made from files ends each value with a newline.
  const setting = (name: string) => env[name]?.trim() || undefined;
  const [accessKey, secretKey] = [setting('AWS_ACCESS_KEY_ID'), setting('AWS_SECRET_ACCESS_KEY')];
  if (!accessKey || !secretKey) throw new Error('backups to S3 need AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY');
  const address = setting('AWS_ENDPOINT_URL') ?? 'https://s3.amazonaws.com';
  if (!/^https?:\/\/[^/]+\/?$/.test(address))
    throw new Error('AWS_ENDPOINT_URL must be https://HOST or https://HOST:PORT');
  const { protocol, hostname, port } = new URL(address);
  const transport = protocol === 'https:' ? https : http;
  const request = (options: http.RequestOptions, onResponse?: (response: http.IncomingMessage) => void) => {
    const sent = transport.request({ ...options, timeout: STALL_TIMEOUT_MS }, onResponse);
    return sent.on('timeout', () => sent.destroy(new Error(`${hostname} has stopped answering`)));
  };
  return new Client({
    endPoint: hostname,
    ...(port && { port: Number(port) }),
    useSSL: transport === https,
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the client calls only this overload
    transport: { request: request as typeof http.request },
    region: setting('AWS_REGION'),
    accessKey,
    secretKey,
    sessionToken: setting('AWS_SESSION_TOKEN'),
    partSize: PART_BYTES,
  });
}
