import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { load as loadYaml } from 'js-yaml';
import { defineResource } from '../../../src/apiserver/index.js';
import { FORMAT_NAMES } from '../../../src/machinery/validation/formats.js';
import { lampApi, useScratchApis } from '../../codegen/scratch-api.js';
import { startApiServer } from '../../support/api-server.js';
import { eventually, plane, useControlPlane } from '../support/index.js';
import { FORMAT_SAMPLES } from './random/format-samples.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const LAMPS = '/apis/home.example.com/v1/namespaces/default/lamps';

/** In these a typed API takes only what every client can decode. */
const DECODED = ['byte', 'date', 'date-time'];
const FORMATS = FORMAT_NAMES.filter((name) => !DECODED.includes(name));

/** The markers are on the hub alone, so the CRD has only what the version inherits. */
const SPEC = `
  /** @immutable */ serial: string;
  /** @immutable */ 'made-in'?: string;
  /** @immutable */ range?: Range;
  socket?: { plug?: { /** @immutable */ namespace?: string; note?: string } };
  /** @listType map
    * @listMapKeys name
    * @maxItems 9 */
  bulbs?: Bulb[];
  power?: Power;
  /** @exclusiveMinimum 0
    * @exclusiveMaximum 1 */
  share?: number;
  /** @multipleOf 5 */ step?: Int32;
  /** @pattern (?i)^[[:alpha:]]\\pL*\\z */ word?: string;
  /** @pattern ^\\S*\\/.$ */ path?: string;
  /** @oneOf [{"required": ["ip"]}, {"required": ["host"]}]
    * @not {"required": ["ip", "port"]} */
  address?: { /** @anyOf [{"format": "ipv4"}, {"format": "ipv6"}] */ ip?: string; host?: string; port?: Int32 };
  /** @embeddedResource */ manifest?: JsonObject;
  formats?: { ${FORMATS.map((name) => `/** @format ${name} */ ${name}?: string`).join('; ')} };`;

const TYPES = `
  /** @rule self.min <= self.max
    * @messageExpression self.min > 0 ? 'min is too high' : 'max is too low'
    * @reason FieldValueForbidden
    * @fieldPath .min */
  export interface Range { min: Int32; max: Int32 }
  export interface Bulb { name: string; /** @immutable */ watts?: Int32 }
  export type Power = Mains | Battery | { type: 'None' | 'Unknown' };
  export interface Mains { type: 'Mains'; volts: Int32; /** @default 50 */ hertz?: Int32 }
  /** @rule self.cells > 0 */
  export interface Battery { type: 'Battery'; cells: Int32 }`;

