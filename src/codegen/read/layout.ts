import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compareVersions, VERSION_NAME } from '../../machinery/scheme/scheme.js';
import type { Report } from '../problems.js';

export interface VersionFolder {
  readonly name: string;
  readonly file: string;
  readonly conversionsFile: string;
  readonly defaultsFile: string;
}

export interface Layout {
  /** A lone version's own file, if there is no hub folder. */
  readonly hubFile: string;
  /** The preferred version first. */
  readonly versions: readonly VersionFolder[];
}

export function readLayout(folder: string, report: Report): Layout {
  const names = readdirSync(folder).filter((name) => {
    const file = join(folder, name, 'types.ts');
    const [isVersion, hasTypes] = [VERSION_NAME.test(name), existsSync(file)];
    if (isVersion && !hasTypes) report({ file, line: 1 }, 'this file is missing: every version has types');
    if (hasTypes && !isVersion && name !== 'hub') {
      report({ file, line: 1 }, `${name} is not a version's name, such as v1, v2beta1 or v1alpha3`);
    }
    return isVersion && hasTypes;
  });
  const versions = names.sort(compareVersions).map((name) => ({
    name,
    file: join(folder, name, 'types.ts'),
    conversionsFile: join(folder, name, 'conversions.ts'),
    defaultsFile: join(folder, name, 'defaults.ts'),
  }));

  const hubFile = join(folder, 'hub', 'types.ts');
  if (existsSync(hubFile)) return { hubFile, versions };
  const [lone, second] = versions;
  if (second) report({ file: hubFile, line: 1 }, 'this file is missing: several versions need a hub');
  if (!lone) report({ file: join(folder, 'v1', 'types.ts'), line: 1 }, 'this file is missing: an API needs a version');
  return { hubFile: lone?.file ?? hubFile, versions };
}
