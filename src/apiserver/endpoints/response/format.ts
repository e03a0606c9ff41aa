import type { ListMeta, Status } from '../../../machinery/meta/types.js';
import type { TypeMeta } from '../../../machinery/protobuf/envelope.js';

/** Part of a reply, or something to wait for before the next part is asked for. */
export type Piece = Buffer | Promise<void>;

/** A list, before it is put into a format. */
export interface ListParts {
  readonly head: TypeMeta & { readonly metadata: ListMeta };
  /** The field that holds the members. */
  readonly field: string;
  readonly members: () => Iterable<Piece>;
}

/** Puts what a view shows into the media type that the client asked for. */
export interface Format {
  readonly mediaType: string;
  document(shown: Buffer, type: TypeMeta): Buffer;
  list(parts: ListParts): Iterable<Piece>;
  status(status: Status): Buffer;
}
