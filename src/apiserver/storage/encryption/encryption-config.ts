import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { lineOfYamlError, parseYamlFile } from '../../../machinery/codec/parse-yaml.js';
import { qualifiedName, type GroupResource } from '../../../machinery/errors/status.js';
import { within } from '../../../machinery/errors/within.js';
import { isList, isRecord, valueAt } from '../../../machinery/json.js';
import { isBookkeeping } from '../key-range.js';
import {
  aesGcm,
  CIPHERS_BY_SECRET_BYTES,
  encryptionWith,
  IDENTITY,
  type Encryption,
  type Provider,
  type Providers,
} from './encryption.js';

const API_VERSION = 'apiserver.config.k8s.io/v1';
const KIND = 'EncryptionConfiguration';

/** One that is served from elsewhere may be named by a rule, which then has nothing to encrypt. */
type Served = GroupResource & { readonly original?: GroupResource; readonly isStored?: boolean };

interface Rule {
  readonly patterns: readonly string[];
  /** Read only if the rule is used: the cluster's own file may give its Secrets a provider that this server lacks. */
  readonly providers: () => Providers;
}

export const readEncryptionText = (file: string): Promise<string> =>
  within(`cannot use the encryption configuration ${file}`, () => readFile(file, 'utf8'));

export const readEncryptionConfig = async (file: string, served: readonly Served[] = []): Promise<Encryption> =>
  parseEncryptionConfig({ file, text: await readEncryptionText(file) }, served);

/** Reads Kubernetes' EncryptionConfiguration. A file in which a slip would leave objects in the clear is refused. */
export function parseEncryptionConfig(
  { file, text }: { file: string; text: string },
  served: readonly Served[],
): Encryption {
  return within(`cannot use the encryption configuration ${file}`, () => {
    const rules = readRules(parseOneDocument(text));
    const ruleFor = (resource: GroupResource) => rules.find((rule) => covers(rule, resource, served));
    refuseSlips(rules, served);
    return encryptionWith((key) => {
      if (isBookkeeping(key)) return [IDENTITY];
      const [group = '', plural = ''] = key.split(/[/:]/, 2);
      return ruleFor({ group, plural })?.providers() ?? [IDENTITY];
    });
  });
}

/** Tells one configuration from another, and gives no key away. */
export const fingerprintOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** No error has a cause, since the parser's own may quote a secret. */
export function parseOneDocument(text: string): unknown {
  let parsed: ReturnType<typeof parseYamlFile> | undefined;
  let line: string | undefined;
  try {
    parsed = parseYamlFile(text);
  } catch (error) {
    line = lineOfYamlError(error);
  }
  if (parsed === undefined) throw new Error(`it is not valid YAML${line ? ` (${line})` : ''}`);
  const { value, duplicates, documentCount } = parsed;
  if (documentCount > 1) {
    throw new Error(`it holds ${documentCount} YAML documents, separated by "---": put all the entries in one`);
  }
  if (duplicates[0] !== undefined) throw new Error(`it repeats a key (${duplicates[0].replace(/:.*/s, '')})`);
  return value;
}

/** A rule may name a resource by any group that serves it. */
const namesOf = (resource: GroupResource, served: readonly Served[]): GroupResource[] => [
  resource,
  ...served.filter(({ original }) => original?.group === resource.group && original.plural === resource.plural),
];

const covers = ({ patterns }: Rule, resource: GroupResource, served: readonly Served[]): boolean =>
  namesOf(resource, served)
    .flatMap((name) => [qualifiedName(name), `*.${name.group}`, '*.*'])
    .some((pattern) => patterns.includes(pattern));

function refuseSlips(rules: readonly Rule[], served: readonly Served[]): void {
  refuseUnknownResources(rules, served);
  const uncovered: string[] = [];
  for (const resource of served.filter(({ original, isStored = true }) => isStored && !original)) {
    const name = qualifiedName(resource);
    const [first, ...later] = rules.filter((rule) => covers(rule, resource, served));
    if (first === undefined) uncovered.push(name);
    else if (first.providers()[0] === IDENTITY && later.some((rule) => rule.patterns.includes(name))) {
      throw new Error(`the entry for ${name} has no effect, since an earlier one stores it in the clear`);
    }
  }
  if (uncovered.length > 0) {
    throw new Error(
      `no entry covers ${uncovered.join(', ')}: every stored resource needs one. Check the spelling or, ` +
        'to keep a resource in the clear, name it in an entry with "providers: [{identity: {}}]"',
    );
  }
}

