import type TS from 'typescript';
import { ts } from '../compiler.js';
import { combineRules } from '../model.js';
import type { Place, Report } from '../problems.js';
import { isMarkerName, MARKERS, type Markers, type Site } from './markers.js';
import { placeAt } from './sources.js';

export interface Doc {
  readonly description?: string;
  readonly markers: Markers;
}

interface Line {
  readonly text: string;
  readonly place: Place;
}

/**
 * Reads the doc comments before a node; `site` is absent where no marker belongs. TypeScript's own JSDoc parser would
 * split a pattern or a default at an `@`.
 */
export function readDoc(node: TS.Node, site: Site | Site[] | undefined, report: Report): Doc {
  const prose: string[] = [];
  const markerLines: Line[] = [];
  for (const comment of commentsBefore(node)) {
    let open: Line | undefined;
    for (const { text, place } of comment) {
      reportMisplacedMarker({ text, place }, report);
      if (text.startsWith('@')) markerLines.push((open = { text, place }));
      else if (open === undefined) prose.push(text);
      else markerLines.splice(-1, 1, (open = { ...open, text: `${open.text} ${text}`.trim() }));
    }
  }

  const markers: Markers = {};
  for (const line of markerLines) addMarker(markers, line, site, report);
  return { description: unwrap(prose) || undefined, markers };
}

function commentsBefore(node: TS.Node): Line[][] {
  const file = node.getSourceFile();
  // A comment on the same line as the token before it counts as trailing that token.
  const sameLine = node.pos === 0 ? [] : (ts.getTrailingCommentRanges(file.text, node.pos) ?? []);
  return [...sameLine, ...(ts.getLeadingCommentRanges(file.text, node.pos) ?? [])]
    .filter(({ pos }) => file.text.startsWith('/**', pos))
    .map(({ pos, end }) => {
      const start = placeAt(file, pos);
      const lines = file.text.slice(pos + '/*'.length, end - '*/'.length).split('\n');
      return lines.map((line, index) => ({
        text: line.replace(/^\s*\*/, '').trim(),
        place: { ...start, line: start.line + index },
      }));
    });
}

/** Joins wrapped lines, but keeps paragraphs and list items apart. */
const unwrap = (lines: readonly string[]): string =>
  lines
    .join('\n')
    .trim()
    .replace(/\n{3,}/g, '\n\n')
    .replace(/(?<!\n)\n(?!\n|[-*] )/g, ' ');

function reportMisplacedMarker({ text, place }: Line, report: Report): void {
  if (text.startsWith('@default ')) return;
  for (const [, name = ''] of text.matchAll(/\s@(\w+)(?=\s|$)/g)) {
    if (isMarkerName(name)) report(place, `@${name} must start its own line; as plain text, put it in backticks`);
  }
}

function addMarker(markers: Markers, { text, place }: Line, site: Site | Site[] | undefined, report: Report): void {
  const [, name = '', argument = ''] = /^@(\S*)\s*(.*)$/s.exec(text) ?? [];
  if (!isMarkerName(name)) {
    const meant = Object.keys(MARKERS).find((known) => known.toLowerCase() === name.toLowerCase());
    report(place, `unknown marker @${name}${meant ? `; did you mean @${meant}?` : ''}`);
    return;
  }
  const { sites, expects, parse } = MARKERS[name];
  const value = parse(argument);
  if (!sites.some((each) => [site].flat().includes(each))) report(place, `@${name} belongs on ${sites.join(' or ')}`);
  else if (name in markers && name !== 'rule') report(place, `@${name} is given twice`);
  else if (value === undefined) report(place, `@${name} expects ${expects}, not ${JSON.stringify(argument)}`);
  else Object.assign(markers, combineRules(markers, { [name]: value }));
}
