import { stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { isRecord } from '../../machinery/json.js';
import { silentLogger } from '../../machinery/logger.js';
import type { CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { documentsIn, readManifestFiles, readSourceFile } from '../config/files.js';
import { within } from '../../machinery/errors/within.js';

/** A file or a folder, or a document that is already parsed. */
export type CrdSource = string | URL | object;

/** The CRDs in the given sources, with their defaults. */
export async function readCrds(sources: readonly CrdSource[], log = silentLogger): Promise<CustomResourceDefinition[]> {
  const crds: CustomResourceDefinition[] = [];
  for (const source of sources) {
    if (typeof source !== 'string' && !(source instanceof URL)) {
      crds.push(...[structuredClone(source)].filter(isCrd).map(withDefaults));
      continue;
    }
    const path = typeof source === 'string' ? source : fileURLToPath(source);
    const files = (await stat(path)).isDirectory() ? await readManifestFiles(path) : [await readSourceFile(path)];
    for (const file of files) crds.push(...within(file.path, () => documentsIn(file).filter(isCrd).map(withDefaults)));
  }
  log.info({ crds: crds.length }, 'read the CRDs');
  return crds;
}

const isCrd = (document: unknown): document is CustomResourceDefinition =>
  isRecord(document) && document.kind === 'CustomResourceDefinition';

function withDefaults({ apiVersion, kind, metadata, spec }: CustomResourceDefinition): CustomResourceDefinition {
  const names = { listKind: `${spec.names.kind}List`, singular: spec.names.kind.toLowerCase() };
  const conversion = { conversion: { strategy: 'None' } } as const;
  return {
    apiVersion,
    kind,
    metadata,
    spec: Object.assign(conversion, spec, { names: Object.assign(names, spec.names) }),
  };
}
