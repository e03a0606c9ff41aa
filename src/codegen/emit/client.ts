import type { Api, Version } from '../model.js';
import { emitDrafts } from './drafts.js';
import type { SourceFile } from './source-file.js';
import { access, braces, key, literal } from './syntax.js';

/** Exports `clientset`, a typed client for each resource, and each version's kinds as values. No other generated file imports it. */
export function emitClient(file: SourceFile, api: Api, library: string): void {
  const client = file.import('client', library);
  const versions = api.versions.map((version) => ({
    version,
    name: key(version.name),
    resources: resourcesOf(version),
  }));

  function resourcesOf(version: Version): Resource[] {
    const drafts = emitDrafts(file, version);
    return api.kinds.flatMap(({ hub, plural, namespaced, versions }) => {
      const served = versions.find((candidate) => candidate.version === version);
      if (served === undefined) return [];
      const type = file.typeName(version, served.type);
      const draft = drafts.get(served.type);
      return {
        name: key(plural),
        type: `${client}.${namespaced ? 'NamespacedClient' : 'ResourceClient'}<${draft ? `${type}, ${draft}` : type}>`,
        value: `${client}.clientFor(cluster, ${access(`${version.name}Kinds`, hub.name)})`,
        kind: key(hub.name),
        objectType: `${client}.ObjectType<${type}, ${String(namespaced)}>${draft ? ` & ${file.runtimeType('HasDraft')}<${draft}>` : ''}`,
        facts: literal({ apiVersion: version.apiVersion, kind: hub.name, plural, namespaced }),
      };
    });
  }

  const tree = (member: (resource: Resource) => string, prefix = '') =>
    braces(versions.map(({ name, resources }) => `${prefix}${name}: ${braces(resources.map(member))}`));
  file.add(`export interface Clientset ${tree(({ name, type }) => `readonly ${name}: ${type}`, 'readonly ')}`);
  file.add(
    `export const clientset = (cluster: ${client}.ClusterClient): Clientset => (${tree(({ name, value }) => `${name}: ${value}`)});`,
  );
  for (const { version, resources } of versions) {
    const types = braces(resources.map(({ kind, objectType }) => `readonly ${kind}: ${objectType}`));
    const values = braces(resources.map(({ kind, facts }) => `${kind}: ${facts}`));
    // The version's own name is taken here, by the import of its types.
    file.add(`const ${version.name}Kinds: ${types} = ${values};\nexport { ${version.name}Kinds as ${version.name} };`);
  }
}

/** One member of a version, as code. */
interface Resource {
  readonly name: string;
  readonly type: string;
  readonly value: string;
  readonly kind: string;
  readonly objectType: string;
  readonly facts: string;
}
