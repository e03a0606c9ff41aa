import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { VERSION_NAME } from '../../machinery/scheme/scheme.js';
import { generateApi, type ApiOptions } from '../generate.js';
import { fieldNamed, type Api, type Version } from '../model.js';
import { conversionName } from '../names.js';
import { readApi } from '../read/api.js';
import { asHub, asVersion, parse, withStorageVersion } from './rewrite.js';

const HUB = "'../hub/types.js'";

const NEW_VERSION_NOTE = `// Change these as this version needs. A field takes its description and markers from its namesake in the hub.
// In place of a kind that stays as it is, write: export type { KIND } from ${HUB};`;

const CONVERSIONS_NOTE = `// The generator converts each field that the hub has under the same name. For any other, take it from the
// parameter, return its counterpart, and name that in the return type in place of \`never\`.`;

/**
 * Adds a version that starts as a copy of the hub, and gives a lone version's types to a new hub first. Objects stay in
 * the version that they are stored in. Gives the files that it wrote; after a failure, every file is as it was.
 */
export function addVersion(options: ApiOptions, name: string): string[] {
  const folder = resolve(options.folder);
  if (!VERSION_NAME.test(name)) throw new Error(`${name} is not a version's name, such as v1, v2beta1 or v1alpha3`);
  if (existsSync(join(folder, name))) throw new Error(`${relative('.', join(folder, name))} already exists`);
  const api = readApi(folder);
  const lone = api.versions.find(({ file }) => file === api.hub.file);
  const hubFile = join(folder, 'hub', 'types.ts');

  const undo: (() => void)[] = [];
  const written: string[] = [];
  function write(path: string, text: string): void {
    const before = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    if (text === before) return;
    const created = mkdirSync(dirname(path), { recursive: true });
    if (created !== undefined) undo.unshift(() => rmSync(created, { recursive: true }));
    replace(path, text);
    undo.unshift(() => (before === undefined ? rmSync(path) : replace(path, before)));
    written.push(path);
  }

  try {
    // The hub is written before the lone version gives up its declarations, so even `kill -9` loses none.
    for (const [path, text] of lone ? movedToHub(api, lone, hubFile) : storageVersionsMarked(api)) write(path, text);
    const { hub } = readApi(folder);
    write(join(folder, name, 'types.ts'), `${NEW_VERSION_NOTE}\n\n${asVersion(parse(hubFile), hub.types)}`);
    write(join(folder, name, 'conversions.ts'), emptyConversions(api, name));
    if (lone && lone.handDefaulted.size > 0) {
      write(join(folder, name, 'defaults.ts'), `export * from '../${lone.name}/defaults.js';\n`);
    }
    generateApi(options);
    return written;
  } catch (error) {
    for (const step of undo) step();
    throw new Error(`cannot add ${name}, so nothing was changed:\n${messageOf(error)}`, { cause: error });
  }
}

/** Whole or not at all. */
function replace(path: string, text: string): void {
  const draft = `${path}.new`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The version re-exports all that it had, so whatever imports it goes on working. */
function movedToHub({ kinds }: Api, { name, file }: Version, hubFile: string): [string, string][] {
  const names = kinds.map(({ hub }) => hub.name);
  const { text, deprecations } = asHub(parse(file), name, names);
  const statements = [
    `/** @storageVersion */\nexport * from ${HUB};\n`,
    ...[...deprecations].map(([kind, marker]) => `/** ${marker} */\nexport type { ${kind} } from ${HUB};\n`),
  ];
  return [
    [hubFile, text],
    [file, statements.join('\n')],
  ];
}

/** A kind with one version has not had to say where it is stored. */
const storageVersionsMarked = ({ versions, kinds }: Api): [string, string][] =>
  versions.map(({ name, file }) => {
    const stored = kinds.filter((kind) => kind.versions.length === 1 && kind.storageVersion === name);
    const names = stored.map(({ hub }) => hub.name);
    return [file, withStorageVersion(parse(file), names)];
  });

/** For each kind's spec, since that is where versions tend to differ. */
function emptyConversions({ hub, kinds }: Api, version: string): string {
  const types = kinds.map((kind) => {
    const shape = fieldNamed(kind.hub, 'spec')?.value.shape;
    return shape?.kind === 'object' && !shape.type.inline && !shape.type.union ? shape.type : kind.hub;
  });
  const conversion = (name: string, from: string, to: string) =>
    `export function ${name}(_from: ${from}): Pick<${to}, never> {\n  return {};\n}`;
  const functions = [...new Set(types)]
    .filter(({ place }) => place.file === hub.file)
    .flatMap(({ name }) => [
      conversion(conversionName(name, 'ToHub'), `${version}.${name}`, `hub.${name}`),
      conversion(conversionName(name, 'FromHub'), `hub.${name}`, `${version}.${name}`),
    ]);
  const imports = `import type * as hub from ${HUB};\nimport type * as ${version} from './types.js';`;
  return `${[CONVERSIONS_NOTE, imports, ...functions].join('\n\n')}\n`;
}
