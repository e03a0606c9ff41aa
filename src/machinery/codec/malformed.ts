/** Input that cannot be read as what it should be. The caller knows which Status that deserves. */
export class Malformed extends Error {
  override readonly name = 'Malformed';
}

/** Runs `read`, and turns its complaint about the input into the error that `refuse` makes. */
export function refusingMalformed<T>(read: () => T, refuse: (why: string, complaint: Malformed) => Error): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Malformed ? refuse(error.message, error) : error;
  }
}
