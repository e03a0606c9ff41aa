// Damage is named, and never served or taken for absent.
import { sameVersion, type History, type Inspection, type Violation } from './history.js';
import type { Timeline } from './timeline.js';

export function* checkDamage({ inspections }: History, timeline: Timeline): Generator<Violation> {
  for (const { reads, ...inspection } of inspections) {
    const { refusal, file, revision } = inspection;
    if (refusal !== undefined && !refusal.includes(file)) yield { name: 'unnamed damage', evidence: inspection };
    for (const read of reads) {
      const name = faultOf(read, revision, timeline);
      if (name) yield { name, evidence: { ...inspection, ...read } };
    }
  }
}

function faultOf(
  { request, outcome }: Inspection['reads'][number],
  revision: number,
  timeline: Timeline,
): Violation['name'] | undefined {
  // A list whose reply has begun can only be broken off.
  if (outcome.kind === 'damaged' || (outcome.kind === 'unknown' && request.verb === 'list')) return undefined;
  const isAbsent = outcome.kind === 'refused' && outcome.reason === 'NotFound';
  if (outcome.kind !== 'ok' && !isAbsent) return 'unnamed damage';

  const served = outcome.kind === 'ok' ? (outcome.pages?.flatMap(({ items }) => items) ?? [outcome.object]) : [];
  const stored =
    request.verb === 'list'
      ? timeline.objectsAt(revision, request)
      : [timeline.objectAt(request.key, revision) ?? []].flat();
  if (!served.every((object) => stored.some((each) => sameVersion(object, each)))) return 'damage served';
  return served.length < stored.length ? 'damage taken for absent' : undefined;
}