const unmarked = (text) => text.replace(/\/\*\*.*?[^\\]\*\//gs, '');

const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' } };

/** A spec, and the fields that it is refused for. */
const CREATES = [
  [{ share: 0.5, step: 15, word: 'Aéb', path: 'a\u00a0/\r', manifest: pod }, []],
  [{ share: 0, step: 7, word: '1a', path: 'a /b' }, ['path', 'share', 'step', 'word']],
  [{ share: 1 }, ['share']],
  [{ range: { min: 2, max: 1 } }, ['range.min']],
  [{ manifest: { apiVersion: 'v1' } }, ['manifest.kind']],
  [{ address: { ip: '::1' } }, []],
  [{ address: { ip: 'a' } }, ['address.ip']],
  [{ address: {} }, ['address.ip']],
  [{ power: { type: 'Mains', volts: 230 } }, []],
  [{ power: { type: 'Unknown' } }, []],
  [{ power: { type: 'Battery', cells: 2 } }, []],
  [{ power: { type: 'Battery', cells: 0 } }, ['power']],
  [{ power: { type: 'Mains' } }, ['power.volts']],
  [{ power: { type: 'Solar' } }, ['power.type']],
];

/** For these a CRD blames no field. */
const REFUSED = [
  { address: { ip: '::1', host: 'a' } },
  { address: { ip: '::1', port: 1 } },
  { power: { type: 'Battery', cells: 1, volts: 9 } },
  { power: { type: 'None', hertz: 50 } },
  { power: { volts: 9 } },
];

const inPlug = (plug) => ({ socket: { plug } });
const bulbs = (...watts) => ({ bulbs: watts.map((each, index) => ({ name: `b${index}`, watts: each })) });

/** A spec, its update, and the field that is then refused as immutable. */
const UPDATES = [
  [{}, { serial: 'b' }, 'serial'],
  [{ 'made-in': 'a' }, { 'made-in': 'a', step: 5 }],
  [{ 'made-in': 'a' }, { 'made-in': 'b' }, 'made-in'],
  [{ 'made-in': 'a' }, {}, 'made-in'],
  [{}, { 'made-in': '' }, 'made-in'],
  [{ range: { min: 1, max: 2 } }, { range: { min: 1, max: 3 } }, 'range'],
  [inPlug({ namespace: 'a' }), inPlug({ namespace: 'a', note: 'b' })],
  [inPlug({ namespace: 'a' }), inPlug({}), 'socket.plug.namespace'],
  [inPlug({ namespace: 'a' }), {}, 'socket.plug.namespace'],
  [{}, inPlug({ namespace: 'a' }), 'socket.plug.namespace'],
  [{}, inPlug({ note: 'a' })],
  [bulbs(1), bulbs(1, 2)],
  [bulbs(1, 2), bulbs(1)],
  [bulbs(1), bulbs(2), 'bulbs[0].watts'],
  [bulbs(1), bulbs(undefined), 'bulbs[0].watts'],
];

describe('markers, in a typed API and in its generated CRD', function () {
  this.timeout(120_000);
  useControlPlane();
  const { create, load } = useScratchApis();
  let server, sides;

  before(async () => {
    const folder = create(lampApi(SPEC, unmarked(SPEC), { hub: TYPES, v1: unmarked(TYPES) }));
    const { kinds } = await load(folder);
    server = await startApiServer({ api: { name: 'home', version: '1', resources: [defineResource(kinds.Lamp)] } });
    await plane.client.requestOk(CRDS, { body: loadYaml(readFileSync(join(folder, 'generated/crds.yaml'), 'utf8')) });
    await eventually(() => plane.client.requestOk(LAMPS));
    sides = {
      typed: (method, path, body) => server[method.toLowerCase()](path, body),
      crd: (method, path, body) => plane.client.request(path, { method, body }),
    };
  });

  after(async () => {
    await server?.close();
    await plane.client.request(`${CRDS}/lamps.home.example.com`, { method: 'DELETE' });
  });

  const lamp = (spec, metadata = { generateName: 'a' }) => ({
    apiVersion: 'home.example.com/v1',
    kind: 'Lamp',
    metadata,
    spec: { serial: 'a', ...spec },
  });

  function causesOf({ status, code, body }) {
    expect(status ?? code, body.message).to.be.oneOf([200, 201, 422]);
    return body.details?.causes ?? [];
  }

  const tried = async (send, spec) => causesOf(await send('POST', `${LAMPS}?dryRun=All`, lamp(spec)));
  const fieldsIn = (causes) => causes.flatMap(({ field }) => /^spec\.(.*)/.exec(field)?.[1] ?? []).sort();

  it('refuse the same creates', async () => {
    for (const [side, send] of Object.entries(sides)) {
      for (const [spec, fields] of CREATES) {
        const causes = await tried(send, spec);
        expect(fieldsIn(causes), `${side} ${JSON.stringify(spec)}`).to.include.members(fields);
        expect(causes.length > 0, `${side} ${JSON.stringify(causes)}`).to.equal(fields.length > 0);
      }
      for (const spec of REFUSED)
        expect(await tried(send, spec), `${side} ${JSON.stringify(spec)}`).not.to.deep.equal([]);
    }
  });

  it('refuse to set, change or remove an immutable field, in the same words', async () => {
    for (const [side, send] of Object.entries(sides)) {
      for (const [before, after, field] of UPDATES) {
        const { metadata } = (await send('POST', LAMPS, lamp(before))).body;
        const causes = causesOf(await send('PUT', `${LAMPS}/${metadata.name}`, lamp(after, metadata)));
        expect(
          causes.map((cause) => `${cause.field}: ${cause.message.replace(/.*: /, '')}`),
          `${side} ${JSON.stringify([before, after])}`,
        ).to.deep.equal(field ? [`spec.${field}: field is immutable`] : []);
      }
    }
  });

  it('judge every format alike', async () => {
    const refused = new Set();
    for (let at = 0; FORMATS.some((name) => at < FORMAT_SAMPLES[name].length); at++) {
      const formats = Object.fromEntries(FORMATS.map((name) => [name, FORMAT_SAMPLES[name][at]]));
      const fields = fieldsIn(await tried(sides.crd, { formats }));
      expect(fieldsIn(await tried(sides.typed, { formats })), JSON.stringify(formats)).to.deep.equal(fields);
      for (const field of fields) refused.add(field.replace('formats.', ''));
    }
    expect([...refused, 'password']).to.have.members(FORMATS);
  });
});
