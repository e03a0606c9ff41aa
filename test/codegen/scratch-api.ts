import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { generateApi } from '../../src/codegen/generate.js';
import { write } from '../../src/codegen/output.js';
import { GenerationFailed } from '../../src/codegen/problems.js';
import { readApi } from '../../src/codegen/read/api.js';

const library = (path) => fileURLToPath(new URL(`../../src/apiserver/${path}`, import.meta.url));

export const runtime = library('runtime.ts');
export const client = library('../client/index.ts');

/** A file's imports share its first line, so that line N of a test's text is line N + 1 of the file. */
function importsFor(text) {
  const from = (names, path) => {
    const used = names.filter((name) => new RegExp(`\\b${name}\\b`).test(text));
    return used.length === 0 ? '' : `import type { ${used.join(', ')} } from ${JSON.stringify(library(path))};`;
  };
  return (
    from(['HubObject', 'VersionedObject', 'ObjectMeta'], '../machinery/meta/types.js') +
    from(
      ['Int32', 'Int64', 'Time', 'JsonValue', 'JsonObject', 'IntOrString', 'Quantity'],
      '../machinery/meta/scalars.js',
    )
  );
}

export const types = (text) => `${importsFor(text)}\n${text}`;

export const hubTypes = (text) => `/** @group home.example.com */ ${types(text)}`;

/** An API with one kind, Lamp. Each argument is the body of a LampSpec, and starts on line 2 of its file. */
export function lampApi(hubFields, versionFields = hubFields, { hub = '', v1 = hub } = {}) {
  const lamp = (fields, base, more) =>
    `export interface LampSpec { ${fields}\n}\nexport interface Lamp extends ${base} { spec: LampSpec }\n${more}`;
  return {
    'hub/types.ts': hubTypes(lamp(hubFields, 'HubObject', hub)),
    'v1/types.ts': types(lamp(versionFields, 'VersionedObject', v1)),
  };
}

/** A hand-written file of a version, whose text starts on line 2. */
export const handWritten = (text) =>
  `import type * as hub from '../hub/types.js'; import type * as v1 from './types.js';\n${text}`;

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Gives the enclosing suite the means to try out APIs, in folders that go when it ends. */
export function useScratchApis() {
  let root;
  before(() => (root = realpathSync(mkdtempSync(join(tmpdir(), 'codegen-')))));
  after(() => rmSync(root, { recursive: true }));

  function create(files) {
    const folder = mkdtempSync(join(root, 'api-'));
    writeFiles(folder, { 'package.json': '{"type":"module"}', ...files });
    return folder;
  }

  async function load(folder) {
    write(generateApi({ folder, runtime, client }));
    return import(pathToFileURL(join(folder, 'generated/index.ts')).href);
  }

  function problemsIn(files) {
    const folder = create(files);
    try {
      readApi(folder);
      return [];
    } catch (error) {
      if (!(error instanceof GenerationFailed)) throw error;
      return error.problems.map(({ file, line, message }) => `${relative(folder, file)}:${line}: ${message}`);
    }
  }

  return { create, load, problemsIn, generate: (files) => load(create(files)) };
}
