/** A query parameter that a subresource takes. OpenAPI shows it, and a request with a bad value is refused. */
export type QueryParameter = { readonly description: string } & (
  | { readonly type: 'boolean' | 'string' }
  | { readonly type: 'integer'; readonly minimum?: number; readonly maximum?: number }
);

export type QueryParameters = Readonly<Record<string, QueryParameter>>;
export type QueryValues = Readonly<Record<string, boolean | number | string | undefined>>;

interface ValueTypes {
  boolean: boolean;
  integer: number | undefined;
  string: string | undefined;
}

/** A request's values for the declared parameters. One that is not given is undefined, or false if it is a boolean. */
export type Query<Parameters extends QueryParameters> = {
  readonly [Name in keyof Parameters]: ValueTypes[Parameters[Name]['type']];
};
