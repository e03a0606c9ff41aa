/**
 * A call that failed where kube-apiserver's might not have: through a limit of this server, or a right that it lacks.
 * It says nothing about the webhook, so `failurePolicy: Ignore` does not cover it.
 */
export class OwnFailure extends Error {
  override readonly name = 'OwnFailure';
}

export const isOwnFailure = (error: unknown): boolean =>
  error instanceof OwnFailure || (error instanceof Error && isOwnFailure(error.cause));
