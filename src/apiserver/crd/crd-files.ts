import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { refuseDeepNesting } from '../../machinery/codec/nesting.js';
import { parseYamlDocuments } from '../../machinery/codec/parse-yaml.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { readSourceFile, textOf, type SourceFile } from '../config/files.js';

/** The files under one path of `--crd`, and what one of them unpacks to. The 63 CRDs of three large projects take 6 MB. */
const MAX_CRD_BYTES = 256 * 1024 * 1024;

/** A file that is too large for one ConfigMap comes as `NAME.json.part0`, `NAME.json.part1` and so on. */
const PART = /\.part(\d+)$/;
const MANIFEST_NAME = /\.(?:ya?ml|json)(?:\.gz)?(?:\.part\d+)?$/i;
const HELM_ACTION = /\{\{-?\s*(?:\.Values|\.Release|\.Chart|if |include |template |with |range |toYaml |\/\*)/;

/** The file itself, or the manifests in a folder and below it. */
export async function readCrdFiles(path: string): Promise<SourceFile[]> {
  const files: SourceFile[] = [];
  let usedBytes = 0;
  for await (const each of (await stat(path)).isDirectory() ? manifestsBelow(path, new Set()) : [path]) {
    const file = await readSourceFile(each, { maxBytes: MAX_CRD_BYTES, usedBytes });
    usedBytes += file.bytes.length;
    files.push(file);
  }
  return files;
}

/** It follows links and skips hidden names, so a ConfigMap volume shows each file once. */
async function* manifestsBelow(directory: string, visited: Set<string>): AsyncIterable<string> {
  const real = await realpath(directory);
  if (visited.has(real)) return;
  visited.add(real);
  for (const name of (await readdir(directory)).filter((each) => !each.startsWith('.')).sort()) {
    const path = join(directory, name);
    const found = await stat(path).catch(() => undefined);
    if (found?.isDirectory()) yield* manifestsBelow(path, visited);
    else if (MANIFEST_NAME.test(name)) yield path;
  }
}

export function joinParts(files: readonly SourceFile[]): SourceFile[] {
  const parts = new Map<string, Map<number, Buffer>>();
  for (const { path, bytes } of files.filter((file) => PART.test(file.path))) {
    const whole = path.replace(PART, '');
    parts.set(whole, (parts.get(whole) ?? new Map<number, Buffer>()).set(Number(PART.exec(path)?.[1]), bytes));
  }
  const joined = Array.from(parts, ([path, byNumber]) => {
    const inOrder = Array.from({ length: byNumber.size }, (_, number) => {
      const bytes = byNumber.get(number);
      if (bytes === undefined) throw new Error(`${path}.part${number} is missing`);
      return bytes;
    });
    return { path, bytes: Buffer.concat(inOrder) };
  });
  return [...files.filter(({ path }) => !PART.test(path)), ...joined];
}

/** As for kubectl, the last value of a repeated key wins. */
export function documentsOf({ path, bytes }: SourceFile, warn: (problem: string) => void): unknown[] {
  const unpacked = /\.gz$/i.test(path) ? gunzipSync(bytes, { maxOutputLength: MAX_CRD_BYTES }) : bytes;
  const text = textOf({ path, bytes: unpacked });
  try {
    return (
      jsonStream(text) ??
      parseYamlDocuments(text, MAX_CRD_BYTES).flatMap(({ value, duplicates }) => {
        for (const duplicate of duplicates) warn(duplicate);
        return value === null ? [] : [value];
      })
    );
  } catch (cause) {
    if (!HELM_ACTION.test(text)) throw cause;
    throw new Error(`it looks like a Helm template, so give the output of "helm template": ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** One object, or one after another as jq prints them. Undefined for any other text, which is left to YAML. */
function jsonStream(text: string): unknown[] | undefined {
  if (!/^\s*\{\s*"/.test(text)) return undefined;
  let documents: unknown[];
  try {
    documents = text.split(/(?<=\})[\r\n]+(?=\{)/).map((each): unknown => JSON.parse(each));
  } catch {
    return undefined;
  }
  for (const document of documents) refuseDeepNesting(document);
  return documents;
}
