export interface MediaType {
  /** In lower case, such as `application/json`. */
  readonly type: string;
  readonly parameters: ReadonlyMap<string, string>;
}

/** The media types that are read from an Accept header. Clients offer a handful. */
const MAX_ACCEPTED_TYPES = 64;

export function parseMediaType(text: string): MediaType {
  const [type = '', ...rest] = text.split(';');
  const parameters = rest.map((parameter): [string, string] => {
    const [name = '', value = ''] = parameter.split('=');
    return [name.trim().toLowerCase(), value.trim().replace(/^"(.*)"$/, '$1')];
  });
  return { type: type.trim().toLowerCase(), parameters: new Map(parameters) };
}

const quality = ({ parameters }: MediaType): number => Number(parameters.get('q') ?? 1);
const wildcards = ({ type }: MediaType): number => type.split('*').length;

/** The entries of an Accept or Accept-Encoding header, the most wanted first. With none, anything goes. */
export const parseAccept = (header: string | undefined): MediaType[] =>
  (header?.trim() || '*/*')
    .split(',', MAX_ACCEPTED_TYPES)
    .map(parseMediaType)
    .filter((entry) => quality(entry) > 0)
    .sort((a, b) => quality(b) - quality(a) || wildcards(a) - wildcards(b));

export const covers = ({ type }: MediaType, offered: string): boolean =>
  type === offered || type === '*/*' || type === offered.replace(/\/.*/, '/*');
