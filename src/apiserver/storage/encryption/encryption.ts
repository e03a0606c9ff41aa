import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createHmac,
  hkdfSync,
  randomBytes,
  type CipherGCMTypes,
} from 'node:crypto';

/** Turns an object's bytes into what is stored, and back. `key` is the object's key in the store. */
export interface Encryption {
  seal(key: string, bytes: Buffer): Buffer;
  /** Throws if no configured key fits. */
  open(key: string, stored: Buffer): Buffer;
  /** Whether it is stored as a new write would be. */
  isCurrent(key: string, stored: Buffer): boolean;
  /** A hash of 32 bytes. If the object is encrypted, it takes the secret to work one out. */
  digest(key: string, bytes: Buffer): Buffer;
}

/** Stored bytes that no configured key opens. */
export class Undecryptable extends Error {}

/** One way of storing: in the clear, or under one secret. */
export interface Provider {
  recognises(stored: Buffer): boolean;
  seal(key: string, bytes: Buffer): Buffer;
  open(key: string, stored: Buffer): Buffer;
  digest(bytes: Buffer): Buffer;
}

/** The first one writes, and any of them reads. */
export type Providers = readonly [Provider, ...Provider[]];

// Kubernetes' own layout: a prefix that names the secret, a nonce, the ciphertext and its tag.
const ENCRYPTED = Buffer.from('k8s:enc:');
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const CIPHERS_BY_SECRET_BYTES = new Map<number, CipherGCMTypes>([
  [16, 'aes-128-gcm'],
  [24, 'aes-192-gcm'],
  [32, 'aes-256-gcm'],
]);

const startsWith = (bytes: Buffer, prefix: Buffer): boolean =>
  bytes[0] === prefix[0] && prefix.equals(bytes.subarray(0, prefix.length));

export const IDENTITY: Provider = {
  recognises: (stored) => !startsWith(stored, ENCRYPTED),
  seal: (_key, bytes) => bytes,
  open: (_key, stored) => stored,
  digest: (bytes) => createHash('sha256').update(bytes).digest(),
};

/** The object's key is authenticated too, so that one object's ciphertext cannot be passed off as another's. */
export function aesGcm(name: string, algorithm: CipherGCMTypes, secret: Buffer): Provider {
  const prefix = Buffer.concat([ENCRYPTED, Buffer.from(`aesgcm:v1:${name}:`)]);
  // With the name, so that whatever was sealed under another name counts as different.
  const hashKey = Buffer.from(hkdfSync('sha256', secret, '', prefix, 32));
  return {
    recognises: (stored) => startsWith(stored, prefix),
    digest: (bytes) => createHmac('sha256', hashKey).update(bytes).digest(),
    seal(key, bytes) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(algorithm, secret, nonce).setAAD(Buffer.from(key));
      return Buffer.concat([prefix, nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
    },
    open(key, stored) {
      const body = stored.subarray(prefix.length);
      try {
        const decipher = createDecipheriv(algorithm, secret, body.subarray(0, NONCE_BYTES), {
          authTagLength: TAG_BYTES,
        });
        decipher.setAAD(Buffer.from(key)).setAuthTag(body.subarray(-TAG_BYTES));
        return Buffer.concat([decipher.update(body.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      } catch (cause) {
        throw new Undecryptable(
          `cannot decrypt ${key}: the secret of the key "${name}" has changed, or the data is damaged`,
          {
            cause,
          },
        );
      }
    },
  };
}

export const encryptionWith = (providersFor: (key: string) => Providers): Encryption => ({
  seal: (key, bytes) => providersFor(key)[0].seal(key, bytes),
  isCurrent: (key, stored) => providersFor(key)[0].recognises(stored),
  digest: (key, bytes) => providersFor(key)[0].digest(bytes),
  open(key, stored) {
    const provider = providersFor(key).find((each) => each.recognises(stored));
    if (provider !== undefined) return provider.open(key, stored);
    const [, name] = /^k8s:enc:aesgcm:v1:([^:]*):/.exec(stored.toString('utf8', 0, 512)) ?? [];
    const [state, needed] =
      name === undefined ? ['is not encrypted', 'the identity provider'] : ['is encrypted', `the aesgcm key "${name}"`];
    throw new Undecryptable(`${key} ${state}: --encryption-provider-config must list ${needed} for it`);
  },
});

export const NO_ENCRYPTION = encryptionWith(() => [IDENTITY]);
