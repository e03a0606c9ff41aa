import type { Environment } from '@marcbachmann/cel-js';
import type { ResourceRequestInfo } from '../../../../machinery/request-info.js';
import { parseFieldSelector } from '../../../../machinery/selectors/field-selector.js';
import { parseLabelSelector } from '../../../../machinery/selectors/label-selector.js';
import { AccessQuestion, type Decision } from '../authorizer.js';

class AccessDecision {
  readonly decision: Decision;

  constructor(decision: Decision) {
    this.decision = decision;
  }
}

export function addAuthorizer(env: Environment): void {
  env.registerType('Authorizer', { ctor: AccessQuestion, fields: {} });
  env.registerType('Decision', { ctor: AccessDecision, fields: {} });

  const step = (name: string, change: (value: string) => Partial<ResourceRequestInfo>): void => {
    env.registerFunction(`Authorizer.${name}(string): Authorizer`, (question: AccessQuestion, value: string) => {
      const { decisions, user, info } = question;
      if (info.kind !== 'resource') throw new Error(`a path has no ${name}`);
      return new AccessQuestion(decisions, user, { ...info, ...change(value) });
    });
  };
  for (const name of ['group', 'resource', 'subresource', 'namespace', 'name'])
    step(name, (value) => ({ [name]: value }));
  step('labelSelector', (text) => ({ labelSelector: parseLabelSelector(text) }));
  step('fieldSelector', (text) => ({ fieldSelector: parseFieldSelector(text) }));

  env
    .registerFunction('Authorizer.path(string): Authorizer', ({ decisions, user }: AccessQuestion, path: string) => {
      if (path.trim() === '') throw new Error('path must not be empty');
      return new AccessQuestion(decisions, user, {
        kind: 'non-resource',
        verb: '',
        path,
        query: new URLSearchParams(),
      });
    })
    .registerFunction(
      'Authorizer.serviceAccount(string, string): Authorizer',
      ({ decisions }: AccessQuestion, namespace: string, name: string) =>
        new AccessQuestion(decisions, {
          username: `system:serviceaccount:${namespace}:${name}`,
          groups: ['system:serviceaccounts', `system:serviceaccounts:${namespace}`],
          extra: {},
        }),
    )
    .registerFunction(
      'Authorizer.check(string): Decision',
      ({ decisions, user, info }: AccessQuestion, verb: string) =>
        new AccessDecision(decisions.get(user, { ...info, verb })),
    )
    .registerFunction('Decision.allowed(): bool', ({ decision }: AccessDecision) => decision.allowed)
    .registerFunction('Decision.reason(): string', ({ decision }: AccessDecision) => decision.reason)
    .registerFunction('Decision.errored(): bool', ({ decision }: AccessDecision) => decision.error !== '')
    .registerFunction('Decision.error(): string', ({ decision }: AccessDecision) => decision.error);
}
