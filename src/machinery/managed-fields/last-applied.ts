import { Malformed } from '../codec/document.js';
import { parseJson } from '../codec/parse-json.js';
import { StatusError } from '../errors/status.js';
import { isRecord, sortedJson } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import { atOnce } from '../steps.js';
import { annotationsFit } from '../validation/object-meta.js';
import { readConfiguration, type ApplyConfiguration } from './configuration.js';
import { difference, NO_FIELDS, union, type FieldSet } from './field-set.js';
import { ownable, type FieldWrite } from './field-write.js';
import { compare, toFieldSet } from './typed-value.js';

// Client-side apply keeps its record in an annotation. These two let kubectl move to server-side apply, and back.

const KUBECTL = 'kubectl';
const ANNOTATION = 'kubectl.kubernetes.io/last-applied-configuration';

/** The fields that kubectl applied client-side and that nobody has changed since. It takes them without a conflict. */
export function inheritedFromClientSide(write: FieldWrite, live: VersionedObject | undefined): FieldSet {
  const record = live?.metadata.annotations?.[ANNOTATION];
  if (write.manager !== KUBECTL || !record) return NO_FIELDS;
  try {
    const recorded = ownable(write, write.codec, atOnce(readConfiguration(write.codec, parseJson(record).value)));
    const { changed, removed } = compare(recorded, ownable(write, write.codec, live));
    return difference(toFieldSet(recorded), union([changed, removed]));
  } catch (error) {
    // Anyone can write the annotation. One that does not fit this version vouches for nothing.
    if (error instanceof Malformed || error instanceof StatusError) return NO_FIELDS;
    throw error;
  }
}

/** Keeps the annotation up to date, in place, if the object has one. */
export function refreshLastApplied(
  write: FieldWrite,
  { metadata }: VersionedObject,
  configuration: ApplyConfiguration,
): void {
  if (write.manager !== KUBECTL || !metadata.annotations?.[ANNOTATION]) return;
  const refreshed = { ...metadata.annotations, [ANNOTATION]: recordOf(configuration) };
  const { [ANNOTATION]: _tooLarge, ...others } = refreshed;
  metadata.annotations = annotationsFit(refreshed) ? refreshed : others;
}

function recordOf(configuration: ApplyConfiguration): string {
  const metadata = isRecord(configuration.metadata) ? { ...configuration.metadata } : {};
  if (isRecord(metadata.annotations)) metadata.annotations = { ...metadata.annotations, [ANNOTATION]: undefined };
  return `${sortedJson({ ...configuration, metadata })}\n`;
}
