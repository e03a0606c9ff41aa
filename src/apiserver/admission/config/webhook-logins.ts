import { createSecureContext } from 'node:tls';
import { RotatingCredentials } from '../../../client/credentials.js';
import { readKubeconfigFile, type UserEntry } from '../../../client/kubeconfig/files.js';
import { toClusterConfig } from '../../../client/kubeconfig/to-config.js';
import { within } from '../../../machinery/errors/within.js';
import type { WebhookLogin, WebhookLogins } from '../standard-plugin.js';

/** Only the users of the file count, so each is paired with a cluster that is never called. */
const NO_CLUSTER = { name: '', server: 'https://webhook.invalid', skipTLSVerify: false };

/** Reads a kubeconfig whose users are named after the webhooks' hosts. Throws if any of them is unusable. */
export async function readWebhookLogins(path: string): Promise<WebhookLogins> {
  const { users, contexts, currentContext } = await within(path, () => readKubeconfigFile(path));
  const logins = new Map<string, WebhookLogin>();
  for (const user of users) {
    if (!logins.has(user.name))
      logins.set(user.name, await within(`${path}: user "${user.name}"`, () => loginOf(user)));
  }
  const fallback = contexts.find(({ name }) => name === currentContext)?.user;
  return (hostAndPort) => {
    const name = [...namesFor(hostAndPort), ...namesFor(/^(.*):443$/.exec(hostAndPort)?.[1]), '*', fallback].find(
      (each) => each && logins.has(each),
    );
    return name ? logins.get(name) : undefined;
  };
}

/** For `a.b.c`: itself, `*.b.c` and `*.c`. */
function namesFor(target: string | undefined): string[] {
  const parts = target?.replace(/^\[(.*)\]$/, '$1').split('.') ?? [];
  return parts.map((_, index) => [...(index > 0 ? ['*'] : []), ...parts.slice(index)].join('.'));
}

async function loginOf(user: UserEntry): Promise<WebhookLogin> {
  if (user.authProvider) throw new Error('an auth-provider cannot be used for webhooks');
  const { readCredentials, impersonate } = toClusterConfig({ cluster: NO_CLUSTER, user, attended: false, env: {} });
  const credentials = new RotatingCredentials(async () => {
    const found = await readCredentials();
    // A key that does not fit would otherwise look like a webhook that is down.
    if (found.cert) createSecureContext({ cert: found.cert, key: found.key });
    return found;
  });
  // A plugin is run only for a webhook that needs it.
  if (!user.exec) await credentials.current();
  return { credentials, impersonate };
}
