import { join } from 'node:path';
import { runOrThrow } from './child.js';
import { executablesNamed } from './search-path.js';
import { INSTALL_TIMEOUT_MS, PLATFORM, type Source } from './source.js';

export function condaSource(condaPackage: string, env: NodeJS.ProcessEnv): Source {
  // Their shell set-ups define a function, and may leave the program itself off PATH.
  const tool =
    ['micromamba', 'mamba', 'conda'].flatMap((name) => executablesNamed(name, env.PATH))[0] ??
    env.MAMBA_EXE ??
    env.CONDA_EXE;
  return {
    title: `${condaPackage} from conda-forge`,
    key: `conda-${condaPackage.replace(/[^\w.]+/g, '-')}-${PLATFORM}`,
    binDir: 'env/bin',
    obstacle: tool ? undefined : 'none of micromamba, mamba and conda is installed',
    async install(dir) {
      const create = ['create', '--yes', '--quiet', '--prefix', join(dir, 'env')];
      const channel = ['--override-channels', '-c', 'conda-forge'];
      await runOrThrow([String(tool), ...create, ...channel, condaPackage], { env, timeoutMs: INSTALL_TIMEOUT_MS });
    },
  };
}
