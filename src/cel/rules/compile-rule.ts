import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { SchemaNode, ValidationRule } from '../../machinery/scheme/schema.js';
import { createEnvironment, type Environment, type Program, type TypedExpression } from '../environment.js';
import { UnsupportedError } from '../errors.js';
import { BOOL, OPTIONAL, STRING, type Type } from '../values/value.js';
import { typeOfSchema } from './schema-types.js';

/** The schemas whose rules' assessments are remembered. CRDs repeat whole parts of their schemas, in each version above all. */
const MAX_ASSESSED_SCHEMAS = 1000;

export interface CompiledExpression extends Pick<TypedExpression, 'maxCost'> {
  readonly program: Program;
  readonly readsOldSelf: boolean;
}

/** Kubernetes' words for what can be wrong with each of a rule's expressions. */
const PARTS = {
  rule: {
    result: BOOL,
    unchecked: 'compilation failed',
    mistyped: 'cel expression must evaluate to a bool',
    uncompiled: 'program instantiation failed',
  },
  messageExpression: {
    result: STRING,
    unchecked: 'messageExpression compilation failed',
    mistyped: 'messageExpression must evaluate to a string',
    uncompiled: 'messageExpression instantiation failed',
  },
};

let environment: Environment | undefined;

/** Gives the reason instead, if Kubernetes would refuse the expression. */
export function compilePart(rule: ValidationRule, part: keyof typeof PARTS, self: Type): CompiledExpression | string {
  const { result, unchecked, mistyped, uncompiled } = PARTS[part];
  const variables = new Map([
    ['self', self],
    ['oldSelf', rule.optionalOldSelf ? OPTIONAL.of(self) : self],
  ]);
  let failure = unchecked;
  try {
    const { type, reads, compile, maxCost } = (environment ??= createEnvironment()).check(rule[part] ?? '', variables);
    if (type.name !== result.name || type.isWrapper) return mistyped;
    failure = uncompiled;
    return { program: compile(), maxCost, readsOldSelf: reads.has('oldSelf') };
  } catch (error) {
    if (error instanceof UnsupportedError) return `${failure}: ${error.message}`;
    throw error;
  }
}

/** What matters of a rule to the CRD that holds it. A string says why an expression is refused. */
export interface Assessment {
  readonly source: ValidationRule;
  readonly rule: { readonly cost: number; readonly readsOldSelf: boolean } | string;
  readonly messageExpression: { readonly cost: number } | string | undefined;
}

const assessments = new LRUCache<string, readonly Assessment[]>({ max: MAX_ASSESSED_SCHEMAS });

/** Undefined for a schema that has no type. It must have no references. */
export function assessRules(node: SchemaNode): readonly Assessment[] | undefined {
  const self = typeOfSchema(node);
  if (!self) return undefined;
  const assess = (source: ValidationRule, part: keyof typeof PARTS) => {
    const compiled = compilePart(source, part, self);
    return typeof compiled === 'string'
      ? compiled
      : { cost: compiled.maxCost(self), readsOldSelf: compiled.readsOldSelf };
  };
  const key = createHash('sha256')
    .update(JSON.stringify([node.isResource, node.schema]))
    .digest('base64');
  const assessed =
    assessments.get(key) ??
    (node.schema['x-kubernetes-validations'] ?? []).map((source) => ({
      source,
      rule: assess(source, 'rule'),
      messageExpression: source.messageExpression ? assess(source, 'messageExpression') : undefined,
    }));
  assessments.set(key, assessed);
  return assessed;
}
