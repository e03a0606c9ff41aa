import { Command, InvalidArgumentError, Option } from 'commander';
import { writeManifests } from '../../machinery/codec/write-yaml.js';
import { checkDnsLabel } from '../../machinery/validation/names.js';
import type { ApiDefinition } from '../server/api-definition.js';
import { servingFlags } from '../server/flag-values.js';
import { DEFAULT_OPTIONS } from '../server/options.js';
import type { WebhookServerOptions } from '../server/webhook-server.js';
import { byPath, isAdmission, type Webhook } from '../webhooks/webhook.js';
import { flag, objectSize, withEnvironment } from './flags.js';
import { addFlags } from './own-flags.js';
import { serveFlags } from './serve-flags.js';
import { serveUntilStopped } from './serve.js';
import { say, type Terminal } from './terminal.js';

/** The flags of `serve` that mean the same here. */
// prettier-ignore
const SHARED_FLAGS = ['secure-port', 'bind-address', 'cert-dir', 'tls-cert-file', 'tls-private-key-file', 'serving-secret',
  'serving-service', 'tls-min-version', 'kubeconfig', 'max-mutating-requests-inflight', 'shutdown-delay-duration', 'v'];

export function webhooksCommand(api: ApiDefinition, { stdout }: Pick<Terminal, 'stdout'> = process): Command {
  const { name } = api;
  const webhooks = (): Webhook[] => [...byPath(api.webhooks ?? []).values()];
  const ownNamespace = `${name}-webhooks`;
  const namespaceOption = () =>
    new Option(
      '-n, --namespace <name>',
      `where its pods run, which no webhook then sees; by default ${ownNamespace}`,
    ).argParser(namespaceName);

  const manifests = new Command('manifests')
    .description('print all that runs the admission webhooks in a cluster')
    .requiredOption('--image <image>', "this program's image")
    .addOption(namespaceOption())
    .action(async ({ image, namespace }: { image: string; namespace?: string }) => {
      if (!webhooks().every(isAdmission)) {
        throw new Error(
          'kube-apiserver needs files, and an address, to ask about tokens and access: run "webhooks setup"',
        );
      }
      const { manifestsOf } = await import('../webhooks/manifests.js');
      const installation = {
        name,
        image,
        namespace: namespace ?? ownNamespace,
        createsNamespace: namespace === undefined,
      };
      stdout.write(writeManifests(manifestsOf(webhooks(), installation)));
    });

  const setup = new Command('setup')
    .description('write the certificates and the files for kube-apiserver that a server at a URL needs')
    .requiredOption('--url <url>', 'where kube-apiserver finds the server, such as https://127.0.0.1:8443', serverUrl)
    .requiredOption('--dir <dir>', 'where the files go')
    .addOption(namespaceOption())
    .action(async ({ url, dir, namespace = ownNamespace }: { url: URL; dir: string; namespace?: string }) => {
      const { writeSetupFiles } = await import('../webhooks/setup-files.js');
      const { serverFlags, kubeApiserverFlags, manifest } = await writeSetupFiles(webhooks(), {
        name,
        url,
        dir,
        namespace,
      });
      const tell = (step: string, lines: readonly string[]) => say(stdout, [step, ...lines].join('\n  '));
      tell(`Start "${name} webhooks" with:`, serverFlags);
      if (kubeApiserverFlags.length > 0) tell('Start kube-apiserver with:', kubeApiserverFlags);
      if (webhooks().some(({ type }) => type === 'authorization'))
        tell('Drop its --authorization-mode: that file lists the authorizers.', []);
      if (manifest !== undefined) tell('Apply the webhook configurations:', [manifest]);
    });

  return new Command('webhooks')
    .description('serve the webhooks, or write what installs them')
    .addCommand(serveCommand(api), { isDefault: true })
    .addCommand(manifests)
    .addCommand(setup);
}

function serveCommand(api: ApiDefinition): Command {
  const command = new Command('serve').description('serve the webhooks');
  const flags = [
    ...serveFlags().filter((each) => SHARED_FLAGS.includes(each.name())),
    new Option('--client-ca-file <file>', "the CA of kube-apiserver's client certificate, and of no other client's"),
    flag(
      'maxObjectBytes',
      '--max-object-size <size>',
      'the largest object in a review, up to 64Mi; by default 3Mi',
      objectSize,
    ),
  ];
  for (const each of withEnvironment(api, flags)) command.addOption(each);
  const given = addFlags(command, api.name, servingFlags(api));
  return command.action((parsed: Partial<WebhookServerOptions>) => {
    const options = { ...DEFAULT_OPTIONS, ...parsed, flags: given() };
    return serveUntilStopped(api, options, async (within) => {
      const { startWebhookServer } = await import('../server/webhook-server.js');
      return startWebhookServer(api, options, within);
    });
  });
}

function namespaceName(text: string): string {
  const [problem] = checkDnsLabel(text);
  if (problem !== undefined) throw new InvalidArgumentError(problem);
  return text;
}

function serverUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && url.href === `${url.origin}/`) return url;
  throw new InvalidArgumentError('It must be https://HOST or https://HOST:PORT.');
}
