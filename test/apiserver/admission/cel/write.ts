import { scheme } from '../../../../src/restaurant/apis/generated/index.js';
import { SUBJECT } from './expressions.js';

export const kind = scheme.kinds.find(({ name }) => name === 'Pizza');
export const version = kind.versions.find(({ name }) => name === 'v1beta1');

/** A create of SUBJECT, which keeps the warnings and audit annotations that it is given. */
export function write() {
  const warnings = [];
  const annotations = {};
  return {
    operation: 'CREATE',
    kind,
    version,
    namespace: 'shop',
    name: SUBJECT.metadata.name,
    subresource: '',
    object: version.toHub(structuredClone(SUBJECT)),
    user: { username: 'admin', groups: ['system:authenticated'], extra: {} },
    dryRun: false,
    options: {},
    signal: new AbortController().signal,
    warnings,
    annotations,
    warn: (message) => warnings.push(message),
    annotate: (key, value) => (annotations[key] = value),
  };
}

export const isAllowed = async ({ username }) => ({ allowed: username === 'admin', reason: '' });
