import { isUtf8 } from 'node:buffer';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { parseYamlDocuments } from '../../../machinery/codec/parse-yaml.js';
import { messageOf } from '../../../machinery/errors/message-of.js';

/** A file of the admission configuration, or all the manifests of one directory. Sixteen full ConfigMaps. */
const MAX_FILE_BYTES = 16 << 20;

export interface SourceFile {
  readonly path: string;
  readonly bytes: Buffer;
}

/** Puts `where` before the message of whatever `work` throws. */
export function within<T>(where: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${where}: ${messageOf(cause)}`, { cause });
  }
}

export async function readSourceFile(path: string, maxBytes = MAX_FILE_BYTES): Promise<SourceFile> {
  const found = await stat(path);
  if (!found.isFile()) throw new Error(`${path} is not a file`);
  if (found.size > maxBytes) throw new Error(`${path} takes the files past ${MAX_FILE_BYTES} bytes`);
  return { path, bytes: await readFile(path) };
}

/** The YAML and JSON files, by name. It follows links and enters no directory, so a ConfigMap volume shows each file once. */
export async function readManifestFiles(directory: string): Promise<SourceFile[]> {
  const entries = await readdir(directory, { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isDirectory() && /\.(ya?ml|json)$/i.test(entry.name));
  const files: SourceFile[] = [];
  let bytesLeft = MAX_FILE_BYTES;
  for (const name of names.map((entry) => entry.name).sort()) {
    const file = await readSourceFile(join(directory, name), bytesLeft);
    bytesLeft -= file.bytes.length;
    files.push(file);
  }
  return files;
}

/** The documents that are not empty. A key that is given twice is an error, since one of its values would be lost. */
export function documentsIn({ bytes }: SourceFile): unknown[] {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text: save it as UTF-8');
  const documents = parseYamlDocuments(bytes.toString());
  const [duplicate] = documents.flatMap(({ duplicates }) => duplicates);
  if (duplicate !== undefined) throw new Error(duplicate);
  return documents.map(({ value }) => value).filter((value) => value !== null);
}
