// Loaded on first use: a server with no expressions never pays for the language.
import {
  CelError,
  CelMap,
  CostLimitError,
  createEnvironment,
  fail,
  RecordView,
  UnsupportedError,
  untypedView,
  type Value,
  type View,
} from '../../../cel/index.js';
import type { ReviewRequest } from '../matching/review-request.js';
import { authorizerLibrary } from './authorizer-library.js';
import { declarations } from './declarations.js';
import { patchLibrary } from './patch-library.js';
import { UID_CURE, UID_GAP } from './user-uid.js';

export { declarations };
export { describeType, Meter, parse, untypedView } from '../../../cel/index.js';
export { authorizerVariables } from './authorizer-library.js';
export { patchJson } from './patch-library.js';

export const { check, compile } = createEnvironment({
  variables: [...declarations(new Map()).keys()],
  libraries: [authorizerLibrary, patchLibrary],
});

/** Whether kube-apiserver would have met this error too. */
export const isKubernetesError = (error: unknown): error is Error =>
  error instanceof CelError || error instanceof CostLimitError;

/** The value of `request`. Kubernetes leaves three of its fields empty, which only `dyn(request)` shows. */
export function requestView(review: ReviewRequest, { isUidUnknown = false }): Value {
  const request = { ...review, uid: '', object: null, oldObject: null };
  if (!isUidUnknown) return untypedView(request);
  const userView: View = () => new RecordView({ ...review.userInfo, uid: '' }, withViewOf('uid', unknownUid));
  return new RecordView(request, withViewOf('userInfo', userView));
}

const withViewOf = (field: string, view: View) => (key: string) => (key === field ? view : untypedView);

function unknownUid(): never {
  throw new UnsupportedError(`${UID_GAP}: ${UID_CURE}`);
}

/** The value of `variables`. Each is evaluated when it is first read, and once. */
export class Variables extends CelMap {
  readonly #sources: ReadonlyMap<string, () => Value>;
  readonly #results = new Map<string, { value: Value } | { problem: string }>();

  constructor(sources: ReadonlyMap<string, () => Value>) {
    super();
    this.#sources = sources;
  }

  keys(): string[] {
    return [...this.#sources.keys()];
  }

  get(name: Value): Value | undefined {
    if (typeof name !== 'string') return undefined;
    const evaluate = this.#sources.get(name);
    if (!evaluate) return undefined;
    const result = this.#results.get(name) ?? attempt(evaluate);
    this.#results.set(name, result);
    if ('value' in result) return result.value;
    return fail(`composited variable "${name}" fails to evaluate: ${result.problem}`);
  }
}

function attempt(evaluate: () => Value): { value: Value } | { problem: string } {
  try {
    return { value: evaluate() };
  } catch (error) {
    if (isKubernetesError(error)) return { problem: error.message };
    throw error;
  }
}
