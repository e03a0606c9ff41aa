import { fail } from '../errors.js';
import { parseQuery, parseRequestUri, parseUrl, splitHost, UrlError, type Url } from '../../machinery/go/url.js';
import type { Meter } from '../meter.js';
import { LIST, listOf, MAP, mapOf } from '../values/collections.js';
import { sameIdentity } from '../values/comparison.js';
import { BOOL, STRING, typeOfClass, type Boxed, type CelType, type Value } from '../values/value.js';
import { func, method, type Library } from './overload.js';
import { textCost } from './strings.js';

class UrlValue implements Boxed {
  readonly type: CelType = URL;
  readonly url: Url;
  readonly identity: string;

  constructor(url: Url) {
    this.url = url;
    this.identity = url.identity;
  }

  equals(other: Value): boolean | undefined {
    return sameIdentity(this, other);
  }
}

const URL: CelType<UrlValue> = typeOfClass('kubernetes.URL', UrlValue);

function attempt(parse: () => Url): Url | UrlError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof UrlError) return error;
    throw error;
  }
}

/** Why the text is neither an absolute URL nor an absolute path. */
export function urlProblem(text: string): string | undefined {
  const url = attempt(() => parseRequestUri(text));
  return url instanceof UrlError ? url.message : undefined;
}

function toUrl(text: string): UrlValue {
  const url = attempt(() => {
    parseRequestUri(text);
    return parseUrl(text);
  });
  if (url instanceof UrlError) fail(`URL parse error during conversion from string: ${url.message}`);
  return new UrlValue(url);
}

function getQuery({ url }: UrlValue, meter: Meter): Value {
  meter.buildText(url.query.length);
  meter.step(url.query.length);
  return mapOf(Array.from(parseQuery(url.query), ([key, values]) => [key, listOf(values)]));
}

function hostPart(part: 'hostname' | 'port') {
  return ({ url }: UrlValue, meter: Meter): string => {
    meter.scan(url.host.length);
    return splitHost(url.host)[part];
  };
}

export const urls: Library = {
  overloads: [
    func('url', [STRING], URL, toUrl, textCost),
    func('isURL', [STRING], BOOL, (text) => urlProblem(text) === undefined),
    method('getScheme', [URL], STRING, ({ url }) => url.scheme),
    method('getHost', [URL], STRING, ({ url }) => url.host),
    method('getHostname', [URL], STRING, hostPart('hostname')),
    method('getPort', [URL], STRING, hostPart('port')),
    method('getEscapedPath', [URL], STRING, ({ url }) => url.escapedPath),
    method('getQuery', [URL], MAP.of(STRING, LIST.of(STRING)), getQuery),
  ],
};
