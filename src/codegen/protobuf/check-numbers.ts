import { isKind, type TypeSet } from '../model.js';
import type { Report } from '../problems.js';
import { hasNumbers, messageTypesOf, METADATA_NUMBER } from './messages.js';

export function reportNumbersInHub({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  for (const { place, protobuf } of types.flatMap(({ fields, shared }) => (shared ? [] : fields))) {
    if (protobuf !== undefined) report(place, "@protobuf belongs on a version's field: the hub is never sent");
  }
}

/** A kind with numbers needs one on every field that it holds, or protobuf would lose that field. */
export function reportBadNumbers(version: Pick<TypeSet, 'types'>, report: Report): void {
  const types = messageTypesOf(version);
  for (const type of types) {
    const taken = new Map(isKind(type) ? [[METADATA_NUMBER, 'metadata']] : []);
    for (const { name, place, protobuf: number } of type.fields) {
      const holder = taken.get(number ?? 0);
      if (number === undefined) report(place, `${type.name}.${name} needs a @protobuf number, as its kind has them`);
      else if (holder !== undefined) report(place, `${type.name}.${name} cannot be number ${number}: ${holder} is`);
      else taken.set(number, name);
    }
  }
  for (const { name: kind } of types.filter((type) => isKind(type) && hasNumbers(type))) {
    const rival = types.find(({ name }) => name === `${kind}List` || name === `${kind}Envelope`);
    if (rival) report(rival.place, `${rival.name} is the name of a message that is generated for ${kind}: rename it`);
  }
}
