/**
 * Stores `{ color, size, pad }` as JSON. `color` is a label and `size` a field, if `fields` says so. With a `pad`, the
 * object is kept in two parts.
 */
export function labelledCodec({ fields = 1 } = {}) {
  const described = (object, bytes) => ({
    bytes,
    labels: { color: object.color },
    headLength: object.pad ? bytes.indexOf(',"pad"') : undefined,
    findable: () => ({
      fields: fields === 1 ? { size: object.size } : {},
      moments: object.at ? { due: object.at } : {},
    }),
  });
  return {
    encode: (_key, object, revision) => described(object, Buffer.from(JSON.stringify({ revision, ...object }))),
    revive: (_key, bytes) => described(JSON.parse(bytes), bytes),
    labelsOf: (bytes) => ({ color: JSON.parse(bytes).color }),
    fingerprintsOf: () => ({ schema: 1, fields }),
  };
}
