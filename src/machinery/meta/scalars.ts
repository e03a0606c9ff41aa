/**
 * A whole number that fits in 32 bits.
 * @integer
 * @format int32
 */
export type Int32 = number;

/**
 * A whole number. Beyond 2^53 it is refused, because JavaScript would round it.
 * @integer
 * @format int64
 */
export type Int64 = number;

/**
 * A moment in RFC 3339 form, such as `2026-01-31T12:00:00Z`.
 * @format date-time
 */
export type Time = string;

/** A whole number of 32 bits or a string, such as a port's number or its name. */
export type IntOrString = number | string;

/**
 * An amount with an optional unit, such as `2`, `500m` or `1.5Gi`.
 * @pattern ^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
 */
export type Quantity = IntOrString;

/**
 * A length of time as Go writes it, such as `90s` or `1h30m`.
 * @pattern ^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$
 */
export type Duration = string;

/** Free-form data, stored as it was sent. */
export type JsonValue = null | boolean | number | string | JsonValue[] | JsonObject;

/** A free-form object, stored as it was sent. */
export interface JsonObject {
  [key: string]: JsonValue;
}

/** Kubernetes keeps whole seconds. */
export const toTime = (date: Date): Time => `${date.toISOString().slice(0, 19)}Z`;
