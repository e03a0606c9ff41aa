// Loaded on first use, by evaluation.ts: a cluster with no expressions never pays for the library.
import { Environment, Optional } from '@marcbachmann/cel-js';
import { addAuthorizer } from './library/authorizer.js';
import { addLists } from './library/lists.js';
import { addQuantity } from './library/quantity.js';
import { addStrings } from './library/strings.js';
import { addUrl } from './library/url.js';
import { Meter } from './meter.js';
import { rewrite } from './rewrite.js';

// The library knows a value's type by its class, so values are made from the very classes registered here.
export { AccessQuestion } from './authorizer.js';
export { Meter };

export type Program = (variables: Record<string, unknown>) => unknown;

const VARIABLES = ['object', 'oldObject', 'request', 'params', 'namespaceObject', 'variables', 'authorizer'];
/** Those that rewrite.ts brings in. */
const HIDDEN_VARIABLES = ['_meter', '_requestResource'];
/** How deep a rewritten expression may nest. Kubernetes allows 250, and rewriting about triples the depth. */
const MAX_DEPTH = 1000;

const environment = createEnvironment();

/** Throws if the expression does not parse, or uses a name or a function that is not known. */
export function compile(source: string): Program {
  const program = environment.parse(rewrite(environment.parse(source).ast));
  const { error } = program.check();
  if (error) throw error;
  return program;
}

function createEnvironment(): Environment {
  // kube-apiserver checked the types when it accepted the expression, so here they can be loose.
  const env = new Environment({
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
    limits: { maxDepth: MAX_DEPTH },
  });
  for (const name of [...VARIABLES, ...HIDDEN_VARIABLES]) env.registerVariable(name, 'dyn');
  env
    .registerType('Meter', { ctor: Meter, fields: {} })
    .registerFunction('Meter.loop(dyn): dyn', (meter: Meter, range: unknown) => meter.loop(range))
    .registerFunction('Meter.count(dyn): dyn', (meter: Meter, value: unknown) => meter.count(value))
    .registerFunction('Meter.read(dyn): dyn', (meter: Meter, value: unknown) => meter.read(value))
    .registerOperator('optional<A> == optional<A>', isSameOptional);
  for (const add of [addStrings, addLists, addQuantity, addUrl, addAuthorizer]) add(env);
  return env;
}

function isSameOptional(a: Optional, b: Optional): unknown {
  if (!a.hasValue() || !b.hasValue()) return a.hasValue() === b.hasValue();
  return environment.evaluate('object == oldObject', { object: a.value(), oldObject: b.value() });
}
