import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { writeManifests } from '../../machinery/codec/write-yaml.js';
import { issueCertificate } from '../certificates/issue.js';
import { LIFETIMES } from '../certificates/secret/plan.js';
import { base64, kubeconfigFor } from '../cluster/kubeconfig-text.js';
import { ACCESS_TIMEOUT_MS } from './access-reviews.js';
import { configurationsOf } from './configurations.js';
import { isAdmission, pathOf, type Webhook } from './webhook.js';

export interface Setup {
  /** The program's. */
  readonly name: string;
  /** Where kube-apiserver finds the server. */
  readonly url: URL;
  readonly dir: string;
  /** Where the server's own pods run, if it has any. */
  readonly namespace: string;
}

/** What to do with the files. */
export interface Usage {
  readonly serverFlags: string[];
  readonly kubeApiserverFlags: string[];
  readonly manifest: string | undefined;
}

/**
 * Writes what a server at a URL and kube-apiserver need to trust each other. The CA's key is not kept, so no other
 * certificate can ever pass for either.
 */
export async function writeSetupFiles(webhooks: readonly Webhook[], setup: Setup): Promise<Usage> {
  const { name, url, namespace } = setup;
  const lifetimeMs = LIFETIMES.authorityMs;
  const issuer = await issueCertificate({ usage: 'ca', commonName: `${name}-webhooks-ca`, lifetimeMs });
  const hosts = [url.hostname.replace(/^\[|\]$/g, '')];
  const serving = await issueCertificate({ usage: 'server', commonName: name, hosts, issuer, lifetimeMs });
  const caller = await issueCertificate({ usage: 'client', commonName: 'kube-apiserver', issuer, lifetimeMs });

  const files = new Map<string, string>();
  function add(file: string, text: string): string {
    const path = resolve(join(setup.dir, file));
    files.set(path, text);
    return path;
  }
  const serverFlags = [
    `--secure-port=${url.port || 443}`,
    `--tls-cert-file=${add('tls.crt', serving.cert)}`,
    `--tls-private-key-file=${add('tls.key', serving.key)}`,
    `--client-ca-file=${add('ca.crt', issuer.cert)}`,
  ];
  const kubeApiserverFlags = webhooks
    .filter((webhook) => !isAdmission(webhook))
    .map((webhook) => {
      const server = { url: url.origin + pathOf(webhook), ca: issuer.cert };
      const kubeconfig = add(`${webhook.type}.kubeconfig`, kubeconfigFor(server, caller));
      if (webhook.type === 'authentication') return `--authentication-token-webhook-config-file=${kubeconfig}`;
      return `--authorization-config=${add('authorization.yaml', writeManifests([authorizationConfig(setup, kubeconfig)]))}`;
    });
  const clientConfig = (path: string) => ({ url: url.origin + path, caBundle: base64(issuer.cert) });
  const configurations = configurationsOf(webhooks, { name: `${name}-webhooks`, namespace, clientConfig });
  const manifest = webhooks.some(isAdmission) ? add('admission.yaml', writeManifests(configurations)) : undefined;

  const existing = [...files.keys()].find((path) => existsSync(path));
  if (existing !== undefined) throw new Error(`${existing} exists, and may be in use; give --dir a new folder`);
  await mkdir(setup.dir, { recursive: true, mode: 0o700 });
  for (const [path, text] of files) await writeFile(path, text, { mode: 0o600, flag: 'wx' });
  return { serverFlags, kubeApiserverFlags, manifest };
}

/** While the webhook is down, whatever it would be asked is denied. So it is not asked what the cluster needs to run it. */
function authorizationConfig({ namespace }: Setup, kubeConfigFile: string): object {
  const groups = [
    'system:nodes',
    'system:bootstrappers',
    ...['kube-system', namespace].map((each) => `system:serviceaccounts:${each}`),
  ];
  const users = ['system:kube-controller-manager', 'system:kube-scheduler', 'system:kube-proxy'];
  const conditions = [
    `!request.groups.exists(group, group in ${JSON.stringify(groups)})`,
    `!(request.user in ${JSON.stringify(users)})`,
    "!has(request.nonResourceAttributes) || !request.nonResourceAttributes.path.matches('^/(healthz|livez|readyz)$')",
  ];
  const webhook = {
    connectionInfo: { type: 'KubeConfigFile', kubeConfigFile },
    failurePolicy: 'Deny',
    timeout: `${(2 * ACCESS_TIMEOUT_MS) / 1000}s`,
    authorizedTTL: '30s',
    unauthorizedTTL: '30s',
    subjectAccessReviewVersion: 'v1',
    matchConditionSubjectAccessReviewVersion: 'v1',
    matchConditions: conditions.map((expression) => ({ expression })),
  };
  return {
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'AuthorizationConfiguration',
    authorizers: [
      { type: 'Node', name: 'node' },
      { type: 'Webhook', name: 'webhook', webhook },
      { type: 'RBAC', name: 'rbac' },
    ],
  };
}
