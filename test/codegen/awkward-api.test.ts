import { expect } from 'chai';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { handWritten, hubTypes, types, useScratchApis } from './scratch-api.js';

const TEXT = 'It\'s "quoted", `${process.exit(3)}`, \\ and </script>';

const SHARED = `
  export interface Empty {}
  export interface Dated { since?: Time }
  export interface Bulb extends Dated { /** @default "warm" */ tone?: 'warm' | 'cold' }
  export type Socket = { size: 14 | 27 | -1; next?: Socket };
  /** @default 60 */ export type Watts = Int32;
  export interface Switch { id?: string }`;

const FIELDS = `
  /** ${TEXT} */ 'max-age "x"'?: string;
  class?: Empty;
  template?: { metadata: ObjectMeta };
  grid?: readonly (readonly Bulb[])[];
  rooms?: { [room: string]: Array<Record<string, { /** @default true */ lit?: boolean }>> };
  socket?: Socket;
  watts?: Watts;`;

const files = {
  'hub/types.ts': hubTypes(`${SHARED}
    export interface Lamp extends HubObject { spec: LampSpec }
    export interface LampSpec { ${FIELDS}
      /** @default ${JSON.stringify(TEXT)} */ motto: string;
      /** @default {"__proto__": "x"} */ labels: Record<string, string>;
      /** @default [{"tone": "cold"}] */ spares: Bulb[];
      /** @default 7 */ free: JsonValue;
      byName: Record<string, Bulb>;
      switch: Switch;
      old: Empty;
    }`),
  'v1/types.ts': types(`export type { Empty, Bulb, Socket, Switch } from '../hub/types.js';
    import type { Empty, Bulb, Socket, Switch, Watts } from '../hub/types.js';
    export interface Lamp extends VersionedObject { spec: LampSpec }
    export interface LampSpec { ${FIELDS}
      motto?: string;
      labels?: Record<string, string>;
      spares?: Bulb[];
      free?: JsonValue;
      byName?: Record<string, Bulb>;
      switch?: Switch;
    }`),
  'v1/conversions.ts': handWritten(`
    export const lampSpecToHub = (spec: v1.LampSpec): Pick<hub.LampSpec, 'switch' | 'old'> =>
      ({ switch: { ...spec.switch }, old: {} });
    export const lampSpecFromHub = (_dropped: Pick<hub.LampSpec, 'old'>): Pick<v1.LampSpec, never> => ({});`),
};

describe('code generated for an API with awkward names, text and types', () => {
  const { create, load } = useScratchApis();
  let folder, v1;
  before(async () => {
    folder = create(files);
    [v1] = (await load(folder)).kinds.Lamp.versions;
  });

  const defaulted = (spec) => {
    const lamp = { metadata: {}, spec };
    v1.setDefaults(lamp);
    return lamp;
  };

  it('keeps comments, defaults and field names as text', () => {
    const { properties } = v1.schema.definitions['com.example.home.v1.LampSpec'];
    expect(properties['max-age "x"'].description).to.equal(TEXT);
    const { spec } = v1.toHub(defaulted({ 'max-age "x"': 'a' }));
    expect(spec).to.include({ 'max-age "x"': 'a', motto: TEXT });
    expect(Object.entries(spec.labels)).to.deep.equal([['__proto__', 'x']]);
  });

  it('defaults through nested lists and maps, and from an alias', () => {
    expect(defaulted({ grid: [[{}]], rooms: { hall: [{ a: {} }] } }).spec).to.deep.include({
      grid: [[{ tone: 'warm' }]],
      rooms: { hall: [{ a: { lit: true } }] },
      watts: 60,
    });
  });

  it('gives each object its own copy of a default', () => {
    expect(defaulted({}).spec.spares).not.to.equal(defaulted({}).spec.spares);
  });

  it('takes null in a free-form field for a value, not for an absence', () => {
    expect(v1.toHub(defaulted({ free: null })).spec.free).to.equal(null);
    expect(v1.toHub(defaulted({})).spec.free).to.equal(7);
  });

  it('turns an absent map into an empty one where the hub requires it', () => {
    expect(v1.toHub(defaulted({})).spec.byName).to.deep.equal({});
  });

  it('carries inherited fields, nested metadata and recursive aliases there and back', () => {
    const lamp = defaulted({
      template: { metadata: { labels: { a: 'b' } } },
      grid: [[{ since: '2026-01-31T12:00:00Z' }]],
      socket: { size: 14, next: { size: -1 } },
      byName: {},
      switch: { id: 's' },
    });
    expect(v1.fromHub(v1.toHub(lamp)).spec).to.deep.equal(lamp.spec);
  });

  it('passes strict type checking with nothing unused, as does the code for the test API', () => {
    const fixture = fileURLToPath(new URL('../fixtures/apis/generated/index.ts', import.meta.url));
    const program = ts.createProgram([join(folder, 'generated/index.ts'), fixture], {
      strict: true,
      noUncheckedIndexedAccess: true,
      noUnusedLocals: true,
      noUnusedParameters: true,
      verbatimModuleSyntax: true,
      module: ts.ModuleKind.NodeNext,
      lib: ['lib.es2023.d.ts'],
      types: [],
    });
    const generated = program.getSourceFiles().filter(({ fileName }) => fileName.includes('/generated/'));
    const errors = generated.flatMap((file) => program.getSemanticDiagnostics(file));
    expect(generated.map(({ fileName }) => fileName)).to.include.members([
      fixture,
      join(folder, 'generated/v1/conversions.ts'),
    ]);
    expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '))).to.deep.equal([]);
  });
});
