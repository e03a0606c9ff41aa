import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Level } from 'level';
import type { KeyPair } from '../../apiserver/certificates/issue.js';
import { valueAt } from '../../machinery/json.js';

/** The folder in which a control plane keeps its data, keys and logs. Only its owner can read what is written there. */
export class StateDir {
  readonly #root: string;

  constructor(root: string) {
    this.#root = resolve(root);
  }

  path(name: string): string {
    return join(this.#root, name);
  }

  /** Claims the folder, and gives the function that frees it. */
  async lock(): Promise<() => Promise<void>> {
    await mkdir(this.#root, { recursive: true, mode: 0o700 });
    // Node has no file locks, but LevelDB takes one. Unlike a pid file, it ends with the process that holds it.
    const lock = new Level(this.path('lock'));
    try {
      await lock.open();
    } catch (error) {
      const { cause } = error instanceof Error ? error : {};
      if (valueAt(cause, ['code']) !== 'LEVEL_LOCKED') throw error;
      throw new Error(`a control plane is already running in ${this.#root}: use that one, or stop it first`, {
        cause: error,
      });
    }
    return () => lock.close();
  }

  /** Writes a file whole or not at all, and gives its path. */
  async write(name: string, content: string): Promise<string> {
    const file = this.path(name);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(`${file}.new`, content, { mode: 0o600 });
    await rename(`${file}.new`, file);
    return file;
  }

  async writeKeyPair(name: string, { cert, key }: KeyPair): Promise<{ certFile: string; keyFile: string }> {
    const keyFile = await this.write(`pki/${name}.key`, key);
    return { certFile: await this.write(`pki/${name}.crt`, cert), keyFile };
  }

  /** The key pair of that name from an earlier run, or else a new one. */
  async keepKeyPair(
    name: string,
    create: () => Promise<KeyPair>,
  ): Promise<KeyPair & { certFile: string; keyFile: string }> {
    const [certFile, keyFile] = [this.path(`pki/${name}.crt`), this.path(`pki/${name}.key`)];
    // The certificate is written last.
    if (!existsSync(certFile)) await this.writeKeyPair(name, await create());
    return { cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8'), certFile, keyFile };
  }
}
