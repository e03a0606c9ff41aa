import { toJsonBytes } from '../../machinery/codec/json-text.js';
import { parseJson } from '../../machinery/codec/parse-json.js';
import { VersionCodec } from '../../machinery/codec/version-codec.js';
import { isList, isRecord } from '../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import { encodeMessage } from '../../machinery/protobuf/encode.js';
import { decodeDocument, inEnvelope } from '../../machinery/protobuf/envelope.js';
import { type Kind, type KindVersion, storageVersionOf } from '../../machinery/scheme/kind.js';
import { SchemaNode } from '../../machinery/scheme/schema.js';
import { firstDifference, firstSharedPart } from './difference.js';
import { defaulted, type Narrowing } from './generators/objects.js';
import { hubInputs, sentInputs, unvalidatedInputs, type Inputs } from './inputs.js';

export interface Property<T extends HubObject = HubObject> {
  /** `KIND/VERSION/PROPERTY`. */
  readonly id: string;
  readonly claim: string;
  /** Made on demand, so that a schema that defeats the generators fails its own tests and no others. */
  readonly inputs: () => Inputs<T>;
  /** What is wrong, if anything. It may change the object. */
  check(object: T): string | undefined;
}

export function propertiesOf(kind: Kind, narrowing: Narrowing | undefined): Property[] {
  const ofHub = () => hubInputs(kind, narrowing);
  const hubCopy: Property = {
    id: `${kind.name}/hub/copy`,
    claim: 'a copy equals its original and shares no memory with it',
    inputs: ofHub,
    check: (hub) => checkCopy(hub, (object) => kind.copy(object)),
  };
  return [hubCopy, ...kind.versions.flatMap((version) => propertiesOfVersion(kind, version, narrowing, ofHub))];
}

function propertiesOfVersion(
  kind: Kind,
  version: KindVersion,
  narrowing: Narrowing | undefined,
  ofHub: Property['inputs'],
): Property[] {
  const id = (name: string): string => `${kind.name}/${version.name}/${name}`;
  const codec = new VersionCodec(kind, version);
  const storageCodec = new VersionCodec(kind, storageVersionOf(kind));
  const hubRoot = SchemaNode.of(kind.hubSchema);
  const storedAndRead = (hub: HubObject): VersionedObject => version.fromHub(throughVersion(storageCodec, hub));
  const validInputs = () => sentInputs(kind, version, narrowing);
  const withDefaults = (object: VersionedObject) => defaulted(version, object);

  const fromHub: Property[] = [
    {
      id: id('lossless'),
      claim: 'hub -> version -> bytes -> hub loses nothing',
      inputs: ofHub,
      check: (hub) => firstDifference(hub, throughVersion(codec, structuredClone(hub)), hubRoot),
    },
    {
      id: id('from-hub'),
      claim: 'conversion from the hub shares no memory with its input',
      inputs: ofHub,
      check: (hub) => checkIsolation(hub, (object) => version.fromHub(object)),
    },
  ];
  const fromVersion: Property<VersionedObject>[] = [
    {
      id: id('to-hub'),
      claim: 'conversion to the hub shares no memory with its input',
      inputs: validInputs,
      check: (sent) => checkIsolation(withDefaults(sent), (object) => version.toHub(object)),
    },
    {
      id: id('copy'),
      claim: 'a copy equals its original and shares no memory with it',
      inputs: validInputs,
      check: (sent) => checkCopy(sent, (object) => version.copy(object)),
    },
    {
      id: id('fixed-point'),
      claim: 'one trip through storage reaches a fixed point',
      inputs: validInputs,
      check(sent) {
        const hub = receive(codec, sent);
        narrowing?.repair?.(hub);
        const read = storedAndRead(hub);
        return firstDifference(read, storedAndRead(receive(codec, read)));
      },
    },
    {
      id: id('defaults'),
      claim: 'defaulting is idempotent, and gives each object defaults of its own',
      // Defaulters run before validation.
      inputs: () => unvalidatedInputs(kind, version, narrowing),
      check: (sent) =>
        firstDifference(withDefaults(sent), withDefaults(withDefaults(sent))) ?? checkIsolation(sent, withDefaults),
    },
  ];
  const { protobuf } = version;
  if (protobuf !== undefined) {
    fromVersion.push({
      id: id('protobuf'),
      claim: 'version -> protobuf -> version loses nothing',
      inputs: validInputs,
      check(sent) {
        const received = decodeDocument(protobuf, inEnvelope(sent, encodeMessage(protobuf, sent)));
        return firstDifference(inUtc(codec.root, sent), inUtc(codec.root, received), codec.root);
      },
    });
  }
  return [...fromHub, ...fromVersion];
}

const checkCopy = <T>(original: T, copy: (object: T) => T): string | undefined =>
  checkIsolation(original, copy) ?? firstDifference(original, copy(original));

function checkIsolation<T>(input: T, make: (object: T) => unknown): string | undefined {
  const before = structuredClone(input);
  const output = make(input);
  const change = firstDifference(before, input);
  if (change !== undefined) return `the input was changed: ${change}`;
  const fromInput = firstSharedPart(output, input);
  if (fromInput !== undefined) return `${fromInput} is shared with the input`;
  const fromConstant = firstSharedPart(output, make(input));
  return fromConstant && `${fromConstant} is shared between two results`;
}

/** Writes the object out as bytes, and reads them as the server reads a request. */
function receive(codec: VersionCodec, sent: VersionedObject): HubObject {
  const { object, unknownFields } = codec.decode(parseJson(toJsonBytes(sent).toString()).value);
  if (unknownFields.length > 0) throw new Error(`${codec.version.name} does not decode: ${unknownFields.join(', ')}`);
  codec.version.setDefaults(object);
  return codec.version.toHub(object);
}

const throughVersion = (codec: VersionCodec, hub: HubObject): HubObject => receive(codec, codec.version.fromHub(hub));

/** The value with each time spelled in one way. Protobuf keeps the moment, and not its time zone. */
function inUtc(node: SchemaNode | undefined, value: unknown): unknown {
  if (typeof value === 'string' && node?.schema.format === 'date-time') return new Date(value).toISOString();
  if (isList(value)) return value.map((item) => inUtc(node?.items, item));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, inUtc(node?.child(key), inner)]));
}
