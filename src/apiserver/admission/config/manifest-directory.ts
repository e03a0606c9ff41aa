import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { Logger } from '../../../machinery/logger.js';
import type { AdmissionObserver, Manifests } from '../standard-plugin.js';
import { readManifestFiles, type SourceFile } from '../../config/files.js';
import type { ManifestKind } from './manifest-checks.js';
import { parseManifests, type Manifest } from './manifests.js';

/** How often manifests are read again. They are read by name: a watch would miss a volume's swap of a link further up. */
const POLL_INTERVAL_MS = 2000;

export interface DirectoryOptions {
  readonly plugin: string;
  readonly path: string;
  readonly kinds: readonly ManifestKind[];
  readonly log: Logger;
}

type Observer = Pick<AdmissionObserver, 'manifestsLoaded'>;

/** One plugin's manifests. They change all together or not at all. */
export class ManifestDirectory {
  readonly #options: DirectoryOptions;
  readonly #listeners = new Set<() => void>();
  #manifests: readonly Manifest[];
  #hash: string;
  /** The hash of what the last poll found, or why it found nothing. */
  #lastSeen: string;
  /** The last such state that was loaded or refused. */
  #lastTried: string;

  /** Throws if any file is bad. */
  static async open(options: DirectoryOptions): Promise<ManifestDirectory> {
    const files = await readManifestFiles(options.path);
    return new ManifestDirectory(options, await parseManifests(files, options.kinds), hashOf(files));
  }

  private constructor(options: DirectoryOptions, manifests: readonly Manifest[], hash: string) {
    this.#options = options;
    this.#manifests = manifests;
    this.#hash = this.#lastSeen = this.#lastTried = hash;
  }

  of(kind: ManifestKind): Manifests {
    return {
      objects: () => this.#manifests.filter((each) => each.kind === kind).map(({ object }) => object),
      onReload: (listener) => {
        this.#listeners.add(listener);
        return () => void this.#listeners.delete(listener);
      },
    };
  }

  /** Polls until the signal. */
  async follow(observer: Observer, signal: AbortSignal): Promise<void> {
    this.#announce(observer);
    while (await sleep(POLL_INTERVAL_MS, true, { signal, ref: false }).catch(() => false)) await this.poll(observer);
  }

  /** Acts on a change once two polls in a row have seen it: a file that is half written could be valid, and lack rules. */
  async poll(observer: Observer): Promise<void> {
    const { plugin, path, kinds, log } = this.#options;
    const found = await readManifestFiles(path).catch(messageOf);
    const state = typeof found === 'string' ? found : hashOf(found);
    const isSettled = state === this.#lastSeen;
    this.#lastSeen = state;
    if (!isSettled || state === this.#lastTried) return;
    this.#lastTried = state;
    try {
      if (typeof found === 'string') throw new Error(found);
      this.#manifests = await parseManifests(found, kinds);
    } catch (error) {
      log.error(
        { plugin, why: messageOf(error) },
        'cannot reload admission manifests, so the previous ones stay in force',
      );
      observer.manifestsLoaded({ plugin, status: 'failure', hash: this.#hash });
      return;
    }
    this.#hash = state;
    for (const listener of this.#listeners) listener();
    this.#announce(observer);
  }

  #announce(observer: Observer): void {
    const { plugin, path, log } = this.#options;
    log.info(
      { plugin, directory: path, objects: this.#manifests.length, hash: this.#hash },
      'loaded admission manifests',
    );
    observer.manifestsLoaded({ plugin, status: 'success', hash: this.#hash });
  }
}

/** The same as kube-apiserver's for the same files, so that the two can be compared. */
function hashOf(files: readonly SourceFile[]): string {
  const filled = files.filter(({ bytes }) => bytes.length > 0);
  const hash = createHash('sha256');
  for (const { bytes } of filled) hash.update(bytes).update('\0');
  return filled.length > 0 ? `sha256:${hash.digest('hex')}` : '';
}
