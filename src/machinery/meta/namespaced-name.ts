import { checkDnsLabel, checkDnsSubdomain } from '../validation/names.js';

export interface NamespacedName {
  readonly namespace: string;
  readonly name: string;
}

/** Reads `NAMESPACE/NAME`. Undefined if it is not that. */
export function parseNamespacedName(text: string): NamespacedName | undefined {
  const [namespace = '', name = '', ...rest] = text.split('/');
  return [...checkDnsLabel(namespace), ...checkDnsSubdomain(name), ...rest].length === 0
    ? { namespace, name }
    : undefined;
}
