import { join, resolve } from 'node:path';
import { reportBadRules } from './check-rules-in-cel.js';
import { crdFiles } from './compatibility/crd-files.js';
import { emitClient } from './emit/client.js';
import { emitConversions } from './emit/conversions.js';
import { emitCopies } from './emit/copies.js';
import { emitDefaulters } from './emit/defaulters.js';
import { format } from './emit/format.js';
import { emitKinds, partPath } from './emit/kinds.js';
import { emitMessages } from './emit/messages.js';
import { emitMetaDefinitions, emitSchemas } from './emit/schemas.js';
import { SourceFile } from './emit/source-file.js';
import { isKind, type Api } from './model.js';
import type { Output } from './output.js';
import { throwIfReported } from './problems.js';
import { assignNumbers, emitLock } from './protobuf/lock.js';
import { messageTypesOf } from './protobuf/messages.js';
import { emitMetaProto, emitProto, META_PROTO } from './protobuf/proto-file.js';
import { readApi } from './read/api.js';
import { readMeta } from './read/api.js';

export interface ApiOptions {
  /** Holds `hub` and a folder for each version. The output belongs in its `generated` folder. */
  readonly folder: string;
  /** How generated code imports the library's runtime: a package's specifier, or the absolute path of runtime.ts. */
  readonly runtime: string;
  /** Likewise for the client library. */
  readonly client: string;
  /** The types become the ones that later changes must be compatible with, whatever they break. */
  readonly acceptsBreaking?: boolean | undefined;
}

/** Works out an API's generated files, and writes nothing. Throws GenerationFailed on bad input. */
export function generateApi({ folder, runtime, client, acceptsBreaking }: ApiOptions): Output & { api: Api } {
  const api = readApi(resolve(folder));
  throwIfReported((report) => reportBadRules(api, report));
  const generated = resolve(folder, 'generated');
  const files: SourceFile[] = [];
  const open = (path: string): SourceFile => {
    const file = new SourceFile(path, runtime);
    files.push(file);
    return file;
  };

  emitKinds(open(join(generated, 'index.ts')), api);
  emitClient(open(join(generated, 'client.ts')), api, client);
  for (const set of [api.hub, ...api.versions]) {
    emitSchemas(open(partPath(generated, set, 'schemas')), set);
    emitCopies(open(partPath(generated, set, 'copy')), set, {
      roots: set.types.filter(isKind),
      unvalidated: set !== api.hub,
    });
  }
  for (const version of api.versions) {
    emitDefaulters(open(partPath(generated, version, 'defaults')), version);
    emitConversions(open(partPath(generated, version, 'conversions')), { hub: api.hub, version });
  }
  for (const version of numberedVersions(api)) emitMessages(open(partPath(generated, version, 'messages')), version);
  const crds = crdFiles(api, generated, acceptsBreaking);
  const protos = protoFiles(api, join(generated, 'proto'));
  const all = new Map([...files.map(formatted), ...crds.files, ...protos]);
  return { api, folder: generated, files: all, breaks: crds.breaks };
}

const formatted = ({ path, text }: SourceFile): [string, string] => [path, format(text)];

const numberedVersions = ({ versions }: Api) => versions.filter((version) => messageTypesOf(version).length > 0);

/** The lock is read as well as written. */
function protoFiles(api: Api, folder: string): [string, string][] {
  const lock = join(folder, 'numbers.lock');
  const assignments = throwIfReported((report) => assignNumbers(api, lock, report));
  if (assignments.length === 0) return [];
  return [
    [lock, emitLock(assignments)],
    [join(folder, META_PROTO), emitMetaProto()],
    ...numberedVersions(api).map((version): [string, string] => [
      join(folder, `${version.name}.proto`),
      emitProto(version, assignments),
    ]),
  ];
}

/** The same for the library's machinery/meta folder. The runtime is made from this, so it imports the parts directly. */
export function generateMeta(folder: string): Output {
  const meta = readMeta(resolve(folder));
  const generated = resolve(folder, 'generated');
  const schemas = new SourceFile(join(generated, 'schemas.ts'), resolve(folder, '../scheme/schema.ts'));
  const copy = new SourceFile(join(generated, 'copy.ts'), resolve(folder, '../scheme/copying.ts'));
  emitMetaDefinitions(schemas, meta);
  emitCopies(copy, meta, { roots: meta.types.filter(({ name }) => name === 'ObjectMeta') });
  return { folder: generated, files: new Map([schemas, copy].map(formatted)) };
}
