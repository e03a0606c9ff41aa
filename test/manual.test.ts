import { expect } from 'chai';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inCheckout } from '../hack/checkout.js';

const read = (path: string) => readFileSync(inCheckout(path), 'utf8');
const exists = (path: string) => existsSync(inCheckout(path));
const captures = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, first]) => first);
const filesIn = (folder: string, name: RegExp) =>
  readdirSync(inCheckout(folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => name.test(path))
    .map((path) => join(folder, path));

const MANUAL = filesIn('docs', /\.md$/);
const PAGES = ['README.md', ...MANUAL];
/** Their paths are those of a project that `init` wrote. */
const TUTORIALS = ['docs/tutorial.md', 'docs/versions.md'];

const prose = (page: string) => read(page).replaceAll(/^ *```.*?^ *```$/gms, '');

/** The links that stay in the repository, each as a path from its root. */
const linksOf = (page: string) =>
  captures(prose(page).replaceAll(/`[^`\n]*`/g, ''), /\]\(([^)\s]+)\)/g)
    .filter((target) => !/^https?:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split('#');
      return { target, path: file === '' ? page : join(dirname(page), file), anchor };
    });

/** As GitHub derives them from headings. */
const anchorsOf = (page: string) =>
  captures(prose(page), /^#+ (.*)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** Fails with each thing that `find` gives and that is not sound, and also if it gives nothing. */
function expectAll<T>(files: string[], find: (file: string) => T[], isSound: (found: T) => boolean) {
  const all = files.flatMap((file) => find(file).map((found) => ({ file, found })));
  expect(all).not.to.have.length(0);
  expect(all.filter(({ found }) => !isSound(found)).map((each) => JSON.stringify(each))).to.deep.equal([]);
}

describe('the manual', () => {
  const ownPages = PAGES.filter((page) => !TUTORIALS.includes(page));

  it('links only to files that exist', () => {
    expectAll([...PAGES, 'CHANGELOG.md'], linksOf, ({ path }) => exists(path));
  });

  it('links only to headings that exist', () => {
    expectAll(
      [...PAGES, 'CHANGELOG.md'],
      (page) => linksOf(page).filter(({ anchor }) => anchor !== undefined),
      ({ path, anchor }) => exists(path) && anchorsOf(path).includes(anchor),
    );
  });

  it('has every page listed in the README', () => {
    expect(linksOf('README.md').map(({ path }) => path)).to.include.members(MANUAL);
  });

  it('names only source paths that exist', () => {
    expectAll(ownPages, (page) => captures(prose(page), /`((?:src|test|hack|artifacts|docs)\/[\w./-]+)`/g), exists);
  });

  it('names only npm scripts that exist', () => {
    const { scripts } = JSON.parse(read('package.json'));
    const projectScripts = captures(read('artifacts/project/package.json.tmpl'), /^ {4}"([\w:-]+)":/gm);
    expectAll(
      PAGES,
      (page) => captures(read(page), /npm run ([\w:-]+)/g),
      (name) => name in scripts || projectScripts.includes(name),
    );
  });

  it("names the package's version as the latest release, as the chart and the manifests do", () => {
    const { version } = JSON.parse(read('package.json'));
    expect(captures(read('CHANGELOG.md'), /^## (\d.*)$/gm)[0]).to.equal(version);
    expect(JSON.parse(read('package-lock.json')).version).to.equal(version);
    expect(captures(read('artifacts/chart/Chart.yaml'), /^(?:version|appVersion): (.*)$/gm)).to.deep.equal([
      version,
      version,
    ]);
    expectAll(
      [...PAGES, ...filesIn('artifacts', /\.yaml$/)],
      (file) => captures(read(file), /pizza-apiserver:(\d+\.\d+\.\d+)/g),
      (tag) => tag === version,
    );
  });

  it('names only limits that the reference lists', () => {
    const limitsIn = (page: string) => captures(read(page), /`(MAX_\w+)`/g);
    const listed = limitsIn('docs/reference/limits.md');
    expectAll(PAGES, limitsIn, (name) => listed.includes(name));
  });

  it('has every page that a comment refers to', () => {
    const sources = ['src', 'hack', 'test'].flatMap((folder) => filesIn(folder, /\.[jt]s$/));
    expectAll(sources, (file) => captures(read(file), /\b(docs\/[\w/-]+\.md)/g), exists);
  });
});
