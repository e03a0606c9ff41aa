import type { ValidationRule } from '../../machinery/scheme/schema.js';
import { createEnvironment, type Environment, type Program, type TypedExpression } from '../environment.js';
import { UnsupportedError } from '../errors.js';
import { BOOL, OPTIONAL, STRING, type Type } from '../values/value.js';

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
