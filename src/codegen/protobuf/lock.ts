import { existsSync, readFileSync } from 'node:fs';
import type { FieldType } from '../../machinery/protobuf/model.js';
import { GENERATED_MARK } from '../emit/source-file.js';
import type { Api } from '../model.js';
import type { Place, Report } from '../problems.js';
import { fieldTypeOf, messageTypesOf } from './messages.js';

/** A number that has been given out. It is never forgotten, since clients built with it may still be running. */
export interface Assignment {
  /** Such as `v1.LampSpec`. */
  readonly message: string;
  readonly number: number;
  readonly type: string;
  readonly field: string;
}

const HEADER = `${GENERATED_MARK}
// Every protobuf number ever given out. Delete a line only if no release has served that field.
`;
const LINE = /^(\S+) (\d+) (\S+) (".*")$/;

/** A message's name is not on the wire, so a type may be renamed. */
function wireName(type: FieldType): string {
  if (typeof type === 'string') return type;
  if ('message' in type) return 'message';
  return 'list' in type ? `list<${wireName(type.list)}>` : `map<${wireName(type.map)}>`;
}

function readLock(file: string, report: Report): Assignment[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.flatMap((line, index) => {
    const [, message, number, type = '', field = ''] = LINE.exec(line.trim()) ?? [];
    if (message !== undefined) return { message, number: Number(number), type, field };
    if (!/^\s*(\/\/.*)?\s*$/.test(line))
      report({ file, line: index + 1 }, 'this line is not MESSAGE NUMBER TYPE "FIELD"');
    return [];
  });
}

/** The assignments in the lock file and the new ones. Reports each field that contradicts the file. */
export function assignNumbers({ versions }: Api, file: string, report: Report): Assignment[] {
  const all = readLock(file, report);
  for (const version of versions) {
    for (const type of messageTypesOf(version)) {
      for (const { name, protobuf: number = 0, value, place } of type.fields) {
        const message = `${version.name}.${type.name}`;
        const wanted = { message, number, type: wireName(fieldTypeOf(value)), field: JSON.stringify(name) };
        if (isNew(wanted, all, place, report)) all.push(wanted);
      }
    }
  }
  return all.sort((a, b) => (a.message === b.message ? a.number - b.number : a.message < b.message ? -1 : 1));
}

function isNew(wanted: Assignment, all: readonly Assignment[], place: Place, report: Report): boolean {
  const { message, number, type, field } = wanted;
  const earlier = all.filter((each) => each.message === message && (each.number === number || each.field === field));
  const same = earlier.find((each) => each.number === number && each.field === field);
  const [other] = earlier;
  if (same !== undefined) {
    if (same.type !== type) report(place, `${message}: number ${number} was ${same.type}, and cannot become ${type}`);
  } else if (other?.field === field) {
    report(place, `${message}: ${field} has the number ${other.number}, which cannot change to ${number}`);
  } else if (other !== undefined) {
    report(place, `${message}: number ${number} belonged to ${other.field}, and cannot be used again`);
  }
  return other === undefined;
}

export const emitLock = (assignments: readonly Assignment[]): string =>
  HEADER + assignments.map(({ message, number, type, field }) => `${message} ${number} ${type} ${field}\n`).join('');
