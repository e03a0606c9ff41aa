import { once } from 'node:events';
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

/** The built program, and one HTTP/2 connection to it. Its log is a pipe, which a failing disk does not touch. */
export class Server {
  readonly name: string;
  readonly #port: number;
  readonly #command: string[];
  #starts = 0;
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
    const server = new Server(name, port, flags({ ...listener, ...tls, ...settings }));
    supervisor.teardown.add(() => server.kill());
    return server;
  }

  private constructor(name: string, port: number, args: string[]) {
    this.name = name;
    this.#port = port;
    this.#command = [process.execPath, inCheckout('dist/main.js'), ...args];
  }

  get pid(): number {
    return this.#child.pid;
  }

  /** `onCrash` hears of an end that nobody asked for. */
  async start(onCrash: (error: Error) => void) {
    const child = (this.#child = new Child([...this.#command, ...this.#cacheFlags()], {
      env: { PATH: process.env.PATH },
    }));
    const gone = new AbortController();
    void child.ended.then(({ code, stderr }) => {
      if (this.#child !== child) return;
      gone.abort(new Error(`${this.name} ended by itself with ${code}:\n${lastLines(stderr, 20)}`));
      onCrash(gone.signal.reason);
    });
    await until(
      `${this.name} has the client CA`,
      async () => (await this.readiness('/client-ca')) === 200,
      gone.signal,
    );
    this.#knowsClients = true;
    await until(`${this.name} is ready`, async () => (await this.readiness()) === 200, gone.signal);
  }

  /** Every other start has no room in its cache, so that every read misses. `FAULTS_CACHE` gives all starts one size. */
  #cacheFlags() {
    const size = process.env.FAULTS_CACHE ?? (this.#starts++ % 2 === 0 ? '1' : undefined);
    return size ? [`--storage-cache-size=${size}`] : [];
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
