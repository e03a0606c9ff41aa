import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { qualifiedName, type GroupResource } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { AdmissionConfiguration, AdmissionObserver, Manifests, WebhookLogins } from '../standard-plugin.js';
import { readConfigurationFile } from './configuration-file.js';
import type { ManifestKind } from './manifest-checks.js';
import { ManifestDirectory } from './manifest-directory.js';
import { readWebhookLogins } from './webhook-logins.js';

/** The kinds that each plugin's directory holds. */
const KINDS: Readonly<Record<string, readonly ManifestKind[]>> = {
  MutatingAdmissionWebhook: ['MutatingWebhookConfiguration'],
  ValidatingAdmissionWebhook: ['ValidatingWebhookConfiguration'],
  MutatingAdmissionPolicy: ['MutatingAdmissionPolicy', 'MutatingAdmissionPolicyBinding'],
  ValidatingAdmissionPolicy: ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'],
};

const pluralOf = (kind: ManifestKind): string => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

export interface OpenConfiguration extends AdmissionConfiguration {
  /** Reloads the manifests as they change, until it is closed. */
  follow(observer: Pick<AdmissionObserver, 'manifestsLoaded'>): { close(): void };
}

/** Reads `--admission-control-config-file` and all that it names, for the plugins that run. Throws if any of it is bad. */
export function openConfiguration(path: string, running: readonly string[], log: Logger): Promise<OpenConfiguration> {
  return open(path, running, log).catch((cause: unknown) => {
    throw new Error(`cannot use --admission-control-config-file: ${messageOf(cause)}`, { cause });
  });
}

async function open(path: string, running: readonly string[], log: Logger): Promise<OpenConfiguration> {
  const { plugins, unused } = await readConfigurationFile(path, running);
  if (unused.length > 0)
    log.warn({ file: path, plugins: unused }, 'this server does not use the configuration of these admission plugins');
  const directories: ManifestDirectory[] = [];
  const manifests = new Map<string, Manifests>();
  const logins = new Map<string, WebhookLogins>();
  for (const [plugin, settings] of plugins) {
    const [kubeconfig, manifestsPath] = [
      stringAt(settings, 'kubeConfigFile'),
      stringAt(settings, 'staticManifestsDir'),
    ];
    if (kubeconfig) logins.set(plugin, await readWebhookLogins(kubeconfig));
    if (!manifestsPath) continue;
    const kinds = KINDS[plugin] ?? [];
    const directory = await ManifestDirectory.open({ plugin, path: manifestsPath, kinds, log });
    directories.push(directory);
    for (const kind of kinds) manifests.set(pluralOf(kind), directory.of(kind));
  }
  const limited = listAt(plugins.get('ResourceQuota'), 'limitedResources');
  return {
    manifestsOf: (plural) => manifests.get(plural),
    loginsOf: (plugin) => logins.get(plugin),
    requiredQuota: (resource) => requiredQuota(limited, resource),
    follow(observer) {
      const closing = new AbortController();
      for (const directory of directories) void directory.follow(observer, closing.signal);
      return { close: () => closing.abort() };
    },
  };
}

function requiredQuota(limited: readonly unknown[], resource: GroupResource): string | undefined {
  const counted = `count/${qualifiedName(resource)}`;
  const isLimited = limited.some(
    (each) =>
      stringAt(each, 'apiGroup') === resource.group &&
      stringAt(each, 'resource') === resource.plural &&
      stringsAt(each, 'matchContains').some((part) => counted.includes(part)),
  );
  return isLimited ? counted : undefined;
}
