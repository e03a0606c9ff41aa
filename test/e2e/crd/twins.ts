import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { Session } from '../differential/harness.js';
import { startCrdServer } from '../support/crd-server.js';
import { eventually, freshNamespace, plane, useControlPlane } from '../support/index.js';

const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** The group in etcd. Neither name holds the other, so that a reply can be renamed as text. */
export const twinGroup = (group: string) => group.replace('.', '-twin.');

/** Short names and categories stay the served CRD's alone, or kubectl would find both. */
function twinOf({ apiVersion, kind, metadata, spec }) {
  const { shortNames: _shortNames, categories: _categories, ...names } = spec.names;
  const group = twinGroup(spec.group);
  const annotations = { ...metadata.annotations, 'api-approved.kubernetes.io': 'unapproved, a test' };
  return {
    apiVersion,
    kind,
    metadata: { name: `${names.plural}.${group}`, annotations },
    spec: { ...spec, group, names },
  };
}

async function install(crds) {
  await Promise.all(crds.map((crd) => apply(plane.client, twinOf(crd))));
  for (const { spec } of crds) {
    const version = spec.versions.find(({ served }) => served).name;
    await eventually(() => plane.client.requestOk(`/apis/${twinGroup(spec.group)}/${version}/${spec.names.plural}`));
  }
}

/**
 * Serves CRDs, given as objects, from `serve --crd` behind the aggregator, and installs each in etcd under `twinGroup`.
 * `name` names the server. The caller calls `remove`.
 */
export async function startTwins(name: string, crds) {
  const dir = await mkdtemp(join(tmpdir(), 'crds-'));
  const file = join(dir, 'crds.json');
  const write = (items) => writeFile(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await write(crds);
  const [server] = await Promise.all([startCrdServer(name, file), install(crds)]);
  const groups = [...new Set(crds.map(({ spec }) => spec.group))].map((group) => [group, twinGroup(group)]);
  return {
    server,
    /** A conversation with both, in a namespace of its own: see test/e2e/differential/harness.ts. */
    session: async () => new Session(await freshNamespace(name), groups),
    /** Restarts the server on its store with changed CRDs, and updates the twins. kube-apiserver takes a moment to follow. */
    async change(changed) {
      await write(changed);
      await Promise.all([server.restart(), install(changed)]);
    },
    async remove() {
      await server.remove();
      for (const crd of crds)
        await plane.client.request(`${DEFINITIONS}/${twinOf(crd).metadata.name}`, { method: 'DELETE' });
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** Call it in a `describe`. The result is filled in, as by `startTwins`, before the tests run. */
export function useCrdTwins(name: string, crds: () => unknown) {
  const twins = {};
  useControlPlane();
  before('serve the CRDs, and install their twins', async function () {
    this.timeout(0);
    Object.assign(twins, await startTwins(name, await crds()));
  });
  after('remove the CRDs', function () {
    this.timeout(0);
    return twins.remove?.();
  });
  return twins;
}
