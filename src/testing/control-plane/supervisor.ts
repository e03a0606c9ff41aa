import { Daemon, type DaemonOptions } from './daemon.js';
import { reservePort } from './ports.js';
import { StateDir } from './state-dir.js';
import { Teardown } from './teardown.js';

/** Gives the processes of one control plane their ports and log files, and stops them together. */
export class Supervisor {
  readonly state: StateDir;
  readonly teardown = new Teardown();
  readonly #onCrash: (error: Error) => void;

  constructor(dir: string, onCrash: (error: Error) => void) {
    this.state = new StateDir(dir);
    this.#onCrash = onCrash;
  }

  async port(): Promise<number> {
    const port = await reservePort();
    this.teardown.add(() => port.release());
    return port.number;
  }

  /** Not yet started. One with no data of its own is killed at the end, which is quicker. */
  daemon(options: Omit<DaemonOptions, 'logFile' | 'onCrash'> & { readonly holdsData: boolean }): Daemon {
    const logFile = this.state.path(`logs/${options.name}.log`);
    const daemon = new Daemon({ ...options, logFile, onCrash: this.#onCrash });
    this.teardown.add(() => (options.holdsData ? daemon.stop() : daemon.kill()));
    return daemon;
  }
}

/** Arguments in the form `--name=value`. */
export const flags = (values: Readonly<Record<string, string | number | boolean>>): string[] =>
  Object.entries(values).map(([name, value]) => `--${name}=${String(value)}`);
