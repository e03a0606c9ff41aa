import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Malformed } from '../../machinery/codec/document.js';
import { parseYamlDocuments } from '../../machinery/codec/parse-yaml.js';
import { valueAt } from '../../machinery/json.js';
import type { CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { emitCrds } from '../emit/crds.js';
import type { Api } from '../model.js';
import type { Problem } from '../problems.js';
import { apiBreaks } from './api-breaks.js';

/** The generated CRDs of one group, which are read to compare them with the next. */
const MAX_CRDS_BYTES = 64 * 1024 * 1024;

/**
 * The API's CRDs by path, and how they break the ones in the `generated` folder. While they break any, those are kept in a
 * second file, so that generating again does not hide the break.
 */
export function crdFiles(
  api: Api,
  generated: string,
  acceptsBreaking = false,
): { files: [string, string][]; breaks: Problem[] } {
  const [current, kept] = [join(generated, 'crds.yaml'), join(generated, 'crds.before.yaml')];
  const crds = emitCrds(api);
  const files: [string, string][] = [[current, crds]];
  const file = [kept, current].find((path) => existsSync(path));
  const baseline = file === undefined || acceptsBreaking ? crds : readFileSync(file, 'utf8');
  if (baseline === crds) return { files, breaks: [] };

  const before = crdsIn(baseline);
  // Generating is what mends a merge conflict in crds.yaml, and each side has been checked by itself.
  const unreadable = file === kept ? [{ file, line: 1, message: 'these CRDs cannot be read. Restore the file' }] : [];
  const breaks = before ? apiBreaks(before, crdsIn(crds) ?? [], api) : unreadable;
  return { files: breaks.length > 0 ? [...files, [kept, baseline]] : files, breaks };
}

function crdsIn(text: string): CustomResourceDefinition[] | undefined {
  try {
    const documents = parseYamlDocuments(text, MAX_CRDS_BYTES).map(({ value }) => value);
    return documents.length > 0 && documents.every(isGeneratedCrd) ? documents : undefined;
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

const isGeneratedCrd = (value: unknown): value is CustomResourceDefinition =>
  valueAt(value, ['kind']) === 'CustomResourceDefinition' && Array.isArray(valueAt(value, ['spec', 'versions']));
