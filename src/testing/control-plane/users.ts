import { kubeconfigFor } from '../../apiserver/cluster/kubeconfig-text.js';
import { valueAt } from '../../machinery/json.js';
import { apply } from './apply.js';
import type { Credentials } from './https-client.js';
import { ADMIN_NAME, type KubeApiserver } from './kube-apiserver.js';
import type { StateDir } from './state-dir.js';

/** Nothing here renews a token, and a local control plane may be left running. */
const TOKEN_LIFETIME_SECONDS = 365 * 24 * 60 * 60;

/** Pass it as a request's `as`, or give kubectl its `kubeconfig`. */
export interface User extends Credentials {
  readonly name: string;
  readonly kubeconfig: string;
}

/** Makes identities that kube-apiserver accepts. They have only the permissions of their groups. */
export class Users {
  readonly #state: StateDir;
  readonly #apiserver: KubeApiserver;
  #count = 0;

  constructor(state: StateDir, apiserver: KubeApiserver) {
    this.#state = state;
    this.#apiserver = apiserver;
  }

  async withCertificate(name: string, groups: readonly string[] = []): Promise<User> {
    return this.#user(
      name,
      await this.#apiserver.authorities.client.issue({ commonName: name, organizations: groups }),
    );
  }

  /** Creates the ServiceAccount if it is missing. */
  async serviceAccount(namespace: string, name: string): Promise<User> {
    const { client } = this.#apiserver;
    const path = await apply(client, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } });
    const reply = await client.requestOk(`${path}/token`, {
      body: { spec: { expirationSeconds: TOKEN_LIFETIME_SECONDS } },
    });
    const token = valueAt(reply, ['status', 'token']);
    if (typeof token !== 'string') throw new Error(`kube-apiserver gave no token for ${path}`);
    return this.#user(`system:serviceaccount:${namespace}:${name}`, { token });
  }

  /** Its kubeconfig has the same path in every run. */
  admin(): Promise<User> {
    return this.#user(ADMIN_NAME, this.#apiserver.admin, 'kubeconfig');
  }

  // Files are numbered, as a user's name may hold any character.
  async #user(name: string, credentials: Credentials, file = `users/${++this.#count}.kubeconfig`): Promise<User> {
    const { client, authorities } = this.#apiserver;
    const text = kubeconfigFor({ url: client.url, ca: authorities.serving.cert }, credentials);
    return { ...credentials, name, kubeconfig: await this.#state.write(file, text) };
  }
}
