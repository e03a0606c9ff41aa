/** Who is calling. */
export interface UserInfo {
  readonly username: string;
  readonly uid?: string;
  /** True if the request came through a front proxy that does not pass UIDs on, so the user may have one all the same. */
  readonly isUidUnknown?: boolean;
  readonly groups: readonly string[];
  readonly extra: Readonly<Record<string, readonly string[]>>;
}

/** The groups that a service account has by its namespace. */
export const serviceAccountGroups = (namespace: string): string[] => [
  'system:serviceaccounts',
  `system:serviceaccounts:${namespace}`,
];
