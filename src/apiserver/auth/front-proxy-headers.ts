import { ownValue, setOwn } from '../../machinery/json.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { IdentityHeaders } from '../cluster/authentication-config.js';

const NOT_ASCII = /[\x80-\xff]/;

/**
 * The user that a verified front proxy speaks for, if it names one. It takes the raw headers because Node joins
 * repeated ones with commas, and a group's name may hold one.
 */
export function userFromHeaders(
  rawHeaders: readonly string[],
  names: IdentityHeaders,
  { keepsEmptyGroups = false } = {},
): UserInfo | undefined {
  const headers = new Map<string, string[]>();
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const name = rawHeaders[index]?.toLowerCase() ?? '';
    if (!isIdentityHeader(name, names)) continue;
    const value = asUtf8(rawHeaders[index + 1] ?? '');
    const values = headers.get(name);
    if (values === undefined) headers.set(name, [value]);
    else values.push(value);
  }

  const username = firstValue(headers, names.username);
  if (username === undefined) return undefined;
  const groups: string[] = [];
  for (const name of names.group) {
    for (const group of headers.get(name) ?? []) if (group || keepsEmptyGroups) groups.push(group);
  }
  const extra = extraOf(headers, names.extraPrefixes);
  if (names.uid.length === 0) return { username, isUidUnknown: true, groups, extra };
  return { username, uid: firstValue(headers, names.uid), groups, extra };
}

const isIdentityHeader = (name: string, { username, uid, group, extraPrefixes }: IdentityHeaders): boolean =>
  group.includes(name) ||
  username.includes(name) ||
  uid.includes(name) ||
  extraPrefixes.some((prefix) => name.startsWith(prefix));

/** The proxy sends UTF-8, which Node has read as Latin-1. */
const asUtf8 = (value: string): string => (NOT_ASCII.test(value) ? Buffer.from(value, 'latin1').toString() : value);

function firstValue(headers: ReadonlyMap<string, string[]>, names: readonly string[]): string | undefined {
  for (const name of names) {
    const value = headers.get(name)?.[0];
    if (value) return value;
  }
  return undefined;
}

function extraOf(headers: ReadonlyMap<string, string[]>, prefixes: readonly string[]): Record<string, string[]> {
  const extra: Record<string, string[]> = {};
  for (const prefix of prefixes) {
    for (const [name, values] of headers) {
      if (!name.startsWith(prefix)) continue;
      const key = unescapeKey(name.slice(prefix.length));
      setOwn(extra, key, ownValue(extra, key)?.concat(values) ?? values);
    }
  }
  return extra;
}

function unescapeKey(key: string): string {
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}
