import { stat } from 'node:fs/promises';
import { isRecord } from '../../machinery/json.js';
import type { CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { documentsIn, readManifestFiles, readSourceFile, within } from '../admission/config/files.js';

/** The CRDs in the given files and folders, with their defaults. */
export async function readCrds(paths: readonly string[]): Promise<CustomResourceDefinition[]> {
  const crds: CustomResourceDefinition[] = [];
  for (const path of paths) {
    const files = (await stat(path)).isDirectory() ? await readManifestFiles(path) : [await readSourceFile(path)];
    for (const file of files) crds.push(...within(file.path, () => documentsIn(file).filter(isCrd).map(withDefaults)));
  }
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
