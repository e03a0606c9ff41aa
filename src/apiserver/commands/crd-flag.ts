import { delimiter } from 'node:path';
import type { Option } from 'commander';
import { silentLogger } from '../../machinery/logger.js';
import type { Crds } from '../crd/crds.js';
import { loadCrdsLogging } from '../crd/load-crds.js';
import type { ApiDefinition } from '../server/api-definition.js';
import { flag } from './flags.js';

export interface CrdFlags {
  readonly crds?: readonly string[];
}

/** The same for every command that needs the kinds. Its environment variable holds several paths as `PATH` does. */
export function crdFlag(): Option {
  const meaning = 'a file or a folder of CRDs, in place of the built-in API; may be repeated';
  const option: Option = flag('crds', '--crd <path>', meaning, (text, previous) => [
    ...previous,
    ...(text === process.env[option.envVar ?? ''] ? text.split(delimiter).filter(Boolean) : [text]),
  ]);
  return option;
}

/** The API that a command works on. */
export async function apiFor(api: ApiDefinition, { crds = [] }: CrdFlags, log = silentLogger): Promise<ApiDefinition> {
  return crds.length === 0 ? api : withCrds(api, await loadCrdsLogging(crds, log));
}

/** CRDs take the place of all that belongs to the program's own kinds. */
export const withCrds = ({ name, version, backends }: ApiDefinition, crds: Crds): ApiDefinition => ({
  name,
  version,
  backends,
  resources: crds.resources(),
});
