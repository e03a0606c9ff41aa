import { isUtf8 } from 'node:buffer';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { parseYamlDocuments } from '../../machinery/codec/parse-yaml.js';

/** A file of the admission configuration, or all the manifests of one directory. Sixteen full ConfigMaps. */
const MAX_FILE_BYTES = 16 << 20;

export interface SourceFile {
  readonly path: string;
  readonly bytes: Buffer;
}

export async function readSourceFile(
  path: string,
  { maxBytes = MAX_FILE_BYTES, usedBytes = 0 } = {},
): Promise<SourceFile> {
  const found = await stat(path);
  if (!found.isFile()) throw new Error(`${path} is not a file`);
  if (usedBytes + found.size > maxBytes) throw new Error(`${path} takes the files past ${maxBytes} bytes`);
  return { path, bytes: await readFile(path) };
}

/** The YAML and JSON files, by name. It follows links and enters no directory, so a ConfigMap volume shows each file once. */
export async function readManifestFiles(directory: string): Promise<SourceFile[]> {
  const entries = await readdir(directory, { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isDirectory() && /\.(ya?ml|json)$/i.test(entry.name));
  const files: SourceFile[] = [];
  let usedBytes = 0;
  for (const name of names.map((entry) => entry.name).sort()) {
    const file = await readSourceFile(join(directory, name), { usedBytes });
    usedBytes += file.bytes.length;
    files.push(file);
  }
  return files;
}

export function textOf({ bytes }: SourceFile): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text: save it as UTF-8');
  return new TextDecoder().decode(bytes);
}

/** The documents that are not empty. A key that is given twice is an error, since one of its values would be lost. */
export function documentsIn(file: SourceFile): unknown[] {
  const documents = parseYamlDocuments(textOf(file));
  const [duplicate] = documents.flatMap(({ duplicates }) => duplicates);
  if (duplicate !== undefined) throw new Error(duplicate);
  return documents.map(({ value }) => value).filter((value) => value !== null);
}
