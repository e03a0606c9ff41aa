import { randomBytes } from 'node:crypto';

const COMPONENT_BYTES = 236;
/** Every component has it once. */
export const COMPONENT_MARK = 'pkg:npm';

/** Like a real one, it has many small values, and hashes that do not compress. */
export const billOfMaterials = (bytes: number) => ({
  components: Array.from({ length: bytes / COMPONENT_BYTES }, (_, index) => ({
    type: 'library',
    name: `package-${index}`,
    version: `1.${index}.0`,
    purl: `${COMPONENT_MARK}/%40example/package-${index}@1.${index}.0`,
    licenses: [{ license: { id: 'MIT' } }],
    sha256: randomBytes(32).toString('hex'),
  })),
});
