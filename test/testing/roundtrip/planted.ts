import { fuzz } from '../../../src/testing/roundtrip/fuzz.js';
import { propertiesOf } from '../../../src/testing/roundtrip/properties.js';
import { kinds } from '../../fixtures/apis/generated/index.js';

export const SETTINGS = { seed: 7, runs: 100, only: '', command: 'npm run fuzz' };

/** A kind whose v1beta1 has some functions replaced. `plant` is given the real version. */
export const withFault = (kind, plant) => ({
  ...kind,
  versions: kind.versions.map((version) => (version.name === 'v1beta1' ? { ...version, ...plant(version) } : version)),
});

/** The function, with `spoil` let loose on its result and its input. */
export const spoiled = (convert, spoil) => (input) => {
  const output = convert(input);
  spoil(output, input);
  return output;
};

export const shelfWithSpoiled = (name, spoil) =>
  withFault(kinds.Shelf, (real) => ({ [name]: spoiled(real[name], spoil) }));

/** The lines of a property's failure by their labels, or undefined if it holds. */
export function failureOf(kind, id, narrowing?) {
  const property = propertiesOf(kind, narrowing).find((candidate) => candidate.id === id);
  try {
    fuzz(property, SETTINGS);
    return undefined;
  } catch ({ message }) {
    const [title, ...lines] = message.split('\n');
    const line = (label) => lines.find((text) => text.startsWith(`${label}: `))?.slice(label.length + 2);
    return { title, problem: line('Problem'), object: JSON.parse(line('Object') ?? 'null'), replay: line('Replay') };
  }
}
