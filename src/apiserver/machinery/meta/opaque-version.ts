// Since Kubernetes 1.35, a client may compare decimal resourceVersions to find the newer. These are for what has no order.

export const formatOpaqueVersion = (revision: number): string => `x${revision.toString(16)}`;

/** Undefined for any other text. */
export const parseOpaqueVersion = (text: string): number | undefined =>
  /^x[\da-f]{1,14}$/.test(text) ? Number.parseInt(text.slice(1), 16) : undefined;
