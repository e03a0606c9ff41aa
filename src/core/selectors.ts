import { quote } from '../machinery/errors/field-errors.js';
import { matchesLabels, requirementProblem } from '../machinery/selectors/label-selector.js';
import type { Requirement } from '../machinery/selectors/requirement.js';
import type { LabelSelector, LabelSelectorRequirement } from './generated/types.js';

/**
 * Whether a selector selects an object with these labels. As in Kubernetes, an empty selector selects everything, and an
 * absent one nothing. It throws for a selector that Kubernetes would refuse.
 */
export const matchesSelector = (
  selector: LabelSelector | undefined,
  labels: Readonly<Record<string, string>> | undefined,
): boolean => selector !== undefined && matchesLabels(termsOf(selector), labels);

/**
 * The text that a list or a watch takes as its `labelSelector`. It throws for a selector that Kubernetes would refuse.
 *
 * @example
 * ```ts
 * import { selectorToString } from 'pizza-apiserver/core';
 *
 * const text = selectorToString({
 *   matchLabels: { app: 'shop' },
 *   matchExpressions: [{ key: 'tier', operator: 'In', values: ['web', 'db'] }],
 * });
 * console.log(text); // app=shop,tier in (db,web)
 * ```
 */
export const selectorToString = (selector: LabelSelector): string =>
  termsOf(selector)
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ text }) => text)
    .join(',');

interface Term extends Requirement {
  readonly text: string;
}

function termsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Term[] {
  const terms = [
    ...Object.entries(matchLabels).map(([key, value]): Term => ({
      key,
      operator: 'In',
      values: [value],
      text: `${key}=${value}`,
    })),
    ...matchExpressions.map(termOf),
  ];
  // Unchecked, a value with a comma would add a term to the text.
  const problem = terms.map(requirementProblem).find((found) => found !== undefined);
  if (problem !== undefined) throw invalid(problem);
  return terms;
}

function termOf({ key, operator, values = [] }: LabelSelectorRequirement): Term {
  switch (operator) {
    case 'In':
    case 'NotIn':
      if (values.length === 0) throw invalid(`${operator} needs values, and has none for ${quote(key)}`);
      return { key, operator, values, text: `${key} ${operator.toLowerCase()} (${values.toSorted().join(',')})` };
    case 'Exists':
    case 'DoesNotExist':
      if (values.length > 0) throw invalid(`${operator} takes no values, and has some for ${quote(key)}`);
      return { key, operator, values, text: operator === 'Exists' ? key : `!${key}` };
    default:
      throw invalid(`${quote(operator)} is not a valid label selector operator`);
  }
}

const invalid = (why: string) => new RangeError(`invalid label selector: ${why}`);
