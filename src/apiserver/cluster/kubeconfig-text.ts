import { writeManifests } from '../../machinery/codec/write-yaml.js';

const NAME = 'local';

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** A kubeconfig that refers to no other file. */
export function kubeconfigFor(
  server: { url: string; ca: string },
  { cert, key, token }: { cert?: string; key?: string; token?: string },
): string {
  return writeManifests([
    {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': NAME,
      contexts: [{ name: NAME, context: { cluster: NAME, user: NAME } }],
      clusters: [{ name: NAME, cluster: { server: server.url, 'certificate-authority-data': base64(server.ca) } }],
      users: [
        {
          name: NAME,
          user: { 'client-certificate-data': cert && base64(cert), 'client-key-data': key && base64(key), token },
        },
      ],
    },
  ]);
}
