import { pascalCase } from '../names.js';

/** A type of that name would hide JavaScript's or the library's. */
const RESERVED = [
  ...['Array', 'Boolean', 'Date', 'Error', 'Function', 'Map', 'Number', 'Object', 'Promise', 'Set', 'String'],
  ...[
    'Exclude',
    'Extract',
    'Omit',
    'Partial',
    'Pick',
    'Readonly',
    'Record',
    'Required',
    'HubObject',
    'VersionedObject',
  ],
];
/** These say nothing without what they belong to. */
const VAGUE = /^(?:Spec|Status|Metadata|Template|Type|Name|Value|Item|Ref|Config|Default|From|To|\d.*)$/;

/** Past this, a shorter name is better even if it would suit another type too. */
const READABLE_LENGTH = 28;

/** A description that comes from Go starts with the name of what it describes: "HTTPHeader represents ...". */
export const subjectOf = (description: string): string | undefined =>
  /^(?!(?:An?|The|This|That|It|Each|Any|All|One|If|When) )([A-Z][A-Za-z\d]+) (?:is|has|(?:defin|describ|identifi|specifi|configur|provid)es|(?:represent|contain|hold)s) /.exec(
    description,
  )?.[1];

/** `urlRewrite` gives `UrlRewrite`, or `URLRewrite` if its description spells it so. */
export function fieldWord(name: string, description: string): string {
  const [word, subject] = [pascalCase(name) || 'Field', subjectOf(description)];
  return subject?.toLowerCase() === word.toLowerCase() ? subject : word;
}

/** What one of `Policies` is called. */
export function elementWord(plural: string, isInMap: boolean): string {
  const singular = plural
    .replace(/ies$/, 'y')
    .replace(/(ss|sh|tch|x|[Ss]tatus|[Aa]lias)es$/, '$1')
    .replace(/(?<![su]|[Aa]lia|si)s$/, '');
  return singular + (isInMap ? 'Value' : singular === plural ? 'Item' : '');
}

/**
 * Gives each type the shortest name that is clearly its own. A type comes with the words of each path that it is
 * used at, such as `Route Spec Rule`.
 */
export function chooseNames(
  types: ReadonlyMap<string, readonly (readonly string[])[]>,
  reserved: readonly string[],
): Map<string, string> {
  const wishes = [...types].map(([type, paths]) => ({ type, uses: paths.length, names: candidatesFor(paths) }));
  const claims = new Map<string, number[]>();
  for (const { names, uses } of wishes) for (const name of names) claims.set(name, [...(claims.get(name) ?? []), uses]);

  // Generated functions are named after their types, with the first letters in either case.
  const taken = new Set([...RESERVED, ...reserved].map((name) => name.toLowerCase()));
  const isFree = (name: string) => !taken.has(name.toLowerCase());
  return new Map(
    wishes.map(({ type, uses, names }) => {
      const isMostUsed = (name: string) => claims.get(name)?.filter((others) => others >= uses).length === 1;
      let name =
        names.find((each) => isFree(each) && isMostUsed(each) && each.length <= READABLE_LENGTH) ?? names.find(isFree);
      for (let number = 2; name === undefined || !isFree(name); number++) name = `${names[0]}${number}`;
      taken.add(name.toLowerCase());
      return [type, name];
    }),
  );
}

/** The last word, then that after each word above it, and then after two. */
function candidatesFor(paths: readonly (readonly string[])[]): string[] {
  const counts = new Map<string | undefined, number>();
  for (const path of paths) counts.set(path.at(-1), (counts.get(path.at(-1)) ?? 0) + 1);
  const count = (path: readonly string[]) => counts.get(path.at(-1)) ?? 0;
  const [path = []] = paths.toSorted((a, b) => count(b) - count(a) || a.length - b.length);
  const [last = '', ...above] = path.toReversed();
  const owners = above.filter((word) => word !== 'Spec' && !/^\d/.test(word));
  const joined = (owner: string, rest: string) => (rest.startsWith(owner) ? rest : owner + rest);
  const nearest = joined(owners[0] ?? '', last);
  const names = [
    ...(VAGUE.test(last) || path.length === 2 ? [] : [last]),
    ...owners.filter((owner) => owner !== 'Status').map((owner) => joined(owner, last)),
    ...owners.slice(1).map((owner) => joined(owner, nearest)),
  ];
  return [...new Set(names)];
}
