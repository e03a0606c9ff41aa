import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client } from 'minio';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { reservePort } from '../../src/testing/control-plane/ports.js';
import { acquireProgram } from '../../src/testing/programs/acquire.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { Child } from '../../src/testing/programs/child.js';

/** A real S3 server on loopback, with one empty bucket, `backups`. */
export async function startMinio(dir) {
  const [port, consolePort] = [await reservePort(), await reservePort()];
  const [accessKey, secretKey] = ['tester', randomUUID()];
  const env = {
    HOME: dir,
    MINIO_ROOT_USER: accessKey,
    MINIO_ROOT_PASSWORD: secretKey,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
  };
  const addresses = [`--address=127.0.0.1:${port.number}`, `--console-address=127.0.0.1:${consolePort.number}`];
  const child = new Child([await acquireProgram(programs.minio), 'server', ...addresses, join(dir, 'data')], { env });
  const client = new Client({ endPoint: '127.0.0.1', port: port.number, useSSL: false, accessKey, secretKey });
  await eventually(() => client.makeBucket('backups'));
  return {
    port: port.number,
    client,
    /** The keys of the Secret that the backup job reads. */
    settings: (host = '127.0.0.1') => ({
      AWS_ENDPOINT_URL: `http://${host}:${port.number}`,
      AWS_ACCESS_KEY_ID: accessKey,
      AWS_SECRET_ACCESS_KEY: secretKey,
    }),
    async stop() {
      await child.stop('SIGKILL');
      for (const each of [port, consolePort]) each.release();
    },
  };
}
