import { quote } from '../errors/field-errors.js';
import { badRequest } from '../errors/status.js';
import { ownValue } from '../json.js';
import { checkLabelValue, checkQualifiedName } from '../validation/names.js';
import {
  isInteger,
  refuseLongSelector,
  satisfies,
  type Operator,
  type Requirement,
  type Selector,
} from './requirement.js';

const TOKENS = /!=|==|[=!(),<>]|[^ \t\r\n=!(),<>]+/g;
const isWord = (token: string | undefined): token is string => token !== undefined && !/^[=!(),<>]/.test(token);

const COMPARISONS = new Map<string | undefined, Operator>([
  ['=', 'In'],
  ['==', 'In'],
  ['!=', 'NotIn'],
  ['>', 'Gt'],
  ['<', 'Lt'],
]);
const SET_OPERATORS = new Map<string | undefined, Operator>([
  ['in', 'In'],
  ['notin', 'NotIn'],
]);

/** Parses such as `a=b, c notin (d,e), !f, g>1`. Throws 400. */
export function parseLabelSelector(text: string): Selector {
  refuseLongSelector(text);
  const tokens = new Tokens(text);
  if (tokens.next === undefined) return [];
  const selector: Requirement[] = [];
  do selector.push(checked(parseRequirement(tokens)));
  while (tokens.skip(','));
  tokens.expectEnd();
  return selector;
}

export const matchesLabels = (selector: Selector, labels: Readonly<Record<string, string>> | undefined): boolean =>
  selector.every((requirement) => satisfies(requirement, ownValue(labels, requirement.key)));

function parseRequirement(tokens: Tokens): Requirement {
  const negated = tokens.skip('!');
  const key = tokens.word() ?? tokens.fail('a key');
  if (negated) return { key, operator: 'DoesNotExist', values: [] };
  if (tokens.next === undefined || tokens.next === ',') return { key, operator: 'Exists', values: [] };

  const comparison = COMPARISONS.get(tokens.next);
  const operator = comparison ?? SET_OPERATORS.get(tokens.next) ?? tokens.fail('in, notin, =, ==, !=, > or <');
  tokens.advance();
  return { key, operator, values: comparison === undefined ? parseSet(tokens) : [tokens.word() ?? ''] };
}

function parseSet(tokens: Tokens): string[] {
  if (!tokens.skip('(')) tokens.fail("'('");
  const values = new Set<string>();
  do values.add(tokens.word() ?? '');
  while (tokens.skip(','));
  if (!tokens.skip(')')) tokens.fail("',' or ')'");
  return [...values];
}

function checked(requirement: Requirement): Requirement {
  const problem = requirementProblem(requirement);
  if (problem !== undefined) throw unparsable(problem);
  return requirement;
}

/** What is wrong with its key or its values, if anything. */
export function requirementProblem({ key, operator, values }: Requirement): string | undefined {
  const isOrdering = operator === 'Gt' || operator === 'Lt';
  const checkValue = (value: string) =>
    isOrdering && !isInteger(value) ? ["'>' and '<' compare with an integer"] : checkLabelValue(value);
  const [problem] = [
    ...checkQualifiedName(key).map((why) => `invalid label key ${quote(key)}: ${why}`),
    ...values.flatMap((value) => checkValue(value).map((why) => `invalid label value ${quote(value)}: ${why}`)),
  ];
  return problem;
}

const unparsable = (why: string) => badRequest(`unable to parse requirement: ${why}`);

class Tokens {
  readonly #tokens: readonly string[];
  #index = 0;

  constructor(text: string) {
    this.#tokens = text.match(TOKENS) ?? [];
  }

  get next(): string | undefined {
    return this.#tokens[this.#index];
  }

  advance(): void {
    this.#index++;
  }

  skip(token: string): boolean {
    const found = this.next === token;
    if (found) this.advance();
    return found;
  }

  word(): string | undefined {
    const token = this.next;
    if (!isWord(token)) return undefined;
    this.advance();
    return token;
  }

  expectEnd(): void {
    if (this.next !== undefined) this.fail("',' or the end");
  }

  fail(expected: string): never {
    throw unparsable(`found ${this.next === undefined ? 'the end' : quote(this.next)}, expected ${expected}`);
  }
}