/** A later wildcard would cover the resource that was meant, perhaps with no key. */
function refuseUnknownResources(rules: readonly Rule[], served: readonly Served[]): void {
  const names = served.map(qualifiedName);
  const patterns = rules.flatMap((rule) => rule.patterns);
  for (const group of new Set(served.map((resource) => resource.group))) {
    const known = [`*.${group}`, ...names];
    const unknown = patterns.find((pattern) => !known.includes(pattern) && namesGroup(pattern, group));
    if (unknown !== undefined) {
      throw new Error(`there is no resource ${JSON.stringify(unknown)}; this server has ${names.join(', ')}`);
    }
  }
}

/** Also as `GROUP`, `GROUP/PLURAL` or `PLURAL.VERSION.GROUP`. A subdomain is another group, which may be the cluster's. */
function namesGroup(pattern: string, group: string): boolean {
  const text = pattern.trim().toLowerCase();
  return text.split('/')[0] === group || text.replace(/^[^.]*\.(v\d[a-z\d]*\.)?/, '') === group;
}

function nonEmptyList(parent: unknown, field: string, path: string): unknown[] {
  const list = valueAt(parent, [field]);
  if (!isList(list) || list.length === 0) throw new Error(`${path}${field} must be a list with at least one entry`);
  return list;
}

/** A slip such as `secret:BASE64`, with no space, makes a secret part of a key. The shortest secret has 24 characters. */
const showKey = (key: string): string => (/^[\w-]{1,20}$/.test(key) ? key : '(not shown)');

function refuseUnknownKeys(value: unknown, path: string, known: readonly string[]): void {
  const unknown = Object.keys(isRecord(value) ? value : {}).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new Error(`${path}${showKey(unknown)} is an unknown key: expected ${known.join(', ') || 'none'}`);
}

function readRules(config: unknown): Rule[] {
  if (valueAt(config, ['apiVersion']) !== API_VERSION || valueAt(config, ['kind']) !== KIND) {
    throw new Error(`it must have apiVersion ${API_VERSION} and kind ${KIND}`);
  }
  refuseUnknownKeys(config, '', ['apiVersion', 'kind', 'resources']);
  return nonEmptyList(config, 'resources', '').map((rule, index) => {
    const path = `resources[${index}].`;
    refuseUnknownKeys(rule, path, ['resources', 'providers']);
    let providers: Providers | undefined;
    return {
      patterns: nonEmptyList(rule, 'resources', path).map(String),
      providers: () => (providers ??= readProviders(rule, path)),
    };
  });
}

function readProviders(rule: unknown, rulePath: string): Providers {
  const names = new Set<string>();
  const [first = IDENTITY, ...rest] = nonEmptyList(rule, 'providers', rulePath).flatMap((provider, index) => {
    const path = `${rulePath}providers[${index}]`;
    const types = Object.keys(isRecord(provider) ? provider : {})
      .map(showKey)
      .join(' and ');
    if (types === 'identity') {
      refuseUnknownKeys(valueAt(provider, ['identity']), `${path}.identity.`, []);
      return IDENTITY;
    }
    if (types !== 'aesgcm') throw new Error(`${path} must be aesgcm or identity, and is ${types || 'empty'}`);
    refuseUnknownKeys(valueAt(provider, ['aesgcm']), `${path}.aesgcm.`, ['keys']);
    const keys = nonEmptyList(valueAt(provider, ['aesgcm']), 'keys', `${path}.aesgcm.`);
    return keys.map((key, keyIndex) => readKey(key, `${path}.aesgcm.keys[${keyIndex}]`, names));
  });
  return [first, ...rest];
}

function readKey(key: unknown, path: string, takenNames: Set<string>): Provider {
  refuseUnknownKeys(key, `${path}.`, ['name', 'secret']);
  const [name, encoded] = [valueAt(key, ['name']), valueAt(key, ['secret'])];
  if (typeof name !== 'string' || !/^[^:]{1,253}$/.test(name))
    throw new Error(`${path}.name must be a name with no colon`);
  if (takenNames.has(name)) throw new Error(`${path}.name repeats "${name}"`);
  takenNames.add(name);
  const secret = Buffer.from(typeof encoded === 'string' ? encoded : '', 'base64');
  const algorithm = CIPHERS_BY_SECRET_BYTES.get(secret.length);
  if (algorithm === undefined || secret.toString('base64') !== String(encoded).trim()) {
    throw new Error(`${path}.secret must be 16, 24 or 32 bytes in base64`);
  }
  return aesGcm(name, algorithm, secret);
}
