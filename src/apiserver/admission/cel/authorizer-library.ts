import { BOOL, CelType, fail, method, STRING, type Boxed, type Library, type Value } from '../../../cel/index.js';
import { orEverything, type RequestInfo, type ResourceRequestInfo } from '../../../machinery/request-info.js';
import { parseFieldSelector } from '../../../machinery/selectors/field-selector.js';
import { serviceAccountGroups, type UserInfo } from '../../../machinery/user-info.js';
import { checkDnsLabel, checkDnsSubdomain } from '../../../machinery/validation/names.js';
import type { Decision, Decisions } from './authorizer.js';

/** Kubernetes' price, which lets an expression make two checks. */
const CHECK_COST = 350_000;

interface Question {
  readonly decisions: Decisions;
  readonly user: UserInfo;
  readonly target: Partial<ResourceRequestInfo>;
}

/** The value of `authorizer`, and of each step from it to `check`. */
class Step implements Boxed {
  readonly type: CelType;
  readonly question: Question;

  constructor(type: CelType, question: Question) {
    this.type = type;
    this.question = question;
  }

  equals(): undefined {
    return undefined;
  }
}

class Answer implements Boxed {
  readonly type: CelType = DECISION;
  readonly decision: Decision;

  constructor(decision: Decision) {
    this.decision = decision;
  }

  equals(): undefined {
    return undefined;
  }
}

function stepType(name: string): CelType<Step> {
  const type: CelType<Step> = new CelType(
    `kubernetes.authorization.${name}`,
    (value): value is Step => value instanceof Step && value.type === type,
  );
  return type;
}

export const AUTHORIZER = stepType('Authorizer');
const PATH_CHECK = stepType('PathCheck');
const GROUP_CHECK = stepType('GroupCheck');
export const RESOURCE_CHECK = stepType('ResourceCheck');
const DECISION: CelType<Answer> = new CelType('kubernetes.authorization.Decision', (value) => value instanceof Answer);

/** The two variables through which an expression asks about a user. */
export const authorizerVariables = (question: Question): Record<string, Value> => ({
  authorizer: new Step(AUTHORIZER, { ...question, target: {} }),
  'authorizer.requestResource': new Step(RESOURCE_CHECK, question),
});

const step = (from: CelType<Step>, name: string, to: CelType, change: (text: string) => Question['target']) =>
  method(
    name,
    [from, STRING],
    to,
    ({ question }, text) => new Step(to, { ...question, target: { ...question.target, ...change(text) } }),
  );

const required = (name: string) => (text: string) => ({
  [name]: text.trim() === '' ? fail(`${name} must not be empty`) : text,
});

function serviceAccount({ question }: Step, namespace: string, name: string): Step {
  if (checkDnsSubdomain(name).length > 0) fail('Invalid service account name');
  if (checkDnsLabel(namespace).length > 0) fail('Invalid service account namespace');
  const groups = serviceAccountGroups(namespace);
  const user = { username: `system:serviceaccount:${namespace}:${name}`, groups, extra: {} };
  return new Step(AUTHORIZER, { ...question, user });
}

function check({ type, question: { decisions, user, target } }: Step, verb: string): Answer {
  const common = { verb, path: target.path ?? '', query: new URLSearchParams() };
  const blank = { group: '', version: '*', namespace: '', resource: '', name: '', subresource: '', rest: [] };
  const info: RequestInfo =
    type === PATH_CHECK
      ? { kind: 'non-resource', ...common }
      : { kind: 'resource', ...common, ...blank, labelSelector: '', fieldSelector: [], ...target };
  return new Answer(decisions.get(user, info));
}

export const authorizerLibrary: Library = {
  overloads: [
    method('serviceAccount', [AUTHORIZER, STRING, STRING], AUTHORIZER, serviceAccount),
    step(AUTHORIZER, 'path', PATH_CHECK, required('path')),
    step(AUTHORIZER, 'group', GROUP_CHECK, (group) => ({ group })),
    step(GROUP_CHECK, 'resource', RESOURCE_CHECK, required('resource')),
    ...['subresource', 'namespace', 'name'].map((name) =>
      step(RESOURCE_CHECK, name, RESOURCE_CHECK, (text) => ({ [name]: text })),
    ),
    step(RESOURCE_CHECK, 'labelSelector', RESOURCE_CHECK, (labelSelector) => ({ labelSelector })),
    step(RESOURCE_CHECK, 'fieldSelector', RESOURCE_CHECK, (text) => ({
      fieldSelector: orEverything(parseFieldSelector, text),
    })),
    ...[PATH_CHECK, RESOURCE_CHECK].map((type) => method('check', [type, STRING], DECISION, check, () => CHECK_COST)),
    method('allowed', [DECISION], BOOL, ({ decision }) => decision.allowed),
    method('reason', [DECISION], STRING, ({ decision }) => decision.reason),
    method('errored', [DECISION], BOOL, ({ decision }) => decision.error !== ''),
    method('error', [DECISION], STRING, ({ decision }) => decision.error),
  ],
};
