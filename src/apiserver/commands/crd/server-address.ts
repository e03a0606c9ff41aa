import { readFile } from 'node:fs/promises';
import { stringAt } from '../../../client/fields.js';
import { decodeBundle, encodeBundle } from '../../certificates/secret/content.js';
import { findCrdServers, type CrdServer } from '../../cluster/crd-servers.js';
import type { ServerAddress } from '../../move/api-services.js';
import { send } from '../../move/calls.js';
import type { Session } from './session.js';

export const describeService = ({ namespace, name, port }: ServerAddress['service']): string =>
  `${namespace}/${name}:${port}`;

/** From the flags, and for what they leave out, from the server that the chart has installed for the group. */
export async function findServer(session: Session): Promise<ServerAddress> {
  const { service, caFile } = session.flags;
  if (service && caFile !== undefined) return { service, caBundle: await readCaFile(caFile) };
  const installed = await findInstalled(session);
  const caBundle = caFile === undefined ? await readCaSecret(session, installed) : await readCaFile(caFile);
  return { service: service ?? installed.service, caBundle };
}

async function findInstalled({ client, group, flags: { service } }: Session): Promise<CrdServer> {
  const [only, ...others] = (await findCrdServers(client)).filter((server) =>
    service
      ? server.service.namespace === service.namespace && server.service.name === service.name
      : server.groups.includes(group),
  );
  if (!only && service) throw new Error(`the chart has not installed ${describeService(service)}; give --ca-file`);
  if (!only) throw new Error(`no server of ${group} is installed; install one, or give --service and --ca-file`);
  if (others.length === 0) return only;
  const choices = [only, ...others].map((server) => describeService(server.service)).join(' or ');
  throw new Error(`several servers of ${group} are installed; give --service ${choices}`);
}

const readCaFile = async (file: string): Promise<string> => certificatesIn(await readFile(file, 'base64'), file);

async function readCaSecret({ client }: Session, { service: { namespace }, caSecret }: CrdServer): Promise<string> {
  const path = `/api/v1/namespaces/${namespace}/secrets/${encodeURIComponent(caSecret)}`;
  const secret = await send({ client }, { method: 'GET', path });
  return certificatesIn(stringAt(secret, 'data', 'ca.crt'), `the Secret ${namespace}/${caSecret}`);
}

/** Only those: a key in the same file must not be published with them. */
function certificatesIn(base64: string, origin: string): string {
  const bundle = decodeBundle(base64);
  if (bundle.length === 0) throw new Error(`${origin} holds no CA certificate in PEM`);
  return encodeBundle(bundle);
}
