import { readFile } from 'node:fs/promises';
import { loadAll } from 'js-yaml';
import { isList, isRecord, valueAt } from '../../src/machinery/json.js';
import type { Kind } from '../../src/machinery/scheme/kind.js';
import { apply } from '../../src/testing/control-plane/apply.js';
import { eventually, type HttpsClient } from '../../src/testing/index.js';

/** Installs a kind's generated CRD under another group, at its fastest: one version, and no webhook. Gives the group. */
export async function installPlainCrd(client: HttpsClient, kind: Kind, crdsFile: string): Promise<string> {
  const { name, plural, singular, storageVersion } = kind;
  const documents = loadAll(await readFile(crdsFile, 'utf8'));
  const generated = documents.find((each) => valueAt(each, ['metadata', 'name']) === `${plural}.${kind.group}`);
  const spec = valueAt(generated, ['spec']);
  if (!isRecord(spec) || !isList(spec.versions)) throw new Error(`${crdsFile} does not define ${plural}`);

  const group = `crd.${kind.group}`;
  const versions = spec.versions.filter((version) => valueAt(version, ['name']) === storageVersion);
  await apply(client, {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: spec.scope, names: { kind: name, plural, singular }, versions },
  });
  await eventually(() => client.requestOk(`/apis/${group}/${storageVersion}/${plural}?resourceVersion=0`));
  return group;
}
