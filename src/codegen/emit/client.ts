import type { Api, Version } from '../model.js';
import type { SourceFile } from './source-file.js';
import { braces, key, literal } from './syntax.js';

/** Exports `clientset`, a typed client for each resource, and each version's kinds as values. No other generated file imports it. */
export function emitClient(file: SourceFile, api: Api, library: string): void {
  const client = file.import('client', library);
  const versions = api.versions.map((version) => ({
    version,
    name: key(version.name),
    resources: resourcesOf(version),
  }));

  function resourcesOf(version: Version): Resource[] {
    return api.kinds.flatMap(({ hub, plural, namespaced, versions }) => {
      const served = versions.find((candidate) => candidate.version === version);
      if (served === undefined) return [];
      const type = file.typeName(version, served.type);
      const names = { apiVersion: version.apiVersion, kind: hub.name, plural };
      return {
        name: key(plural),
        type: `${client}.${namespaced ? 'NamespacedClient' : 'ResourceClient'}<${type}>`,
        value: `${client}.${namespaced ? 'namespaced' : 'clusterScoped'}<${type}>(cluster, ${literal(names)})`,
        kind: key(hub.name),
        objectType: `${client}.ObjectType<${type}, ${String(namespaced)}>`,
        facts: literal({ ...names, namespaced }),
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
