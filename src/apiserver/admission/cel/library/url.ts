import type { Environment } from '@marcbachmann/cel-js';

/** Not Node's URL: that drops default ports and resolves `..`, and a policy must see what was written. */
const PARTS = /^(?:([a-z][a-z0-9+.-]*):(?:\/\/(?:[^/?#]*@)?([^/?#]*))?|(?=\/))([^?#]*)(?:\?([^#]*))?(?:#.*)?$/i;
const HOST = /^(?:\[([^\]]+)\]|([^:\s\\[\]]*))(?::(\d*))?$/;
/** The length of a URL in an expression, since parsing backtracks a little. Well above what servers accept. */
const MAX_URL_LENGTH = 16_384;

type Parts = Record<'Scheme' | 'Host' | 'Hostname' | 'Port' | 'EscapedPath' | 'Query', string>;

class Url {
  readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
  }
}

export function addUrl(env: Environment): void {
  env
    .registerType('URL', { ctor: Url, fields: {} })
    .registerFunction('isURL(string): bool', (text: string) => parseUrl(text) !== undefined)
    .registerFunction('url(string): URL', (text: string) => {
      const url = parseUrl(text);
      if (!url) throw new Error(`${JSON.stringify(text)} is not a URL`);
      return url;
    })
    .registerFunction('URL.getQuery(): map<string, list<string>>', ({ parts }: Url) => {
      const query = new URLSearchParams(parts.Query);
      return new Map(Array.from(new Set(query.keys()), (key) => [key, query.getAll(key)]));
    });
  for (const part of ['Scheme', 'Host', 'Hostname', 'Port', 'EscapedPath'] as const) {
    env.registerFunction(`URL.get${part}(): string`, ({ parts }: Url) => parts[part]);
  }
}

function parseUrl(text: string): Url | undefined {
  if (text.length > MAX_URL_LENGTH) throw new Error('the URL is too long');
  const [whole, scheme = '', host = '', path = '', query = ''] = PARTS.exec(text) ?? [];
  const address = HOST.exec(host);
  if (whole === undefined || !address || /\p{Cc}/u.test(text) || /%(?![0-9a-f]{2})/i.test(path)) return undefined;
  return new Url({
    Scheme: scheme.toLowerCase(),
    Host: host,
    Hostname: address[1] ?? address[2] ?? '',
    Port: address[3] ?? '',
    EscapedPath: path.startsWith('/') ? encodeURI(path).replaceAll('%25', '%') : '',
    Query: query,
  });
}
