import type TS from 'typescript';
import { ts } from '../compiler.js';
import type { Place, Report } from '../problems.js';
import { isMarkerName, MARKERS, REPEATABLE, RULE_OPTIONS, type Markers, type Site } from './markers.js';
import { placeAt } from './sources.js';

export interface Doc {
  readonly description?: string;
  readonly markers: Markers;
}

interface Line {
  readonly text: string;
  readonly place: Place;
}

/** Tags of JSDoc and TSDoc whose text is part of the description. */
const PROSE_TAGS = ['description', 'summary', 'remarks'];

/** Those that are for the source's readers and tools alone. */
const OTHER_TAGS = `alpha author beta category copyright decorator defaultValue eventProperty example experimental file
  fileoverview hidden ignore inheritDoc inheritdoc internal label license link module name override packageDocumentation
  param private privateRemarks prop property protected public readonly returns sealed see since template throws todo
  tutorial type typedef typeParam version virtual`.split(/\s+/);

/**
 * Reads the doc comments before a node; `site` is absent where no marker belongs. TypeScript's own JSDoc parser would
 * split a pattern or a default at an `@`.
 */
export function readDoc(node: TS.Node, site: Site | Site[] | undefined, report: Report): Doc {
  const sites = [site ?? []].flat();
  // Only a kind's deprecation warns callers. Any other is told in the description, as in Kubernetes.
  const isProse = (tag: string) =>
    PROSE_TAGS.includes(tag) || (tag === 'deprecated' && (sites.includes('a field') || sites.includes('a type')));

  for (const { text, place } of strayCommentsAround(node).flat()) {
    const [, name = ''] = /^@(\w+)(?:\s|$)/.exec(text) ?? [];
    if (isMarkerName(name) && !isProse(name))
      report(place, `@${name} counts only in a /** comment */ before what it is about`);
  }

  const prose: string[] = [];
  const markers: Markers = {};
  for (const { tag, lines, place } of docCommentsBefore(node).flatMap(blocksOf)) {
    if (tag !== 'example' && tag !== 'default') for (const line of lines) reportMisplacedMarker(line, isProse, report);
    const texts = lines.map(({ text }) => unescaped(text));
    if (tag === undefined) prose.push(...texts);
    else if (tag === 'deprecated' && isProse(tag)) prose.push('', `Deprecated${texts.join('') ? ':' : '.'}`, ...texts);
    else if (isProse(tag)) prose.push('', ...texts);
    else if (!OTHER_TAGS.includes(tag)) {
      const fault = addMarker(markers, tag, texts.filter(Boolean).join(' '), sites);
      if (fault !== undefined) report(place, fault);
    }
  }
  return { description: withPlainLinks(unwrap(prose)) || undefined, markers };
}

/** A tag and the text up to the next one, or the text before the first. */
interface Block {
  readonly tag?: string;
  readonly place: Place;
  readonly lines: Line[];
}

function blocksOf(comment: readonly Line[]): Block[] {
  const blocks: Block[] = [];
  let isInCode = false;
  for (const { text, place } of comment.flatMap(oneMarkerEach)) {
    const [, tag, rest = text] = (isInCode ? null : /^@(\S*)\s*(.*)$/s.exec(text)) ?? [];
    if (tag !== undefined || blocks.length === 0) blocks.push({ tag, place, lines: [] });
    blocks.at(-1)?.lines.push({ text: rest, place });
    if (blocks.at(-1)?.tag === 'example' && rest.startsWith('```')) isInCode = !isInCode;
  }
  return blocks;
}

/** A line that starts with a marker may go on with others. One in double quotes is part of an argument. */
function oneMarkerEach(line: Line): Line[] {
  if (!isMarkerName(/^@(\w+)/.exec(line.text)?.[1] ?? '')) return [line];
  const starts = Array.from(line.text.matchAll(/"(?:[^"\\]|\\.)*"|(?<=^|\s)@(\w+)(?=\s|$)/g))
    .filter(([, name = '']) => isMarkerName(name))
    .map(({ index }) => index);
  const places = [...new Set([0, ...starts])];
  return places.map((start, at) => ({ ...line, text: line.text.slice(start, places[at + 1]).trim() }));
}

