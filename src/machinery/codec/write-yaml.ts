import { DEFAULT_SCHEMA, dump, Type, type DumpOptions } from 'js-yaml';

/** What some dialect of YAML reads as a number or as YAML 1.1's "value", and js-yaml would leave without quotes. */
const AMBIGUOUS = /^(?:=|[-+.\d][-+.\d_:e]*|e[-+]?\d+|[-+]?_*0_*[box][-+\da-f_]*)$/i;

const OPTIONS: DumpOptions = {
  schema: DEFAULT_SCHEMA.extend({
    implicit: [new Type('ambiguous', { kind: 'scalar', resolve: (text: string) => AMBIGUOUS.test(text) })],
  }),
  lineWidth: -1,
  noArrayIndent: true,
  noRefs: true,
  quotingType: '"',
  sortKeys: true,
};

/** JSON data as YAML, laid out as Kubernetes does it. YAML 1.1 and 1.2 read it the same. */
export const writeYaml = (value: unknown): string => dump(value, OPTIONS);
