import { resolve } from 'node:path';

const LEVEL = 'level:';

export const levelDirectoryOf = (url: string): string | undefined =>
  url.startsWith(LEVEL) && url !== LEVEL ? url.slice(LEVEL.length) : undefined;

/** Where a backend is, with nothing secret and nothing that depends on the working directory. */
export function backendName(url: string): string {
  const directory = levelDirectoryOf(url);
  if (directory !== undefined) return LEVEL + resolve(directory);
  if (/^[a-z][a-z0-9+.-]*:(\.|\/(?!\/))[^:@?#=]*$/.test(url)) return url;
  // In a mistyped URL, part of the password may pass for the host or the path.
  if (!URL.canParse(url) || !/^[^/?#]+\/\/[^/?#]*([/?#][^@]*)?$/.test(url)) return 'the database';
  const { protocol, host, pathname } = new URL(url);
  if (/password=/i.test(host + pathname)) return 'the database';
  return `${protocol}//${host}${pathname}`;
}
