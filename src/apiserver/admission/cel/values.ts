/** Expressions read plain JSON in place, so nothing needs converting. */
export const toCel = (json: unknown): unknown => json ?? null;
