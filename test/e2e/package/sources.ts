import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';

const output = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Each puts the package, as the work tree has it, into a folder, and gives what a user would hand to npm. */
export const SOURCES = {
  tarball: (dir) => join(dir, output(inCheckout(), 'npm', 'pack', '--silent', '--pack-destination', dir).trim()),

  'git URL'(dir) {
    const repository = join(dir, 'library.git');
    const paths = output(inCheckout(), 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    for (const path of paths.split('\0').filter((each) => each && existsSync(inCheckout(each)))) {
      cpSync(inCheckout(path), join(repository, path));
    }
    const git = (...args) =>
      output(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args);
    git('init');
    git('add', '--all');
    git('commit', '--no-gpg-sign', '--no-verify', '--message=all');
    return `git+file://${repository}`;
  },
};