/** A backslash keeps a slash from ending the comment, and an `@` from starting a tag. */
const unescaped = (text: string): string => text.replaceAll('*\\/', '*/').replace(/(?<=^|\s)\\@/g, '@');

const withPlainLinks = (text: string): string =>
  text.replace(/\{@link(?:code|plain)?\s+([^\s|}]+)[\s|]*([^}]*)\}/g, (_, target: string, label: string) =>
    label && target.includes('://') ? `${label} (${target})` : label || target,
  );

function commentsBefore(node: TS.Node): TS.CommentRange[] {
  const { text } = node.getSourceFile();
  // A comment on the same line as the token before it counts as trailing that token.
  const sameLine = node.pos === 0 ? [] : (ts.getTrailingCommentRanges(text, node.pos) ?? []);
  return [...sameLine, ...(ts.getLeadingCommentRanges(text, node.pos) ?? [])];
}

function docCommentsBefore(node: TS.Node): Line[][] {
  const file = node.getSourceFile();
  return commentsBefore(node)
    .filter(({ pos }) => file.text.startsWith('/**', pos))
    .map((comment) => linesOf(comment, file));
}

/** Those in which a marker would be lost, or go to the next field: a plain one before the node, and any that ends its line. */
function strayCommentsAround(node: TS.Node): Line[][] {
  const file = node.getSourceFile();
  const plain = commentsBefore(node).filter(({ pos }) => !file.text.startsWith('/**', pos));
  const trailing = (ts.getTrailingCommentRanges(file.text, node.end) ?? []).filter(({ end }) =>
    /^[ \t]*(?:[\r\n}]|$)/.test(file.text.slice(end)),
  );
  return [...plain, ...trailing].map((comment) => linesOf(comment, file));
}

function linesOf({ pos, end, kind }: TS.CommentRange, file: TS.SourceFile): Line[] {
  const start = placeAt(file, pos);
  const closer = kind === ts.SyntaxKind.MultiLineCommentTrivia ? '*/' : '';
  const lines = file.text.slice(pos + '/*'.length, end - closer.length).split('\n');
  return lines.map((line, index) => ({
    text: line.replace(/^\s*\*/, '').trim(),
    place: { ...start, line: start.line + index },
  }));
}

/** Joins wrapped lines, but keeps paragraphs and list items apart. */
const unwrap = (lines: readonly string[]): string =>
  lines
    .join('\n')
    .trim()
    .replace(/\n{3,}/g, '\n\n')
    .replace(/(?<!\n)\n(?!\n|[-*] )/g, ' ');

function reportMisplacedMarker({ text, place }: Line, isProse: (tag: string) => boolean, report: Report): void {
  for (const [, name = ''] of text.matchAll(/(?:^|\s)@(\w+)(?=\s|$)/g)) {
    if (!isMarkerName(name) || isProse(name)) continue;
    report(place, `@${name} must start a line, or follow another marker; as plain text, put it in backticks`);
  }
}

/** Gives what is wrong with the marker instead, if anything is. */
function addMarker(markers: Markers, name: string, argument: string, here: readonly Site[]): string | undefined {
  if (!isMarkerName(name)) {
    const meant = Object.keys(MARKERS).find((known) => known.toLowerCase() === name.toLowerCase());
    return `unknown marker @${name}${meant ? `; did you mean @${meant}?` : ''}`;
  }
  const { sites, expects, parse } = MARKERS[name];
  if (!sites.some((site) => here.includes(site))) return `@${name} belongs on ${sites.join(' or ')}`;
  const holder = RULE_OPTIONS.some((option) => option === name) ? markers.rule?.at(-1) : markers;
  if (holder === undefined) return `@${name} must follow the @rule that it is about`;
  const value = parse(argument);
  const earlier: unknown = Reflect.get(holder, name);
  if (earlier !== undefined && !REPEATABLE.includes(name)) return `@${name} is given twice`;
  if (value === undefined) return `@${name} expects ${expects}, not ${JSON.stringify(argument)}`;
  Object.assign(holder, { [name]: earlier === undefined ? value : [earlier, value].flat() });
  return undefined;
}
