import { chmod, chown, mkdir, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { acquireProgram } from '../programs/acquire.js';
import { programs } from '../programs/catalog.js';
import { Child, runOrThrow, type ChildOptions } from '../programs/child.js';

/** PostgreSQL refuses to run as root. This is `nobody` on Linux, and needs no entry among the users to own files. */
const UNPRIVILEGED = { uid: 65_534, gid: 65_534 };
/** Seconds are usual; this allows for a small machine that is busy with something else. */
export const TOOL_TIMEOUT_MS = 120_000;

/** PostgreSQL's programs, and a folder that belongs to the user they run as. */
export class Installation {
  readonly home: string;
  readonly #binDir: string;
  readonly #user = process.getuid?.() === 0 ? UNPRIVILEGED : undefined;

  static async in(dir: string): Promise<Installation> {
    // Its tools lie beside the real program, and may not be on PATH.
    const binDir = dirname(await realpath(await acquireProgram(programs.postgres)));
    const installation = new Installation(resolve(dir, 'postgres'), binDir);
    await mkdir(installation.home, { recursive: true, mode: 0o700 });
    await installation.#handOver(installation.home);
    if (installation.#user) await chmod(dir, (await stat(dir)).mode | 0o001);
    return installation;
  }

  private constructor(home: string, binDir: string) {
    this.home = home;
    this.#binDir = binDir;
  }

  /** Writes a file that only PostgreSQL's user can read, and gives its path. */
  async write(name: string, content: string): Promise<string> {
    const file = join(this.home, name);
    await writeFile(file, content, { mode: 0o600 });
    await this.#handOver(file);
    return file;
  }

  spawn(tool: string, args: readonly string[], outputFd: number): Child {
    return new Child([join(this.#binDir, tool), ...args], { ...this.#childOptions({}), outputFd });
  }

  run(tool: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
    return runOrThrow([join(this.#binDir, tool), ...args], { ...this.#childOptions(env), timeoutMs: TOOL_TIMEOUT_MS });
  }

  #childOptions(env: NodeJS.ProcessEnv): ChildOptions {
    return { env: { PATH: process.env.PATH, LC_ALL: 'C', ...env }, cwd: this.home, user: this.#user };
  }

  async #handOver(path: string): Promise<void> {
    if (this.#user) await chown(path, this.#user.uid, this.#user.gid);
  }
}
