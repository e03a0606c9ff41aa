import { LRUCache } from 'lru-cache';
import type { Encryption } from '../encryption/encryption.js';
import { kindPrefixOf } from '../key-range.js';
import type { Findable, Labels } from '../types.js';

/** An object with more is listed under one term that every query by label includes, so a write's work stays bounded. */
const MAX_INDEXED_LABELS = 64;
const MANY_LABELS = '+';
/** An object's values in its kind's own indexes. One with more is listed under one term that every search includes. */
const MAX_INDEXED_VALUES = 1024;
const MANY_VALUES = '*';
/** Two values with one hash only cost a second look, since every match is checked against the object. */
const HASH_CHARACTERS = 10;
/** The hashes of labels that are in use, which most writes repeat. */
const MAX_REMEMBERED_CHARACTERS = 512 * 1024;
/** In base 36, enough for any time up to the year 9999. */
const SECONDS_DIGITS = 8;

/** Names what the index lists an object under. Under encryption the hashes are keyed, so they give no value away. */
export class Terms {
  readonly #encryption: Encryption;
  readonly #hashes = new LRUCache<string, string>({
    maxSize: MAX_REMEMBERED_CHARACTERS,
    sizeCalculation: (hash, text) => hash.length + text.length,
  });

  constructor(encryption: Encryption) {
    this.#encryption = encryption;
  }

  /** Changes with the secret. Never 0. */
  stampFor(key: string): number {
    return Buffer.from(this.#hash(key, ''), 'base64url').readUInt32BE() || 1;
  }

  of(key: string, labels: Labels | undefined, { fields, moments, indexed }: Findable): string[] {
    const pairs = Object.entries(labels ?? {});
    return [
      ...(pairs.length > MAX_INDEXED_LABELS ? [MANY_LABELS] : pairs.map(([name, is]) => this.#label(key, name, is))),
      ...Object.entries(fields).map(([name, value]) => this.#field(key, name, value)),
      ...Object.entries(moments).map(([name, timeMs]) => this.moment(key, name, timeMs)),
      ...(indexed ? this.#indexed(key, indexed) : []),
    ];
  }

  /** Each object whose label has one of the values is listed under one of these. */
  forLabel(key: string, name: string, values: readonly string[]): string[] {
    return [...values.map((value) => this.#label(key, name, value)), MANY_LABELS];
  }

  forField(key: string, name: string, values: readonly string[]): string[] {
    return values.map((value) => this.#field(key, name, value));
  }

  /** Each object that has one of the values in that index is listed under one of these. */
  forIndex(key: string, name: string, values: readonly string[]): string[] {
    return [...values.map((value) => this.#value(key, name, value)), MANY_VALUES];
  }

  /** Those of one kind and name sort by time, to the second. */
  moment(key: string, name: string, timeMs: number): string {
    const seconds = Math.min(Math.max(0, Math.floor(timeMs / 1000)), 36 ** SECONDS_DIGITS - 1);
    return `@${this.#hash(key, `moment ${name}`)}${seconds.toString(36).padStart(SECONDS_DIGITS, '0')}`;
  }

  #indexed(key: string, indexed: NonNullable<Findable['indexed']>): string[] {
    if (indexed === 'unknown' || [...indexed.values()].flat().length > MAX_INDEXED_VALUES) return [MANY_VALUES];
    return [...indexed].flatMap(([name, values]) => values.map((value) => this.#value(key, name, value)));
  }

  #value(key: string, name: string, value: string): string {
    return this.#hash(key, `index ${name}=${value}`);
  }

  #label(key: string, name: string, value: string): string {
    return this.#hash(key, `label ${name}=${value}`);
  }

  #field(key: string, name: string, value: string): string {
    return this.#hash(key, `field ${name}=${value}`);
  }

  #hash(key: string, text: string): string {
    const input = kindPrefixOf(key) + text;
    let hash = this.#hashes.get(input);
    if (hash === undefined) {
      hash = this.#encryption.digest(key, Buffer.from(input)).toString('base64url').slice(0, HASH_CHARACTERS);
      this.#hashes.set(input, hash);
    }
    return hash;
  }
}
