import { parseStoredText, toJsonText } from '../../../machinery/codec/json-text.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import type { Converter } from './converter.js';
import { convertsByWebhook } from './crd-versions.js';

/** Stops a step at a conversion that takes a call to a webhook. */
class ConversionNeeded extends Error {}

/**
 * Conversions for code that cannot wait: field management, and transactions. A step that needs the webhook is stopped,
 * and runs again once the answer is here. It must have no effects until it returns.
 */
export class Conversions {
  readonly #converter: Converter;
  readonly #signal: AbortSignal;
  /** As JSON, by the version asked for and the object's JSON. */
  #answers: Map<string, string> | undefined;
  #fetchMissing: (() => Promise<void>) | undefined;

  constructor(converter: Converter, signal: AbortSignal) {
    this.#converter = converter;
    this.#signal = signal;
  }

  async run<T>(step: () => T | Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await step();
      } catch (error) {
        const fetchMissing = this.#fetchMissing;
        if (fetchMissing === undefined) throw error;
        this.#fetchMissing = undefined;
        await fetchMissing();
      }
    }
  }

  /** The object in that version, with nothing pruned. It may share parts with the one given. */
  convert(kind: Kind, object: VersionedObject, version: KindVersion): VersionedObject {
    if (!convertsByWebhook(kind)) return { ...object, apiVersion: version.apiVersion };
    const question = version.apiVersion + toJsonText(object);
    const answers = (this.#answers ??= new Map<string, string>());
    const answer = answers.get(question);
    if (answer !== undefined) return parseStoredText(answer);
    this.#fetchMissing ??= async () => {
      answers.set(question, toJsonText(await this.#converter.object(kind, object, version, this.#signal)));
    };
    throw new ConversionNeeded();
  }

  /** For after an author's code, which may have caught what was meant to stop it. */
  throwIfStopped(): void {
    if (this.#fetchMissing) throw new ConversionNeeded();
  }
}
