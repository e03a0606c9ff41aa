import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { inCheckout } from '../../../hack/checkout.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { LOOPBACK } from '../../../src/testing/control-plane/ports.js';
import { flags } from '../../../src/testing/control-plane/supervisor.js';
import { Child, lastLines } from '../../../src/testing/programs/child.js';
import { plane } from '../../e2e/support/index.js';
import { until } from './until.js';

/** For the answers that a server sent before it was killed. Any that are not read by then count as unknown. */
const MAX_DRAIN_MS = 5_000;

/** All are smaller than the store. With one byte every read misses, and the others hold the busiest kinds. */
const CACHE_SIZES = ['512Ki', '1', '256Ki'];

/** A server's process, and one HTTP/2 connection to it. Its log is a pipe, which a failing disk does not touch. */
export class Server {
  readonly name: string;
  readonly #port: number;
  readonly #command: string[];
  readonly #clockFile: string;
  #starts: number;
  #child;
  #session;
  /** Until it has read the cluster's client CA, it answers every certificate with 401. */
  #knowsClients = false;

  static async create(
    supervisor,
    name: string,
    settings: { kubeconfig: string; storage: string; 'store-record'?: string },
  ) {
    const pair = await plane.authorities.serving.issue({ commonName: name, hosts: [LOOPBACK] });
    const { certFile, keyFile } = await supervisor.state.writeKeyPair(name, pair);
    const port = await supervisor.port();
    const listener = { 'bind-address': LOOPBACK, 'secure-port': port };
    const tls = { 'tls-cert-file': certFile, 'tls-private-key-file': keyFile };
    // Above the disk's size, or it would keep the disk from filling.
    const quota = { 'storage-quota': '10Gi' };
    const server = new Server(
      name,
      port,
      supervisor.state.path(`${name}.clock`),
      flags({ ...listener, ...tls, ...quota, ...settings }),
    );
    supervisor.teardown.add(() => server.kill());
    return server;
  }

  private constructor(name: string, port: number, clockFile: string, args: string[]) {
    this.#clockFile = clockFile;
    writeFileSync(clockFile, '0');
    this.name = name;
    this.#port = port;
    this.#command = [process.execPath, inCheckout('test/faults/rig/program/main.js'), ...args];
    // So that servers which start together differ.
    this.#starts = Number(/\d*$/.exec(name)[0]);
  }

  get pid(): number {
    return this.#child.pid;
  }

  /** Since its last start. */
  get log(): string {
    return this.#child?.stderr ?? '';
  }

  /** Starts the process, and waits for nothing. */
  spawn(env = {}): Child {
    const cacheSize = process.env.FAULTS_CACHE ?? CACHE_SIZES[this.#starts++ % CACHE_SIZES.length];
    return (this.#child = new Child([...this.#command, `--storage-cache-size=${cacheSize}`], {
      env: { PATH: process.env.PATH, CLOCK_FILE: this.#clockFile, ...env },
    }));
  }

  /** `onCrash` hears of an end that nobody asked for. */
  async start(onCrash: (error: Error) => void) {
    const child = this.spawn();
    const gone = new AbortController();
    void child.ended.then(({ code, stderr }) => {
      if (this.#child !== child) return;
      gone.abort(new Error(`${this.name} ended by itself with ${code}:\n${lastLines(stderr, 20)}`));
      onCrash(gone.signal.reason);
    });
    await until(`${this.name} listens`, () => child.stderr.includes('"serving"'), gone.signal);
    await until(
      `${this.name} has the client CA`,
      async () => (await this.readiness('/client-ca')) === 200,
      gone.signal,
    );
    this.#knowsClients = true;
    await until(`${this.name} is ready`, async () => (await this.readiness()) === 200, gone.signal);
  }

  /** Sets its wall clock this far from the true time, also for its later starts. */
  setClock(offsetMs: number) {
    writeFileSync(this.#clockFile, String(offsetMs));
    this.signal('SIGUSR2');
  }

  /** The status of `/readyz`, or of one of its checks, if it answers. */
  readiness(check = ''): Promise<number | undefined> {
    const client = new HttpsClient({ port: this.#port, ca: plane.authorities.serving.cert, admin: plane.admin });
    return client.request(`/readyz${check}`).then(
      ({ status }) => status,
      () => undefined,
    );
  }

  async kill() {
    const child = this.#child;
    this.#child = undefined;
    this.#knowsClients = false;
    await child?.stop('SIGKILL');
    // Node's HTTP/2 client can miss the reset of its socket, and then waits for its answers for ever.
    void this.#session?.then((session) => setTimeout(() => session?.destroy(), MAX_DRAIN_MS).unref());
  }

  signal(signal: NodeJS.Signals) {
    this.#child.signal(signal);
  }

  /** The admin's connection, or undefined if there is none to be had just now. */
  connection() {
    if (!this.#session && this.#knowsClients) {
      const { cert, key } = plane.admin;
      const session = connect(`https://${LOOPBACK}:${this.#port}`, { ca: plane.authorities.serving.cert, cert, key });
      const opening = once(session, 'connect').then(
        () => session,
        () => undefined,
      );
      const forget = () => this.#session === opening && (this.#session = undefined);
      session.on('error', forget).on('goaway', forget).on('close', forget);
      this.#session = opening;
    }
    return this.#session;
  }
}
